#include "view/track_errors.h"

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
