#include "view/track_playback.h"

#include "view/track_errors.h"

static void add_facts(const relief_track_log *log, relief_track_totals totals, relief_playback *playback) {
    relief_playback_fact(playback, "Readings", "%zu in %.1f s", log->count, totals.seconds);
    relief_playback_fact(playback, "Wild", "%zu", totals.wild);
    relief_playback_fact(playback, "Lost and found", "%zu", totals.restarts);
    relief_playback_fact(playback, "Expected error", "%.3g m", totals.sigma);
    if (isnan(totals.error)) return;
    relief_playback_fact(playback, "True error", "%.3g m", totals.error);
    relief_playback_fact(playback, "Error of the readings", "%.3g m", totals.reading_error);
}

typedef struct label {
    char text[RELIEF_TRACK_ID_BYTES + 16];
} label;

/* "estimate" becomes "estimate 7" for the target whose id is 7. */
static label label_of(const char *name, const char *id) {
    label joined;
    snprintf(joined.text, sizeof joined.text, "%s%s%s", name, *id ? " " : "", id);
    return joined;
}

static void play_one_track(const relief_track_log *log, const char *id, bool moves_sensor, relief_playback *playback) {
    bool has_truth = !isnan(relief_track_log_sum_up(log).error);
    relief_outline no_outline = {0};
    int estimate_actor = relief_playback_actor(playback, label_of("estimate", id).text, no_outline, NULL);
    int truth_actor = has_truth ? relief_playback_actor(playback, label_of("truth", id).text, no_outline, NULL) : -1;
    int sensor_actor = moves_sensor ? relief_playback_actor(playback, "sensor", no_outline, NULL) : -1;
    int speed_line = relief_playback_line(playback, "Speed", "m/s", label_of("estimate", id).text);
    int expected_error_line = relief_playback_line(playback, "Error", "m", label_of("expected", id).text);
    int true_error_line = has_truth ? relief_playback_line(playback, "Error", "m", label_of("true", id).text) : -1;
    for (size_t i = 0; i < log->count; i++) {
        const relief_estimate *estimate = &log->estimates[i];
        const relief_reading *reading = &log->readings[i];
        relief_placement measured = measured_position(reading);
        relief_placement true_position = {log->truth[i][0], log->truth[i][1], 0};
        relief_playback_move(playback, estimate_actor, estimate->time,
                             (relief_placement){estimate->x, estimate->y, atan2(estimate->vy, estimate->vx)},
                             RELIEF_ACTIVITY_MOVING);
        if (moves_sensor)
            relief_playback_move(playback, sensor_actor, estimate->time,
                                 (relief_placement){reading->sensor_x, reading->sensor_y, reading->sensor_yaw},
                                 RELIEF_ACTIVITY_MOVING);
        relief_playback_reading(playback, estimate_actor, estimate->time, measured.x, measured.y);
        relief_playback_uncertainty(playback, estimate_actor, estimate->time, estimate->covariance[0][0],
                                    estimate->covariance[0][1], estimate->covariance[1][1]);
        relief_playback_sample(playback, speed_line, estimate->time, hypot(estimate->vx, estimate->vy));
        relief_playback_sample(playback, expected_error_line, estimate->time, expected_error(estimate));
        if (has_truth)
            relief_playback_sample(playback, true_error_line, estimate->time,
                                   distance_to(estimate->x, estimate->y, log->truth[i]));
        if (!isnan(true_position.x + true_position.y))
            relief_playback_move(playback, truth_actor, estimate->time, true_position, RELIEF_ACTIVITY_MOVING);
    }
}

void relief_play_track(const relief_track_log *log, relief_playback *playback) {
    add_facts(log, relief_track_log_sum_up(log), playback);
    size_t longest = longest_track(log);
    for (size_t i = 0; i < relief_track_log_tracks(log); i++) {
        relief_track_log track = relief_track_log_track(log, i);
        play_one_track(&track, log->target_count ? log->targets[i].id : "", i == longest, playback);
    }
}
