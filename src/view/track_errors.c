/* Splits a log into its tracks, and sums up their errors. */
#include "view/track_errors.h"

size_t relief_track_log_tracks(const relief_track_log *log) { return log->target_count ? log->target_count : 1; }

relief_track_log relief_track_log_track(const relief_track_log *log, size_t track) {
    if (track >= relief_track_log_tracks(log)) return (relief_track_log){0};
    size_t first = log->target_count ? log->targets[track].first : 0;
    return (relief_track_log){.count = log->target_count ? log->targets[track].count : log->count,
                              .readings = log->readings + first,
                              .estimates = log->estimates + first,
                              .truth = log->truth + first};
}

/* Without any truth, the two true errors are 0 / 0, which is NaN. */
relief_track_totals relief_track_log_sum_up(const relief_track_log *log) {
    relief_track_totals totals = {0};
    double first_time = INFINITY;
    double last_time = -INFINITY;
    double rows_with_truth = 0;
    for (size_t i = 0; i < log->count; i++) {
        const relief_estimate *estimate = &log->estimates[i];
        if (estimate->use == RELIEF_READING_WILD) totals.wild++;
        if (estimate->use == RELIEF_READING_STARTED) totals.restarts++;
        first_time = fmin(first_time, log->readings[i].time);
        last_time = fmax(last_time, log->readings[i].time);
        totals.sigma += pow(expected_error(estimate), 2);
        if (isnan(log->truth[i][0] + log->truth[i][1])) continue;
        relief_placement measured = measured_position(&log->readings[i]);
        totals.error += pow(distance_to(estimate->x, estimate->y, log->truth[i]), 2);
        totals.reading_error += pow(distance_to(measured.x, measured.y, log->truth[i]), 2);
        rows_with_truth++;
    }
    /* The first start of each track is not a restart. */
    for (size_t i = 0; i < relief_track_log_tracks(log); i++)
        if (relief_track_log_track(log, i).estimates->use == RELIEF_READING_STARTED) totals.restarts--;
    totals.seconds = last_time - first_time;
    totals.sigma = sqrt(totals.sigma / (double)log->count);
    totals.error = sqrt(totals.error / rows_with_truth);
    totals.reading_error = sqrt(totals.reading_error / rows_with_truth);
    return totals;
}
