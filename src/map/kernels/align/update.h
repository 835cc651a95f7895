/* Tells the filter how far the frame lies off the map, and settles what to take off the frame. One thread runs this. */
#ifndef RELIEF_KERNELS_ALIGN_UPDATE_H
#define RELIEF_KERNELS_ALIGN_UPDATE_H

#include "map/kernels/align/fit.h"
#include "map/kernels/align/place.h"

/* Vectors in the window's axes that say how each error moves this frame. */
typedef struct frame_geometry {
    vector lever; /* From the base to the sensor. */
    vector mount_axes[2];
    vector centre;    /* From the sensor to the middle of the ground that was compared. */
    vector turn_rate; /* Radians a second, while the frame was taken. */
} frame_geometry;

KERNEL frame_geometry geometry_of_frame(const map_data *d, const residual_moments *fit) {
    const sensor_model *sensor = &d->frame.sensor;
    const frame_statistics *statistics = d->scratch.statistics;
    float stamp = d->scratch.placement->time_offset;
    float from = stamp - max_float(float_from_bits(statistics->seconds_before_stamp), 0.5f * TIME_OFFSET_SIGMA);
    float to = stamp + max_float(float_from_bits(statistics->seconds_after_stamp), 0.5f * TIME_OFFSET_SIGMA);
    frame_geometry geometry;
    geometry.lever = rotated(d->frame.attitude, sensor->position);
    for (int k = 0; k < 2; k++)
        geometry.mount_axes[k] = rotated(d->frame.attitude, sensor->mount_axes[k]);
    geometry.turn_rate =
        rotated(composed(d->frame.attitude, sensor->facing), turn_rate_between(&d->frame.input.path, from, to));
    geometry.centre = vector_of(fit->x, fit->y, 0);
    return geometry;
}

/* How far an uncorrected frame lies above the raw map: `level` times its height at the sensor, plus `x` and `y` times
 * its gradient. */
KERNEL linear_combination frame_error(const map_data *d, const frame_geometry *geometry, double level, double x,
                                      double y) {
    int own = sensor_state(d->frame.sensor.index, 0);
    linear_combination error = combination_of(GAIN, level);
    add_term(&error, DATUM, level);
    add_term(&error, JITTER_HEIGHT, level);
    add_term(&error, own + MOUNT_HEIGHT, level);

    /* The odometry's errors turn the frame about the base, and the mount's turn it about the sensor. Jitter turns it
     * about the ground in view, so that on average the map lies where the uncorrected frames do. */
    double from_base[2] = {x + level * geometry->lever.x, y + level * geometry->lever.y};
    double from_centre[2] = {x - level * geometry->centre.x, y - level * geometry->centre.y};
    for (int k = 0; k < 2; k++) {
        add_term(&error, TILT + k, from_base[k]);
        add_term(&error, JITTER_TILT + k, from_centre[k]);
        add_term(&error, LEAN + k, -from_base[k]);
        add_term(&error, own + MOUNT_ANGLES + k, x * geometry->mount_axes[k].y - y * geometry->mount_axes[k].x);
    }
    add_term(&error, own + TIME_OFFSET, from_base[0] * geometry->turn_rate.y - from_base[1] * geometry->turn_rate.x);
    return error;
}

/* One number that the fit has measured. */
typedef struct measurement {
    linear_combination error;
    double residual;
    double noise; /* The fit's variance. */
} measurement;

/* The frame was placed by the estimate, so the residual is what that has left. */
KERNEL double innovation_of(const drift_filter *filter, const measurement *m) {
    return m->residual + value_of(&m->error, filter->estimate) - value_of(&m->error, filter->mean);
}

KERNEL double innovation_sigma(drift_filter *filter, const measurement *m) {
    return sqrt(variance_of(filter, &m->error) + m->noise);
}

/* How far the innovation lies outside its gate. */
KERNEL double excess_of(drift_filter *filter, const measurement *m) {
    return fabs(innovation_of(filter, m)) - GATE_SIGMAS * innovation_sigma(filter, m);
}

/* Moves a jitter's variance so that innovations come out as large as expected. A jump counts no more than its gate. */
KERNEL void learn_jitter(drift_filter *filter, const measurement *m, double *variance) {
    double sigmas = min_double(fabs(innovation_of(filter, m)) / innovation_sigma(filter, m), GATE_SIGMAS);
    double learnt = *variance * (1 + JITTER_LEARNING_RATE * (sigmas * sigmas - 1));
    *variance = clamp_double(learnt, MIN_JITTER * MIN_JITTER, MAX_JITTER * MAX_JITTER);
}

