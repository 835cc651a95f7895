/* One Kalman filter for the errors that move a whole frame: the odometry's height and tilt, the lean of the map
 * itself, and each sensor's mount. docs/method.md has the equations. One thread runs all of this. */
#ifndef RELIEF_KERNELS_ALIGN_DRIFT_FILTER_H
#define RELIEF_KERNELS_ALIGN_DRIFT_FILTER_H

#include "map/kernels/data.h"

enum {
    GAIN = 0,   /* the height that the odometry has gained by error */
    DATUM = 1,  /* the true height less the raw height, at the base */
    DRIFT = 2,  /* what the odometry gains a metre */
    TILT = 3,   /* two gradients: the odometry's attitude error */
    LEAN = 5,   /* two gradients: how far the raw map is off level */
    MOUNTS = 7, /* two angles and a height for each sensor */
    MOUNT_STATES = 3
};

#define DRIFT_SIGMA 0.007
#define DRIFT_MEMORY 100.0 /* metres */
#define DRIFT_PACE 2.0     /* m/s; a slower robot is taken to drift with time */
#define SLIP_MEMORY 2.0    /* metres */
#define USUAL_SLIP 0.03
#define GAIN_WALK 0.001 /* metres per root metre, as are the next two */
#define LEAN_WALK 0.00005
#define LEAN_YIELD 0.3
#define WOBBLE_YIELD 0.02
#define MOUNT_WALK 0.0001
#define MOUNT_HEIGHT_SIGMA 0.01
#define TILT_SIGMA (0.06 * DEGREE)
#define TILT_MEMORY 1.0 /* metres */

/* A weighted sum of a few states. */
typedef struct linear_combination {
    int count, state[9];
    double weight[9];
} linear_combination;

PORTABLE int first_mount_state(int sensor) { return MOUNTS + MOUNT_STATES * sensor; }

/* The odometry's height less the raw height, at the base. */
PORTABLE double offset_in(const double *states) { return states[GAIN] + states[DATUM]; }

KERNEL void add_term(linear_combination *m, int state, double weight) {
    m->state[m->count] = state;
    m->weight[m->count++] = weight;
}

KERNEL linear_combination combination_of(int state, double weight) {
    linear_combination m = {1, {state}, {weight}};
    return m;
}

KERNEL double value_of(const linear_combination *m, const double *states) {
    double sum = 0;
    for (int k = 0; k < m->count; k++)
        sum += m->weight[k] * states[m->state[k]];
    return sum;
}

KERNEL double variance_of(const drift_filter *filter, const linear_combination *m) {
    double sum = 0;
    for (int k = 0; k < m->count; k++)
        sum += m->weight[k] * value_of(m, filter->covariance[m->state[k]]);
    return sum;
}

/* The transition "state = m + constant + noise". */
KERNEL void replace_state(drift_filter *filter, int state, const linear_combination *m, double constant,
                          double noise_variance) {
    double variance = variance_of(filter, m) + noise_variance;
    filter->mean[state] = value_of(m, filter->mean) + constant;
    for (int k = 0; k < filter->states; k++)
        if (k != state)
            filter->covariance[state][k] = filter->covariance[k][state] = value_of(m, filter->covariance[k]);
    filter->covariance[state][state] = variance;
}

/* A state that wanders about zero, and forgets its value over `memory`. */
KERNEL void fade_state(drift_filter *filter, int state, double travel, double memory, double sigma) {
    double kept = memory / (memory + travel);
    linear_combination m = combination_of(state, kept);
    replace_state(filter, state, &m, 0, sigma * sigma * (1 - kept * kept));
}

KERNEL void observe(drift_filter *filter, const linear_combination *m, double value, double noise_variance) {
    double shared[MAX_STATES], inverse = 1 / (variance_of(filter, m) + noise_variance);
    double innovation = value - value_of(m, filter->mean);
    for (int k = 0; k < filter->states; k++)
        shared[k] = value_of(m, filter->covariance[k]);
    for (int k = 0; k < filter->states; k++) {
        filter->mean[k] += shared[k] * inverse * innovation;
        for (int j = 0; j < filter->states; j++)
            filter->covariance[k][j] -= shared[k] * shared[j] * inverse;
    }
}

