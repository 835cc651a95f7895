#include "view/track_picture.h"

#include "base/portable.h"
#include "view/track_errors.h"

#define SIGMAS_OF_95 2.448 /* the ellipse that holds 95% of a Gaussian in the plane */
enum { ELLIPSE_GAP = 44 /* pixels */, MOST_ELLIPSES = 400, MOST_MARKS = 50000 };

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
        if (log->estimates[i].use == RELIEF_READING_WILD)
            relief_plot_mark(p, seen.x, seen.y, MARK_CROSS, 10, wild);
        else
            relief_plot_mark(p, seen.x, seen.y, MARK_DOT, 3, FAINT_INK);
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
        while (end < log->count && log->estimates[end].use != RELIEF_READING_STARTED)
            end++;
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