/* Jumps are rare and large, which no Gaussian describes. So an innovation outside its gate first widens the states that
 * can jump. If the robot's motion cannot explain it, the scene has changed, and the measurement is not used. */
KERNEL bool observe_gradient(const map_data *d, drift_filter *filter, const measurement axes[2]) {
    double excess = max_double(excess_of(filter, &axes[0]), excess_of(filter, &axes[1]));
    if (excess * LEVER_ARM > filter->travel_slack) return false;
    double jump_variance = 0;
    for (int k = 0; k < 2; k++) {
        learn_jitter(filter, &axes[k], &filter->jitters[d->frame.sensor.index].tilt);
        jump_variance += innovation_of(filter, &axes[k]) * innovation_of(filter, &axes[k]);
    }
    for (int k = TILT; k < TILT + 2 && excess > 0; k++)
        filter->covariance[k][k] += jump_variance;
    for (int k = 0; k < 2; k++)
        observe(filter, &axes[k].error, innovation_of(filter, &axes[k]), axes[k].noise);
    return true;
}

/* At once, the odometry gains only the height that it has slipped by. The rest of a jump counts as jitter. */
KERNEL bool observe_height(const map_data *d, drift_filter *filter, const measurement *height) {
    double excess = excess_of(filter, height);
    if (excess > filter->slip_slack + filter->travel_slack) return false;
    learn_jitter(filter, height, &filter->jitters[d->frame.sensor.index].height);
    double innovation = innovation_of(filter, height);
    if (excess > 0) {
        double gained = min_double(fabs(innovation), filter->slip_slack);
        double rest = max_double(excess - gained, 0);
        filter->covariance[GAIN][GAIN] += gained * gained;
        filter->covariance[JITTER_HEIGHT][JITTER_HEIGHT] += rest * rest;
    }
    observe(filter, &height->error, innovation, height->noise);
    return true;
}

/* The fit gives three measurements with independent noise: two of its gradient, and its height at the residuals'
 * centre. Tells whether all were used. */
KERNEL bool observe_fit(const map_data *d, drift_filter *filter, const frame_geometry *geometry,
                        const residual_moments *fit) {
    /* Tiles share the errors of the sensor and of the map, so the plane is no surer than a single tile is. */
    double tiles = fit->tiles;
    double along = fit->xy / fit->xx;
    double unit = 1 / sqrt(1 + along * along);
    double yy = fit->yy - along * fit->xy;
    measurement gradient[2] = {
        {frame_error(d, geometry, 0, unit, unit * along), unit * fit->xr / fit->xx, unit * unit * tiles / fit->xx},
        {frame_error(d, geometry, 0, 0, 1), (fit->yr - along * fit->xr) / yy, tiles / yy}};
    measurement height = {frame_error(d, geometry, 1, fit->x, fit->y), fit->residual, tiles / fit->weight};
    return observe_gradient(d, filter, gradient) && observe_height(d, filter, &height);
}

/* A plane is dropped unless taking it off makes the frame fit the map noticeably better. The frame then counts as
 * evidence that it was placed rightly. */
KERNEL residual_moments without_useless_plane(residual_moments fit) {
    height_plane plane = plane_through(fit);
    double explained = fit.weight * fit.residual * fit.residual + plane.x * fit.xr + plane.y * fit.yr;
    if (explained > MIN_IMPROVEMENT * fit.tiles) return fit;
    fit.residual = 0;
    fit.xr = 0;
    fit.yr = 0;
    return fit;
}

/* Tells whether the frame could be checked against the map. */
KERNEL bool update_filter(const map_data *d, drift_filter *filter, const frame_geometry *geometry,
                          const residual_moments *fit) {
    if (fit->tiles < MIN_FIT_TILES) return false;
    residual_moments useful = without_useless_plane(*fit);
    bool is_used = observe_fit(d, filter, geometry, &useful);
    /* Old motion must not add up until it excuses a thing that has come into view. */
    filter->slip_slack *= SLACK_FADING;
    filter->travel_slack *= SLACK_FADING;
    return is_used;
}

