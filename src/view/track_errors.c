#include "view/track_errors.h"

/* Without any truth, the two true errors are 0 / 0, which is NaN. */
relief_track_totals relief_track_log_sum_up(const relief_track_log *log) {
    relief_track_totals totals = {.seconds = log->readings[log->count - 1].time - log->readings[0].time};
    double rows_with_truth = 0;
    for (size_t i = 0; i < log->count; i++) {
        const relief_estimate *estimate = &log->estimates[i];
        if (estimate->use == RELIEF_READING_WILD) totals.wild++;
        if (estimate->use == RELIEF_READING_STARTED && i > 0) totals.restarts++;
        totals.sigma += pow(expected_error(estimate), 2);
        if (isnan(log->truth[i][0] + log->truth[i][1])) continue;
        relief_placement measured = measured_position(&log->readings[i]);
        totals.error += pow(distance_to(estimate->x, estimate->y, log->truth[i]), 2);
        totals.reading_error += pow(distance_to(measured.x, measured.y, log->truth[i]), 2);
        rows_with_truth++;
    }
    totals.sigma = sqrt(totals.sigma / (double)log->count);
    totals.error = sqrt(totals.error / rows_with_truth);
    totals.reading_error = sqrt(totals.reading_error / rows_with_truth);
    return totals;
}
