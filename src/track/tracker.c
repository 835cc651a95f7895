/* One vehicle's track: starting it, stepping it, and finding it again when it is lost. */
#include "track/tracker.h"

#include <stdlib.h>

enum { PATIENCE = 4 }; /* times `lost_after` wild readings end a track even if they agree on nothing */

relief_status relief_tracker_create(const relief_track_config *config, relief_tracker **tracker, relief_error *error) {
    relief_tracker prepared;
    *tracker = NULL;
    TRY(relief_tracker_prepare(&prepared, config, error));
    if (!(*tracker = malloc(sizeof prepared))) return OUT_OF_MEMORY(error);
    **tracker = prepared;
    return RELIEF_OK;
}

void relief_tracker_destroy(relief_tracker *tracker) { free(tracker); }

static void start_from(belief *b, const tuning *t, double time, const gaussian *known) {
    b->time = time, b->age = 1, b->modes = 1, b->weights[0] = 1, b->given[0] = *known;
    if (t->model == RELIEF_TRACK_IMM) relief_imm_start(b);
}

static void start_at(belief *b, const tuning *t, const relief_reading *reading) {
    fix f = fix_at_reading(reading, t->range_variance, t->bearing_variance);
    gaussian first = {{f.x, f.y}, {{f.noise.xx, f.noise.xy}, {f.noise.xy, f.noise.yy}}};
    first.cov[VX][VX] = first.cov[VY][VY] = t->speed_variance;
    start_from(b, t, reading->time, &first);
}

relief_status relief_tracker_start(relief_tracker *tracker, const relief_estimate *known, relief_error *error) {
    gaussian first = {.mean = {known->x, known->y, known->vx, known->vy}};
    if (!(fabs(known->time) <= LATEST_TIME)) return REFUSE(error, "the start's time is %g s", known->time);
    for (int i = 0; i < STRAIGHT_PARTS; i++) {
        if (!(fabs(first.mean[i]) <= FURTHEST_READING))
            return REFUSE(error, "the start's x, y, vx and vy must be within %g of 0", FURTHEST_READING);
        for (int j = i; j < STRAIGHT_PARTS; j++) {
            double value = known->covariance[i][j],
                   most = sqrt(known->covariance[i][i]) * sqrt(known->covariance[j][j]);
            if (!(fabs(value) <= most * (1 + 1e-9) && most <= FURTHEST_READING * FURTHEST_READING))
                return REFUSE(error, "the start's covariance[%d][%d] is %g, which no covariance can have", i, j, value);
            set_covariance(&first, i, j, value);
        }
    }
    start_from(&tracker->track, &tracker->tuning, known->time, &first);
    tracker->wild = 0;
    return RELIEF_OK;
}

void relief_belief_predict(belief *b, const tuning *t, double time) {
    if (t->model == RELIEF_TRACK_IMM)
        relief_imm_predict(b, time - b->time);
    else
        ekf_predict(b->given, t, time - b->time);
    b->time = time;
}

static bool ekf_correct(gaussian *g, const tuning *t, const relief_reading *reading) {
    fix f = has_bearing(g, reading) ? fix_at_prediction(g, reading, t->range_variance, t->bearing_variance)
                                    : fix_at_reading(reading, t->range_variance, t->bearing_variance);
    surprise s = surprise_at(g, f);
    if (!is_inside_gate(s, t)) return false;
    correct(g, f, s, STRAIGHT_PARTS);
    return true;
}

/* False if the reading is wild: the belief is then a prediction. */
static bool takes(belief *b, const tuning *t, const relief_reading *reading) {
    relief_belief_predict(b, t, reading->time);
    bool taken = t->model == RELIEF_TRACK_IMM ? relief_imm_correct(b, t, reading) : ekf_correct(b->given, t, reading);
    b->age += taken;
    return taken;
}

relief_reading_use relief_tracker_step(relief_tracker *tracker, const relief_reading *reading) {
    const tuning *t = &tracker->tuning;
    bool reaches = is_within_reach(&tracker->track, reading->time),
         taken = reaches && takes(&tracker->track, t, reading);
    if (!reaches || !all_intact(&tracker->track))
        return start_at(&tracker->track, t, reading), tracker->wild = 0, RELIEF_READING_STARTED;
    if (taken) return tracker->wild = 0, RELIEF_READING_USED;

    if (!tracker->wild++ || !takes(&tracker->rival, t, reading) || !all_intact(&tracker->rival))
        start_at(&tracker->rival, t, reading);
    if (tracker->rival.age < t->lost_after && tracker->wild < PATIENCE * t->lost_after) return RELIEF_READING_WILD;
    tracker->track = tracker->rival, tracker->wild = 0;
    return RELIEF_READING_STARTED;
}

void relief_belief_describe(const belief *b, relief_reading_use use, relief_estimate *estimate) {
    gaussian all = b->modes > 1 ? merged(b->given, b->weights, MODES, STRAIGHT_PARTS) : b->given[0];
    describe(&all, b->time, use, estimate);
}

relief_status relief_reading_check(const relief_reading *reading, double last_time, relief_error *error) {
    if (is_sound(reading) && !(reading->time < last_time)) return RELIEF_OK;
    if (!(fabs(reading->time) <= LATEST_TIME))
        return REFUSE(error, "the time is %g s, but must be within %g of 0", reading->time, LATEST_TIME);
    if (reading->time < last_time)
        return REFUSE(error, "time runs backwards, from %.16g to %.16g", last_time, reading->time);
    if (reading->range < 0) return REFUSE(error, "the range is %g m, but cannot be negative", reading->range);
    return REFUSE(error,
                  "the range is %g m and the bearing %g, from a sensor at (%g, %g) with a yaw of %g, but each must be "
                  "within %g of 0",
                  reading->range, reading->bearing, reading->sensor_x, reading->sensor_y, reading->sensor_yaw,
                  FURTHEST_READING);
}

relief_status relief_tracker_add(relief_tracker *tracker, const relief_reading *reading, relief_estimate *estimate,
                                 relief_error *error) {
    belief *b = &tracker->track;
    if (b->modes == 1 && is_sound(reading) && reading->time >= b->time &&
        tracker->stages->step_one(b->given, &tracker->tuning, reading, reading->time - b->time, estimate))
        return b->time = reading->time, b->age++, tracker->wild = 0, RELIEF_OK;

    TRY(relief_reading_check(reading, b->modes ? b->time : -INFINITY, error));
    relief_reading_use use = relief_tracker_step(tracker, reading);
    if (estimate) relief_belief_describe(b, use, estimate);
    return RELIEF_OK;
}

bool relief_tracker_predict(const relief_tracker *tracker, double time, relief_estimate *estimate) {
    belief ahead = tracker->track;
    if (!ahead.modes || !(time >= ahead.time && time <= LATEST_TIME)) return false;
    relief_belief_predict(&ahead, &tracker->tuning, time);
    relief_belief_describe(&ahead, RELIEF_READING_ABSENT, estimate);
    return true;
}