/* Fusing pulls the map towards the frame, by the share of its knowledge that the frame brings. With the first frame
 * that share is all of it, which is how the map comes to lean as the first sensor does. */
KERNEL void absorb_frame(const map_data *d, drift_filter *filter, const frame_geometry *geometry) {
    double novelty = frame_novelty(d);
    linear_combination errors[3] = {frame_error(d, geometry, 1, -geometry->lever.x, -geometry->lever.y),
                                    frame_error(d, geometry, 0, 1, 0), frame_error(d, geometry, 0, 0, 1)};
    const int states[3] = {DATUM, LEAN, LEAN + 1};
    for (int k = 0; k < 3; k++) {
        double pull = states[k] == DATUM ? -novelty : novelty;
        linear_combination *sum = &errors[k];
        double applied = value_of(sum, filter->estimate);
        for (int i = 0; i < sum->count; i++)
            sum->weight[i] = pull * sum->weight[i] + (sum->state[i] == states[k]);
        replace_state(filter, states[k], sum, -pull * applied, 0);
    }
}

/* The datum hides a small lean from the user. A larger one would distort the cost, and a long climb would cost the
 * floats their precision, so then the window's heights themselves are changed. */
KERNEL void plan_relevelling(const map_data *d, drift_filter *filter) {
    sensor_placement *placement = d->scratch.placement;
    double *estimate = filter->estimate;
    double climb = d->frame.base.z - offset_in(estimate) - HOME_HEIGHT;
    double lean = max_double(fabs(estimate[LEAN]), fabs(estimate[LEAN + 1]));
    placement->relevelling = fabs(climb) > MAX_CLIMB || lean > MAX_LEAN;
    if (!placement->relevelling) return;

    height_plane change = {(float)climb, (float)estimate[LEAN], (float)estimate[LEAN + 1]};
    placement->relevel = change;
    placement->correction.height +=
        height_on(change, -from_sensor(d, 0, (float)d->frame.base.x), -from_sensor(d, 1, (float)d->frame.base.y));
    placement->correction.x += change.x;
    placement->correction.y += change.y;
    placement->active = whole_window(d);
    const int states[3] = {DATUM, LEAN, LEAN + 1};
    const float moves[3] = {change.height, -change.x, -change.y};
    for (int k = 0; k < 3; k++) {
        filter->mean[states[k]] += moves[k];
        estimate[states[k]] += moves[k];
    }
}

/* The frame is corrected by as much as the update changes the estimate of its error. */
KERNEL void correct_frame(const map_data *d, drift_filter *filter) {
    residual_moments fit = moments_of(d, sums_of_round(d, FIT_ROUNDS - 1));
    frame_geometry geometry = geometry_of_frame(d, &fit);
    linear_combination errors[3] = {frame_error(d, &geometry, 1, 0, 0), frame_error(d, &geometry, 0, 1, 0),
                                    frame_error(d, &geometry, 0, 0, 1)};
    double foreseen[3];
    for (int k = 0; k < 3; k++)
        foreseen[k] = value_of(&errors[k], filter->estimate);
    d->scratch.counters->aligned = update_filter(d, filter, &geometry, &fit);
    choose_estimate(d, filter);
    float change[3];
    for (int k = 0; k < 3; k++)
        change[k] = (float)(value_of(&errors[k], filter->estimate) - foreseen[k]);
    height_plane correction = {change[0], change[1], change[2]};
    d->scratch.placement->correction = correction;
    absorb_frame(d, filter, &geometry);
}

KERNEL void align_frame(const map_data *d) {
    global_state *state = d->state.global;
    drift_filter *filter = &state->filter;
    correct_frame(d, filter);
    plan_relevelling(d, filter);

    const double *estimate = filter->estimate;
    datum origin = {offset_in(estimate),
                    {(float)estimate[LEAN], (float)estimate[LEAN + 1]},
                    {(float)d->frame.base.x, (float)d->frame.base.y}};
    state->datum = origin;
    state->height_error = estimate[GAIN];
    d->scratch.placement->base_height = (float)(d->frame.base.z - offset_in(estimate) - estimate[JITTER_HEIGHT]);
    for (int k = 0; k < 2; k++)
        d->scratch.counters->tilt_error[k] = estimate[TILT + k] + estimate[JITTER_TILT + k];
}

#endif
