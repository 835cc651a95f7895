/* Carries the filter's states from one frame to the next. One thread runs this. */
#ifndef RELIEF_KERNELS_ALIGN_PREDICT_H
#define RELIEF_KERNELS_ALIGN_PREDICT_H

#include "map/kernels/align/states.h"

/* The share of its value that a state keeps over some travel. */
KERNEL double kept_over(double travel, double memory) { return memory / (memory + travel); }

KERNEL double beyond_prior(double value, double variance) {
    return max_double(fabs(value) - GATE_SIGMAS * sqrt(variance), 0);
}

KERNEL void start_filter(const map_data *d, drift_filter *filter) {
    filter->mean[DATUM] = d->frame.base.z - HOME_HEIGHT;
    filter->covariance[DRIFT][DRIFT] = DRIFT_SIGMA * DRIFT_SIGMA;
    for (int axis = 0; axis < 2; axis++)
        filter->covariance[TILT + axis][TILT + axis] = TILT_SIGMA * TILT_SIGMA;
}

/* Gives their priors to those of the sensor's states that have no variance yet. */
KERNEL void start_sensor(const map_data *d, drift_filter *filter) {
    const sensor_model *sensor = &d->frame.sensor;
    bool has_own_height = sensor->mount_sigma > 0 && sensor->index != d->model.anchor;
    double sigmas[SENSOR_STATES] = {sensor->mount_sigma, sensor->mount_sigma, has_own_height ? MOUNT_HEIGHT_SIGMA : 0,
                                    TIME_OFFSET_SIGMA};
    for (int which = 0; which < SENSOR_STATES; which++) {
        int k = sensor_state(sensor->index, which);
        if (filter->covariance[k][k] == 0) filter->covariance[k][k] = sigmas[which] * sigmas[which];
    }
    pose_jitter *jitter = &filter->jitters[sensor->index];
    if (jitter->tilt == 0) jitter->tilt = MAX_JITTER * MAX_JITTER;
    if (jitter->height == 0) jitter->height = MAX_JITTER * MAX_JITTER;
}

/* The slip for each metre driven, beyond what drift explains. */
KERNEL double excess_slip(const drift_filter *filter) {
    if (filter->travelled == 0) return 0;
    return beyond_prior(filter->slipped / filter->travelled, DRIFT_SIGMA * DRIFT_SIGMA);
}

/* A vehicle moves along its own floor. Odometry that says otherwise, such as the kind that keeps z at 0 on a hill,
 * may drift by as much. Else the hill would be taken for a tilted mount, and flattened. */
KERNEL void allow_for_slip(drift_filter *filter, double slip, double distance) {
    double before = excess_slip(filter);
    bool is_jump = fabs(slip) > MAX_DRIVEN_GRADIENT * distance;
    double kept = kept_over(distance, TILT_MEMORY);
    filter->slipped = kept * filter->slipped + (is_jump ? 0 : slip);
    filter->travelled = kept * filter->travelled + distance;
    double excess = excess_slip(filter);
    filter->covariance[DRIFT][DRIFT] += (excess - before) * (excess - before) + excess * excess * (1 - kept);
}

/* The odometry knows which way is up in the long run. So a tilt that lasts, or that has left its prior, must be the
 * map's own. */
KERNEL void move_tilt(const map_data *d, drift_filter *filter, double travel) {
    double prior = TILT_SIGMA * TILT_SIGMA + filter->jitters[d->frame.sensor.index].tilt;
    for (int axis = 0; axis < 2; axis++) {
        double tilt = filter->mean[TILT + axis] + filter->mean[JITTER_TILT + axis];
        double excess = beyond_prior(tilt, prior);
        fade_state(filter, TILT + axis, kept_over(travel + LEVER_ARM * excess, TILT_MEMORY), TILT_SIGMA * TILT_SIGMA);
        filter->covariance[LEAN + axis][LEAN + axis] += prior * travel / LEAN_MEMORY + excess * excess;
    }
}

/* Errors change only as the odometry reports motion, so nothing creeps while the robot stands still. */
KERNEL void move_filter(const map_data *d, drift_filter *filter) {
    const frame_motion *motion = &d->frame.motion;
    const vector *mount_axes = d->frame.sensor.mount_axes;
    vector step = motion->step;
    double distance = sqrt(step.x * step.x + step.y * step.y);
    double slip = dot(step, rotated(d->frame.attitude, cross(mount_axes[0], mount_axes[1])));

    /* Some odometry drifts with time and not with distance. A slow robot then seems to slip through its floor. */
    double drifted = max_double(distance, min_double(DRIFT_PACE * motion->seconds, fabs(slip) / DRIFT_SIGMA));
    fade_state(filter, DRIFT, kept_over(drifted, DRIFT_MEMORY), DRIFT_SIGMA * DRIFT_SIGMA);
    allow_for_slip(filter, slip, distance);
    linear_combination gain = combination_of(GAIN, 1);
    add_term(&gain, DRIFT, drifted);
    /* Height beyond the jitter's prior may have come to stay. */
    double excess = beyond_prior(filter->mean[JITTER_HEIGHT], MAX_JITTER * MAX_JITTER);
    replace_state(filter, GAIN, &gain, 0, GAIN_WALK * GAIN_WALK * drifted + excess * excess);

    linear_combination moved_datum = combination_of(DATUM, 1);
    add_term(&moved_datum, LEAN, -step.x);
    add_term(&moved_datum, LEAN + 1, -step.y);
    replace_state(filter, DATUM, &moved_datum, 0, 0);

    move_tilt(d, filter, distance + LEVER_ARM * motion->angle);
    for (int k = SENSORS; k < filter->states; k++)
        if (filter->covariance[k][k] > 0) filter->covariance[k][k] += SENSOR_WALK * SENSOR_WALK * distance;

    double kept = kept_over(distance, TILT_MEMORY);
    filter->slip_slack = kept * filter->slip_slack + fabs(slip);
    filter->travel_slack = kept * filter->travel_slack + MAX_DRIVEN_GRADIENT * distance + LEVER_ARM * motion->angle;
}

KERNEL void predict_filter(const map_data *d, drift_filter *filter) {
    const frame_motion *motion = &d->frame.motion;
    filter->states = sensor_state(d->model.sensor_count, 0);
    start_sensor(d, filter);
    if (motion->first) {
        start_filter(d, filter);
    } else if (motion->restart) {
        filter->mean[motion->height_jump && d->model.corrects ? GAIN : DATUM] += motion->step.z;
    } else {
        move_filter(d, filter);
    }
    const pose_jitter *jitter = &filter->jitters[d->frame.sensor.index];
    fade_state(filter, JITTER_HEIGHT, 0, jitter->height);
    fade_state(filter, JITTER_TILT, 0, jitter->tilt);
    fade_state(filter, JITTER_TILT + 1, 0, jitter->tilt);
    choose_estimate(d, filter);
}

#endif