/* On a straight drive, a lone sensor's pitch error looks just like drift. So each angle of the anchor's mount is taken
 * as right, by conditioning on it, until it stands well clear of its uncertainty. */
KERNEL void settle_estimate(const map_data *d, drift_filter *filter) {
    for (int k = 0; k < filter->states; k++)
        filter->estimate[k] = filter->mean[k];
    if (d->model.anchor < 0) return;
    int first = first_mount_state(d->model.anchor);
    const double *row[2] = {filter->covariance[first], filter->covariance[first + 1]};
    if (row[0][first] <= 0) return;

    for (int axis = 0; axis < 2; axis++) {
        double angle = filter->mean[first + axis], sigmas = filter->anchor_doubted[axis] ? 2 : 3;
        filter->anchor_doubted[axis] =
            angle * angle > sigmas * sigmas * (row[axis][first + axis] + filter->wobbles[d->model.anchor].variance) &&
            fabs(angle) > 0.07 * DEGREE * sigmas;
    }
    double overlap = filter->anchor_doubted[0] ? 0 : row[0][first + 1] / row[0][first];
    double pull = filter->anchor_doubted[0] ? 0 : filter->mean[first] / row[0][first];
    for (int k = 0; k < filter->states; k++)
        filter->estimate[k] -= pull * row[0][k];
    pull =
        filter->anchor_doubted[1] ? 0 : filter->estimate[first + 1] / (row[1][first + 1] - overlap * row[0][first + 1]);
    for (int k = 0; k < filter->states; k++)
        filter->estimate[k] -= pull * (row[1][k] - overlap * row[0][k]);
}

KERNEL void start_filter(const map_data *d, drift_filter *filter) {
    filter->mean[DATUM] = d->frame.base.z - HOME_HEIGHT;
    filter->covariance[DRIFT][DRIFT] = DRIFT_SIGMA * DRIFT_SIGMA;
    for (int axis = 0; axis < 2; axis++)
        filter->covariance[TILT + axis][TILT + axis] = TILT_SIGMA * TILT_SIGMA;
}

/* A camera that warps each frame anew wobbles at random, and averaging is the cure. A wobble that carries over from
 * frame to frame is the odometry's. This is the variance of that part. */
KERNEL double smooth_wobble(const map_data *d, const drift_filter *filter) {
    const wobble *w = &filter->wobbles[d->frame.sensor.index];
    return d->frame.sensor.is_camera ? w->variance * clamp_double(5 * (w->echo / (w->power + 1e-12) - 0.6), 0, 1)
                                     : w->variance;
}

/* A vehicle moves along its own floor. Odometry that says otherwise, such as the kind that keeps z at 0 on a hill,
 * may drift by as much; else the hill would be taken for a tilted mount, and flattened. */
KERNEL void allow_for_slip(const map_data *d, drift_filter *filter, double distance) {
    vector upright = rotated(d->frame.attitude, cross(d->frame.sensor.mount_axes[0], d->frame.sensor.mount_axes[1]));
    double kept = SLIP_MEMORY / (SLIP_MEMORY + distance), slip = dot(d->frame.motion.step, upright),
           most = MAX_DRIVEN_GRADIENT * distance;
    filter->slipped = kept * filter->slipped + (fabs(slip) <= most ? slip : 0); /* more than that is a jump */
    filter->travelled = kept * filter->travelled + distance;
    double excess = max_double(fabs(filter->slipped) / (filter->travelled + 1e-6) - USUAL_SLIP, 0);
    filter->covariance[DRIFT][DRIFT] += excess * excess * min_double(5 * distance, 1);
}

