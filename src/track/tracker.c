/* Track management for one target: initiation, gating, and recovery after the track is lost. */
#include "track/tracker.h"

#include <stdlib.h>

#include "base/setting.h"
#include "track/imm.h"

/* After this many times `lost_after` outliers in a row, the track starts again even if they do not agree. */
enum { MAX_OUTLIER_FACTOR = 4 };

/* A correlation may exceed 1 by this much, so that rounding in the caller's covariance is no error. */
#define CORRELATION_TOLERANCE 1e-9

relief_status relief_tracker_init(relief_tracker *tracker, const relief_track_config *config, relief_error *error) {
    relief_track_config defaults = relief_track_default_config();
    TRY(relief_check_limits(relief_track_settings(), config, &defaults, error));
    if (isnan(config->sigma_range) || isnan(config->sigma_bearing))
        return REFUSE(error, "the tracker needs sigma_range and sigma_bearing: the noise of its sensor");

    static const track_stages *const builds[] = {SIMD_BUILDS(&relief_track_stages)};
    simd_choice simd;
    TRY(relief_simd_choose(config->compute.simd, &simd, error));
    *tracker = (relief_tracker){.stages = builds[simd.build],
                                .params = {.model = config->model,
                                           .range_variance = config->sigma_range * config->sigma_range,
                                           .bearing_variance = config->sigma_bearing * config->sigma_bearing,
                                           .speed_variance = config->sigma_speed * config->sigma_speed,
                                           .process_noise = config->process_noise,
                                           .gate2 = config->gate > 0 ? config->gate * config->gate : INFINITY,
                                           .persistent_share = config->persistent_share,
                                           .lost_after = (size_t)config->lost_after}};
    return RELIEF_OK;
}

relief_status relief_tracker_create(const relief_track_config *config, relief_tracker **tracker, relief_error *error) {
    *tracker = NULL;
    relief_tracker initial;
    TRY(relief_tracker_init(&initial, config, error));
    *tracker = malloc(sizeof initial);
    if (!*tracker) return OUT_OF_MEMORY(error);
    **tracker = initial;
    return RELIEF_OK;
}

void relief_tracker_destroy(relief_tracker *tracker) { free(tracker); }

static void start_from_state(belief *track, const filter_params *params, double time, const gaussian *state) {
    track->time = time;
    track->age = 1;
    track->modes = 1;
    track->weights[0] = 1;
    track->states[0] = *state;
    if (params->model == RELIEF_TRACK_IMM) relief_imm_start(track);
}

/* The track starts at rest, with a very uncertain velocity. */
static void start_from_reading(belief *track, const filter_params *params, const relief_reading *reading) {
    measurement measured = linearise_at_reading(reading, params->range_variance, params->bearing_variance);
    gaussian state = {.mean = {measured.x, measured.y},
                      .cov = {{measured.noise.xx, measured.noise.xy}, {measured.noise.xy, measured.noise.yy}}};
    state.cov[VX][VX] = params->speed_variance;
    state.cov[VY][VY] = params->speed_variance;
    start_from_state(track, params, reading->time, &state);
}

relief_status relief_tracker_start(relief_tracker *tracker, const relief_estimate *known, relief_error *error) {
    gaussian state = {.mean = {known->x, known->y, known->vx, known->vy}};
    if (!(fabs(known->time) <= MAX_TIME)) return REFUSE(error, "the start's time is %g s", known->time);
    for (int i = 0; i < CV_DIMS; i++) {
        if (!(fabs(state.mean[i]) <= MAX_READING))
            return REFUSE(error, "the start's x, y, vx and vy must be within %g of 0", MAX_READING);
        for (int j = i; j < CV_DIMS; j++) {
            double value = known->covariance[i][j];
            double limit = sqrt(known->covariance[i][i]) * sqrt(known->covariance[j][j]);
            if (!(fabs(value) <= limit * (1 + CORRELATION_TOLERANCE) && limit <= MAX_READING * MAX_READING))
                return REFUSE(error, "the start's covariance[%d][%d] is %g, which no covariance can have", i, j, value);
            set_covariance(&state, i, j, value);
        }
    }
    start_from_state(&tracker->track, &tracker->params, known->time, &state);
    tracker->outliers = 0;
    tracker->scatter.held = 0;
    return RELIEF_OK;
}

void relief_belief_predict(belief *track, const filter_params *params, double time) {
    if (params->model == RELIEF_TRACK_IMM)
        relief_imm_predict(track, time - track->time);
    else
        ekf_predict(track->states, params, time - track->time);
    track->time = time;
}

/* Returns false for an outlier. The belief is then the prediction for the reading's time. */
static bool predict_and_update(belief *track, const filter_params *params, const relief_reading *reading) {
    relief_belief_predict(track, params, reading->time);
    bool is_accepted = params->model == RELIEF_TRACK_IMM ? relief_imm_update(track, params, reading)
                                                         : ekf_update(track->states, params, reading);
    track->age += is_accepted;
    return is_accepted;
}

