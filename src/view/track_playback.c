#include "view/track_playback.h"

#include "view/track_errors.h"

static void state_facts(const relief_track_log *log, relief_track_totals totals, relief_playback *playback) {
    relief_playback_fact(playback, "Readings", "%zu in %.1f s", log->count, totals.seconds);
    relief_playback_fact(playback, "Wild", "%zu", totals.wild);
    relief_playback_fact(playback, "Lost and found", "%zu", totals.restarts);
    relief_playback_fact(playback, "Expected error", "%.3g m", totals.sigma);
    if (isnan(totals.error)) return;
    relief_playback_fact(playback, "True error", "%.3g m", totals.error);
    relief_playback_fact(playback, "Error of the readings", "%.3g m", totals.reading_error);
}

void relief_play_track(const relief_track_log *log, relief_playback *playback) {
    relief_track_totals totals = relief_track_log_sum_up(log);
    state_facts(log, totals, playback);
    bool has_truth = !isnan(totals.error);
    relief_outline mark = {0};
    int estimate = relief_playback_actor(playback, "estimate", mark, NULL);
    int truth = has_truth ? relief_playback_actor(playback, "truth", mark, NULL) : -1;
    int sensor = relief_playback_actor(playback, "sensor", mark, NULL);
    int speed = relief_playback_line(playback, "Speed", "m/s", "estimate");
    int expected = relief_playback_line(playback, "Error", "m", "expected");
    int found = has_truth ? relief_playback_line(playback, "Error", "m", "true") : -1;
    for (size_t i = 0; i < log->count; i++) {
        const relief_estimate *e = &log->estimates[i];
        const relief_reading *r = &log->readings[i];
        relief_placement seen = place_of(r), real = {log->truth[i][0], log->truth[i][1], 0};
        relief_playback_move(playback, estimate, e->time, (relief_placement){e->x, e->y, atan2(e->vy, e->vx)},
                             RELIEF_ACTIVITY_MOVING);
        relief_playback_move(playback, sensor, e->time, (relief_placement){r->sensor_x, r->sensor_y, r->sensor_yaw},
                             RELIEF_ACTIVITY_MOVING);
        relief_playback_reading(playback, estimate, e->time, seen.x, seen.y);
        relief_playback_uncertainty(playback, estimate, e->time, e->covariance[0][0], e->covariance[0][1],
                                    e->covariance[1][1]);
        relief_playback_sample(playback, speed, e->time, hypot(e->vx, e->vy));
        relief_playback_sample(playback, expected, e->time, claimed_error(e));
        if (has_truth) relief_playback_sample(playback, found, e->time, miss(e->x, e->y, log->truth[i]));
        if (!isnan(real.x + real.y)) relief_playback_move(playback, truth, e->time, real, RELIEF_ACTIVITY_MOVING);
    }
}
