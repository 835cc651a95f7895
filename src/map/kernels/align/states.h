/* The errors that move a whole frame against the map, as the states of one Kalman filter, and which of them are
 * applied. docs/method.md has the equations. */
#ifndef RELIEF_KERNELS_ALIGN_STATES_H
#define RELIEF_KERNELS_ALIGN_STATES_H

#include "map/kernels/align/linear_filter.h"

enum {
    GAIN = 0,          /* Metres of height that the odometry has gained by error. */
    DATUM = 1,         /* The true height less the raw height, at the base. */
    DRIFT = 2,         /* What the odometry gains in a metre. */
    TILT = 3,          /* Two gradients: the odometry's attitude error. */
    LEAN = 5,          /* Two gradients: how far the raw map is off level. */
    JITTER_HEIGHT = 7, /* The error in height that is new in this frame. */
    JITTER_TILT = 8,   /* The same for the two gradients. */
    SENSORS = 10       /* Each sensor's states follow. */
};

enum {
    MOUNT_ANGLES = 0, /* Two angles in radians, about its mount_axes. */
    MOUNT_HEIGHT = 2, /* Metres. */
    TIME_OFFSET = 3,  /* Seconds from a frame's stamp to its true time, on the odometry's clock. */
    SENSOR_STATES = 4
};

PORTABLE int sensor_state(int sensor, int which) { return SENSORS + SENSOR_STATES * sensor + which; }

/* The odometry's height less the raw height, at the base. */
PORTABLE double offset_in(const double *states) { return states[GAIN] + states[DATUM]; }

/* The rotation vector, in the base frame, that corrects a sensor's mount. */
PORTABLE vector mount_correction(const sensor_model *sensor, const double *estimate) {
    const double *angles = estimate + sensor_state(sensor->index, MOUNT_ANGLES);
    return plus(scaled(sensor->mount_axes[0], angles[0]), scaled(sensor->mount_axes[1], angles[1]));
}

/* A state that describes a sensor. It is applied only if the frames show it, and only within its prior. */
typedef struct calibration {
    int state;
    double sigma; /* Its prior. */
    double noise; /* A variance that it must stand out from, beside its own. */
} calibration;

enum { MAX_CALIBRATIONS = 5 };

/* On a straight drive, a lone sensor's pitch error looks just like drift, and only the difference between two sensors
 * shows. So the anchor comes first, and must stand out from the errors of the poses and its own distortion. */
KERNEL int list_calibrations(const map_data *d, const drift_filter *filter, calibration list[MAX_CALIBRATIONS]) {
    const sensor_model *sensor = &d->frame.sensor;
    int anchor = d->model.anchor;
    int count = 0;
    for (int axis = 0; axis < 2 && anchor >= 0; axis++) {
        calibration angle = {sensor_state(anchor, MOUNT_ANGLES + axis), d->model.anchor_sigma,
                             DISTORTION_TILT * DISTORTION_TILT + filter->jitters[anchor].tilt};
        list[count++] = angle;
    }
    for (int axis = 0; axis < 2 && sensor->index != anchor; axis++) {
        calibration angle = {sensor_state(sensor->index, MOUNT_ANGLES + axis), sensor->mount_sigma, 0};
        list[count++] = angle;
    }
    calibration clock = {sensor_state(sensor->index, TIME_OFFSET), TIME_OFFSET_SIGMA, 0};
    list[count++] = clock;
    return count;
}

/* This is a likelihood-ratio test: the frames so far must fit clearly better with the correction than without it.
 * One that is in use is dropped a sigma later than it is taken up, so that it does not flicker. */
KERNEL double applied_value(calibration c, double mean, double variance, bool is_in_use) {
    double sigmas = is_in_use ? GATE_SIGMAS - 1 : GATE_SIGMAS;
    if (mean * mean <= sigmas * sigmas * (variance + c.noise)) return 0;
    return clamp_double(mean, -GATE_SIGMAS * c.sigma, GATE_SIGMAS * c.sigma);
}

/* Works out `estimate` from `mean`. Where a calibration is held back, the other states are conditioned on that, so that
 * together they still explain the frames. Other sensors keep what their own frames gave them. */
KERNEL void choose_estimate(const map_data *d, drift_filter *filter) {
    calibration list[MAX_CALIBRATIONS];
    int count = list_calibrations(d, filter, list);

    /* The states that are worked on are the calibrations, this sensor's height, and those of no sensor. */
    int states[MAX_CALIBRATIONS + 1 + SENSORS];
    int size = 0;
    for (int i = 0; i < count; i++)
        states[size++] = list[i].state;
    states[size++] = sensor_state(d->frame.sensor.index, MOUNT_HEIGHT);
    for (int k = 0; k < SENSORS; k++)
        states[size++] = k;
    double values[LENGTH(states)];
    double covariance[MAX_CALIBRATIONS][LENGTH(states)];
    for (int k = 0; k < size; k++) {
        values[k] = filter->mean[states[k]];
        for (int i = 0; i < count; i++)
            covariance[i][k] = filter->covariance[states[i]][states[k]];
    }

    for (int i = 0; i < count; i++) {
        double mean = values[i];
        double variance = covariance[i][i];
        values[i] = applied_value(list[i], mean, variance, filter->estimate[states[i]] != 0);
        if (variance <= 0 || (values[i] == mean && mean != 0)) continue;
        for (int k = i + 1; k < size; k++) {
            double regression = covariance[i][k] / variance;
            values[k] += regression * (values[i] - mean);
            for (int j = i + 1; j < count; j++)
                covariance[j][k] -= regression * covariance[i][j];
        }
    }
    for (int k = 0; k < size; k++)
        filter->estimate[states[k]] = values[k];
}

#endif