/* Gives an outlier to the tentative track, and confirms that track once it has enough of them. */
static relief_reading_use handle_outlier(relief_tracker *tracker, const relief_reading *reading) {
    const filter_params *params = &tracker->params;
    belief *tentative = &tracker->tentative;
    bool agrees = tracker->outliers > 0 && predict_and_update(tentative, params, reading) && is_valid_belief(tentative);
    if (!agrees) start_from_reading(tentative, params, reading);
    tracker->outliers++;
    if (tentative->age < params->lost_after && tracker->outliers < MAX_OUTLIER_FACTOR * params->lost_after)
        return RELIEF_READING_WILD;
    tracker->track = *tentative;
    tracker->outliers = 0;
    return RELIEF_READING_STARTED;
}

static relief_reading_use step_track(relief_tracker *tracker, const relief_reading *reading) {
    bool can_predict = can_predict_to(&tracker->track, reading->time);
    bool is_accepted = can_predict && predict_and_update(&tracker->track, &tracker->params, reading);
    if (!can_predict || !is_valid_belief(&tracker->track)) {
        start_from_reading(&tracker->track, &tracker->params, reading);
        tracker->outliers = 0;
        return RELIEF_READING_STARTED;
    }
    if (!is_accepted) return handle_outlier(tracker, reading);
    tracker->outliers = 0;
    return RELIEF_READING_USED;
}

relief_reading_use relief_tracker_step(relief_tracker *tracker, const relief_reading *reading) {
    relief_reading_use use = step_track(tracker, reading);
    if (tracker->params.model != RELIEF_TRACK_IMM) return use;
    tracker->sensor_x = reading->sensor_x;
    tracker->sensor_y = reading->sensor_y;
    if (use != RELIEF_READING_WILD)
        relief_scatter_add(&tracker->scatter, &tracker->params, reading, tracker->track.interval);
    return use;
}

void relief_belief_to_estimate(const belief *track, relief_reading_use use, relief_estimate *estimate) {
    gaussian state = track->modes > 1 ? moment_match(track->states, track->weights, MODES, CV_DIMS) : track->states[0];
    write_estimate(&state, track->time, use, estimate);
}

/* What the caller is told about a belief of this tracker. */
static void report(const relief_tracker *tracker, const belief *track, relief_reading_use use,
                   relief_estimate *estimate) {
    relief_belief_to_estimate(track, use, estimate);
    /* Before the first reading, a track that was started from a known state owes nothing to the sensor. */
    if (tracker->scatter.held)
        relief_add_persistent_error(&tracker->scatter.sums, &tracker->params, tracker->sensor_x, tracker->sensor_y,
                                    estimate);
}

relief_status relief_reading_check(const relief_reading *reading, double last_time, relief_error *error) {
    if (is_valid_reading(reading) && !(reading->time < last_time)) return RELIEF_OK;
    if (!(fabs(reading->time) <= MAX_TIME))
        return REFUSE(error, "the time is %g s, but must be within %g of 0", reading->time, MAX_TIME);
    if (reading->time < last_time)
        return REFUSE(error, "time runs backwards, from %.16g to %.16g", last_time, reading->time);
    if (reading->range < 0) return REFUSE(error, "the range is %g m, but cannot be negative", reading->range);
    return REFUSE(error,
                  "the range is %g m and the bearing %g, from a sensor at (%g, %g) with a yaw of %g, but each must be "
                  "within %g of 0",
                  reading->range, reading->bearing, reading->sensor_x, reading->sensor_y, reading->sensor_yaw,
                  MAX_READING);
}

/* The EKF's fast path. Returns false, and changes nothing, if the reading needs the general path. */
static bool try_fast_step(relief_tracker *tracker, const relief_reading *reading, relief_estimate *estimate) {
    belief *track = &tracker->track;
    if (!(track->modes == 1 && is_valid_reading(reading) && reading->time >= track->time)) return false;
    double dt = reading->time - track->time;
    if (!tracker->stages->step_one(track->states, &tracker->params, reading, dt, estimate)) return false;
    track->time = reading->time;
    track->age++;
    tracker->outliers = 0;
    return true;
}

relief_status relief_tracker_add(relief_tracker *tracker, const relief_reading *reading, relief_estimate *estimate,
                                 relief_error *error) {
    if (try_fast_step(tracker, reading, estimate)) return RELIEF_OK;
    const belief *track = &tracker->track;
    TRY(relief_reading_check(reading, track->modes ? track->time : -INFINITY, error));
    relief_reading_use use = relief_tracker_step(tracker, reading);
    if (estimate) report(tracker, track, use, estimate);
    return RELIEF_OK;
}

bool relief_tracker_predict(const relief_tracker *tracker, double time, relief_estimate *estimate) {
    belief predicted = tracker->track;
    if (!predicted.modes || !(time >= predicted.time && time <= MAX_TIME)) return false;
    relief_belief_predict(&predicted, &tracker->params, time);
    report(tracker, &predicted, RELIEF_READING_ABSENT, estimate);
    return true;
}