/* Every error changes only as the odometry reports motion, so nothing creeps while the robot stands still. */
KERNEL void move_filter(const map_data *d, drift_filter *filter) {
    const frame_motion *motion = &d->frame.motion;
    vector step = motion->step;
    double distance = sqrt(step.x * step.x + step.y * step.y), rise = fabs(step.z);
    double drifted = max_double(distance, min_double(DRIFT_PACE * motion->seconds, 20 * (distance + rise)));

    fade_state(filter, DRIFT, drifted, DRIFT_MEMORY, DRIFT_SIGMA);
    allow_for_slip(d, filter, distance);
    linear_combination gain = combination_of(GAIN, 1), datum_moved = combination_of(DATUM, 1);
    add_term(&gain, DRIFT, drifted);
    replace_state(filter, GAIN, &gain, 0, GAIN_WALK * GAIN_WALK * drifted);
    add_term(&datum_moved, LEAN, -step.x);
    add_term(&datum_moved, LEAN + 1, -step.y);
    replace_state(filter, DATUM, &datum_moved, 0, 0);

    /* The odometry knows which way is up in the long run. So a tilt that outgrows its sigma must be the map's own. */
    double stir = distance + 2 * motion->angle, *tilt = filter->mean + TILT;
    double excess2 = max_double(tilt[0] * tilt[0] + tilt[1] * tilt[1] - TILT_SIGMA * TILT_SIGMA, 0);
    for (int axis = 0; axis < 2; axis++) {
        fade_state(filter, TILT + axis, stir, TILT_MEMORY, TILT_SIGMA);
        filter->covariance[LEAN + axis][LEAN + axis] +=
            (LEAN_WALK * LEAN_WALK + LEAN_YIELD * excess2 + WOBBLE_YIELD * smooth_wobble(d, filter)) * stir;
    }
    for (int k = MOUNTS; k < filter->states; k++)
        if ((k - MOUNTS) / MOUNT_STATES != d->model.anchor && filter->covariance[k][k] > 0)
            filter->covariance[k][k] += MOUNT_WALK * MOUNT_WALK * distance;

    /* An error changes by what was reported less what truly happened, and the robot cannot truly climb a wall. */
    filter->rise_slack += rise, filter->travel_slack += MAX_DRIVEN_GRADIENT * distance + motion->angle;
    filter->tilt_slack += motion->angle + 0.02 * distance;
}

KERNEL void predict_filter(const map_data *d, drift_filter *filter) {
    filter->states = first_mount_state(d->model.sensor_count);
    if (d->frame.number == 0 && d->frame.sensor.mount_sigma > 0) {
        int k = first_mount_state(d->frame.sensor.index);
        filter->covariance[k][k] = filter->covariance[k + 1][k + 1] =
            d->frame.sensor.mount_sigma * d->frame.sensor.mount_sigma;
        filter->covariance[k + 2][k + 2] =
            d->frame.sensor.index == d->model.anchor ? 0 : MOUNT_HEIGHT_SIGMA * MOUNT_HEIGHT_SIGMA;
    }
    if (d->frame.motion.first)
        start_filter(d, filter);
    else if (!d->frame.motion.restart)
        move_filter(d, filter);
    else
        filter->mean[d->frame.motion.height_jump ? GAIN : DATUM] += d->frame.motion.step.z;
    settle_estimate(d, filter);
}

/* The rotation vector, in the base frame, that corrects a sensor's mount. */
PORTABLE vector mount_correction(const sensor_model *sensor, const double *estimate) {
    const double *angles = estimate + first_mount_state(sensor->index);
    return plus(scaled(sensor->mount_axes[0], angles[0]), scaled(sensor->mount_axes[1], angles[1]));
}

/* The mixture that says how far an uncorrected frame lies above the raw map: `level` times its height at the sensor,
 * plus `x` and `y` times its gradient. */
KERNEL linear_combination frame_error(const map_data *d, double level, double x, double y) {
    vector lever = rotated(d->frame.attitude, d->frame.sensor.position);
    linear_combination m = combination_of(GAIN, level);
    add_term(&m, DATUM, level);
    add_term(&m, first_mount_state(d->frame.sensor.index) + 2, level);
    add_term(&m, TILT, x + level * lever.x);
    add_term(&m, TILT + 1, y + level * lever.y);
    add_term(&m, LEAN, -x - level * lever.x);
    add_term(&m, LEAN + 1, -y - level * lever.y);
    for (int k = 0; k < 2; k++) {
        vector axis = rotated(d->frame.attitude, d->frame.sensor.mount_axes[k]);
        add_term(&m, first_mount_state(d->frame.sensor.index) + k, x * axis.y - y * axis.x);
    }
    return m;
}

#endif
