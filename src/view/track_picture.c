#include "view/track_picture.h"

#include <stdio.h>

#include "view/track_errors.h"

#define SIGMAS_FOR_95_PERCENT 2.448 /* The ellipse at this distance holds 95% of a 2D Gaussian. */
#define MAX_VIEW_GROWTH 3           /* Showing the sensor may shrink the track by at most this factor. */
enum {
    MIN_ELLIPSE_SPACING = 44, /* pixels; closer ellipses would hide the track */
    MAX_ELLIPSES = 400,       /* A long track that crosses itself would else be covered by them. */
    MAX_READINGS = 50000      /* More dots only fill the same pixels again. */
};

/* Indices for relief_series_colour. The targets take the other indices, in turn. */
enum { UNCERTAINTY_SERIES = 2, OUTLIER_SERIES = 3, TRUTH_SERIES = 4 };

static double diagonal(const plot_bounds *bounds) { return distance_to(bounds->high[0], bounds->high[1], bounds->low); }

/* Outliers do not widen the view. Neither does a sensor that is far away. */
static plot_bounds bounds_of(const relief_track_log *log, bool *shows_sensor) {
    plot_bounds track = {0};
    for (size_t i = 0; i < log->count; i++) {
        const relief_estimate *estimate = &log->estimates[i];
        relief_bounds_add(&track, log->truth[i][0], log->truth[i][1], 0);
        if (estimate->use == RELIEF_READING_WILD) continue;
        relief_placement measured = measured_position(&log->readings[i]);
        relief_bounds_add(&track, estimate->x, estimate->y, expected_error(estimate));
        relief_bounds_add(&track, measured.x, measured.y, 0);
    }
    plot_bounds with_sensor = track;
    for (size_t i = 0; i < log->count; i++)
        relief_bounds_add(&with_sensor, log->readings[i].sensor_x, log->readings[i].sensor_y, 0);
    *shows_sensor = diagonal(&with_sensor) <= MAX_VIEW_GROWTH * diagonal(&track);
    return *shows_sensor ? with_sensor : track;
}

static void draw_readings(plot *p, const relief_track_log *log, bool has_outliers) {
    colour outlier = relief_series_colour(OUTLIER_SERIES);
    size_t stride = log->count / MAX_READINGS + 1;
    for (size_t i = 0; i < log->count; i += stride) {
        relief_placement measured = measured_position(&log->readings[i]);
        if (log->estimates[i].use == RELIEF_READING_WILD)
            relief_plot_mark(p, measured.x, measured.y, MARK_CROSS, 10, outlier);
        else
            relief_plot_mark(p, measured.x, measured.y, MARK_DOT, 3, FAINT_INK);
    }
    relief_plot_key(p, MARK_DOT, FAINT_INK, "reading");
    if (has_outliers) relief_plot_key(p, MARK_CROSS, outlier, "wild reading, not used");
}

/* The first and the last estimate always get an ellipse. */
static void draw_uncertainty(plot *p, const relief_track_log *log) {
    colour ink = relief_series_colour(UNCERTAINTY_SERIES);
    size_t previous = 0;
    for (size_t i = 0; i < log->count; i++) {
        const relief_estimate *estimate = &log->estimates[i];
        const relief_estimate *drawn = &log->estimates[previous];
        double spacing = hypot(estimate->x - drawn->x, estimate->y - drawn->y) * p->scale;
        bool is_crowded = spacing < MIN_ELLIPSE_SPACING || i - previous < log->count / MAX_ELLIPSES;
        if (is_crowded && i > 0 && i + 1 < log->count) continue;
        const double covariance[] = {estimate->covariance[0][0], estimate->covariance[0][1],
                                     estimate->covariance[1][1]};
        relief_plot_ellipse(p, estimate->x, estimate->y, covariance, SIGMAS_FOR_95_PERCENT, 1.3f, ink);
        previous = i;
    }
}

/* The line breaks wherever the filter started again. */
static void draw_estimate(plot *p, const relief_track_log *log, colour ink) {
    size_t first = 0;
    while (first < log->count) {
        size_t end = first + 1;
        while (end < log->count && log->estimates[end].use != RELIEF_READING_STARTED)
            end++;
        const relief_estimate *start = &log->estimates[first];
        relief_plot_path(p, &start->x, sizeof *start, end - first, 1.8f, ink);
        relief_plot_mark(p, start->x, start->y, first == 0 ? MARK_DOT : MARK_DIAMOND, 11, ink);
        first = end;
    }
}

static colour target_colour(size_t target) {
    const size_t reserved = TRUTH_SERIES - UNCERTAINTY_SERIES + 1;
    return relief_series_colour(target < UNCERTAINTY_SERIES ? target : target + reserved);
}

static void draw_track(plot *p, const relief_track_log *track, colour ink) {
    relief_plot_path(p, track->truth[0], sizeof *track->truth, track->count, 3, relief_series_colour(TRUTH_SERIES));
    draw_estimate(p, track, ink);
    draw_uncertainty(p, track);
}

/* The targets come last, because a legend that is too long loses its last rows. */
static void draw_legend(plot *p, const relief_track_log *log, relief_track_totals totals, bool shows_sensor) {
    colour ink = log->target_count > 1 ? INK : target_colour(0);
    if (!isnan(totals.error)) relief_plot_key(p, MARK_LINE, relief_series_colour(TRUTH_SERIES), "truth");
    relief_plot_key(p, MARK_LINE, ink, "estimate, from the dot");
    if (totals.restarts) relief_plot_key(p, MARK_DIAMOND, ink, "found again");
    relief_plot_key(p, MARK_RING, relief_series_colour(UNCERTAINTY_SERIES), "95% sure to be inside");
    relief_plot_key(p, MARK_SQUARE, INK, shows_sensor ? "sensor" : "sensor, out of view");
    for (size_t i = 0; i < log->target_count; i++) {
        char label[RELIEF_TRACK_ID_BYTES + sizeof "id "];
        snprintf(label, sizeof label, "id %s", log->targets[i].id);
        relief_plot_key(p, MARK_LINE, target_colour(i), label);
    }
}

relief_status relief_draw_track(const relief_track_log *log, const char *title, plot *p, relief_error *error) {
    relief_track_totals totals = relief_track_log_sum_up(log);
    bool shows_sensor;
    TRY(relief_plot_begin(p, bounds_of(log, &shows_sensor), title, error));
    draw_readings(p, log, totals.wild > 0);
    for (size_t i = 0; i < relief_track_log_tracks(log); i++) {
        relief_track_log track = relief_track_log_track(log, i);
        draw_track(p, &track, target_colour(i));
    }
    relief_track_log longest = relief_track_log_track(log, longest_track(log));
    relief_plot_path(p, &longest.readings->sensor_x, sizeof *longest.readings, longest.count, 1.2f, INK);
    relief_plot_mark(p, longest.readings->sensor_x, longest.readings->sensor_y, MARK_SQUARE, 10, INK);
    draw_legend(p, log, totals, shows_sensor);
    return RELIEF_OK;
}
