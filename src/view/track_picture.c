#include "view/track_picture.h"

#include "base/portable.h"

#define SIGMAS_OF_95 2.448 /* the ellipse that holds 95% of a Gaussian in the plane */
enum { ELLIPSE_GAP = 44 /* pixels */, MOST_ELLIPSES = 400, MOST_MARKS = 50000 };

static relief_placement place_of(const relief_reading *r) {
    double direction = r->bearing + r->sensor_yaw;
    return (relief_placement){r->sensor_x + r->range * cos(direction), r->sensor_y + r->range * sin(direction), 0};
}

static double claimed_error(const relief_estimate *e) { return sqrt(e->covariance[0][0] + e->covariance[1][1]); }
static double miss(double x, double y, const double truth[2]) { return hypot(x - truth[0], y - truth[1]); }

relief_track_totals relief_track_log_sum_up(const relief_track_log *log) {
    relief_track_totals sum = {.seconds = log->readings[log->count - 1].time - log->readings[0].time};
    double compared = 0;
    for (size_t i = 0; i < log->count; i++) {
        const relief_estimate *e = &log->estimates[i];
        sum.wild += e->use == RELIEF_READING_WILD, sum.restarts += i && e->use == RELIEF_READING_STARTED;
        sum.sigma += pow(claimed_error(e), 2);
        if (isnan(log->truth[i][0] + log->truth[i][1])) continue;
        relief_placement seen = place_of(&log->readings[i]);
        sum.error += pow(miss(e->x, e->y, log->truth[i]), 2), compared++;
        sum.reading_error += pow(miss(seen.x, seen.y, log->truth[i]), 2);
    }
    sum.sigma = sqrt(sum.sigma / (double)log->count);
    sum.error = sqrt(sum.error / compared), sum.reading_error = sqrt(sum.reading_error / compared);
    return sum;
}

/* Wild readings do not widen the view, and nor does a sensor so far off that the track would shrink to a speck. */
static plot_bounds bounds_of(const relief_track_log *log, bool *shows_sensor) {
    plot_bounds track = {0};
    for (size_t i = 0; i < log->count; i++) {
        const relief_estimate *e = &log->estimates[i];
        relief_placement seen = place_of(&log->readings[i]);
        relief_bounds_add(&track, log->truth[i][0], log->truth[i][1], 0);
        if (e->use == RELIEF_READING_WILD) continue;
        relief_bounds_add(&track, e->x, e->y, claimed_error(e));
        relief_bounds_add(&track, seen.x, seen.y, 0);
    }
    plot_bounds all = track;
    for (size_t i = 0; i < log->count; i++)
        relief_bounds_add(&all, log->readings[i].sensor_x, log->readings[i].sensor_y, 0);
    *shows_sensor = miss(all.high[0], all.high[1], all.low) <= 3 * miss(track.high[0], track.high[1], track.low);
    return *shows_sensor ? all : track;
}

static void draw_readings(plot *p, const relief_track_log *log, bool any_wild) {
    colour wild = relief_series_colour(3);
    for (size_t i = 0, stride = log->count / MOST_MARKS + 1; i < log->count; i += stride) {
        relief_placement seen = place_of(&log->readings[i]);
        if (log->estimates[i].use == RELIEF_READING_WILD) relief_plot_mark(p, seen.x, seen.y, MARK_CROSS, 10, wild);
        else relief_plot_mark(p, seen.x, seen.y, MARK_DOT, 3, FAINT_INK);
    }
    relief_plot_key(p, MARK_DOT, FAINT_INK, "reading");
    if (any_wild) relief_plot_key(p, MARK_CROSS, wild, "wild reading, not used");
}

/* Evenly along the track, and apart enough to leave it in sight. */
static void draw_uncertainty(plot *p, const relief_track_log *log) {
    colour ink = relief_series_colour(2);
    const relief_estimate *last = NULL;
    for (size_t i = 0; i < log->count; i++) {
        const relief_estimate *e = &log->estimates[i];
        bool near = last && (hypot(e->x - last->x, e->y - last->y) * p->scale < ELLIPSE_GAP ||
                             (size_t)(e - last) < log->count / MOST_ELLIPSES);
        if (near && i + 1 < log->count) continue;
        const double covariance[] = {e->covariance[0][0], e->covariance[0][1], e->covariance[1][1]};
        relief_plot_ellipse(p, e->x, e->y, covariance, SIGMAS_OF_95, 1.3f, ink);
        last = e;
    }
    relief_plot_key(p, MARK_RING, ink, "95% sure to be inside");
}

static void draw_estimate(plot *p, const relief_track_log *log, bool any_restarts) {
    colour ink = relief_series_colour(0);
    for (size_t first = 0, end = 1; first < log->count; first = end++) {
        while (end < log->count && log->estimates[end].use != RELIEF_READING_STARTED) end++;
        const relief_estimate *e = &log->estimates[first];
        relief_plot_path(p, &e->x, sizeof *e, end - first, 1.8f, ink);
        relief_plot_mark(p, e->x, e->y, first ? MARK_DIAMOND : MARK_DOT, 11, ink);
    }
    relief_plot_key(p, MARK_LINE, ink, "estimate, from the dot");
    if (any_restarts) relief_plot_key(p, MARK_DIAMOND, ink, "found again");
}

relief_status relief_draw_track(const relief_track_log *log, const char *title, plot *p, relief_error *error) {
    relief_track_totals totals = relief_track_log_sum_up(log);
    bool shows_sensor;
    TRY(relief_plot_begin(p, bounds_of(log, &shows_sensor), title, error));
    draw_readings(p, log, totals.wild);
    if (!isnan(totals.error)) {
        relief_plot_path(p, log->truth[0], sizeof *log->truth, log->count, 3, relief_series_colour(4));
        relief_plot_key(p, MARK_LINE, relief_series_colour(4), "truth");
    }
    draw_estimate(p, log, totals.restarts);
    draw_uncertainty(p, log);
    relief_plot_path(p, &log->readings->sensor_x, sizeof *log->readings, log->count, 1.2f, INK);
    relief_plot_mark(p, log->readings->sensor_x, log->readings->sensor_y, MARK_SQUARE, 10, INK);
    relief_plot_key(p, MARK_SQUARE, INK, shows_sensor ? "sensor" : "sensor, out of view");
    return RELIEF_OK;
}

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
