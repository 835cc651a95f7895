/* Reads the input as the tracker's CSV. Whatever is accepted must give a track of finite numbers. */
#include <math.h>
#include <relief/track_log.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    relief_track_log log;
    if (relief_track_log_read(fuzz_file(data, size), RELIEF_ANGLES_RADIANS, &log, NULL) != RELIEF_OK) return 0;
    relief_track_config config = relief_track_default_config();
    config.model = size % 2;
    config.sigma_range = 0.5;
    config.sigma_bearing = 0.01;
    if (relief_track_log_estimate(&config, true, &log, NULL) != RELIEF_OK) abort();
    for (size_t i = 0; i < log.count; i++) {
        const relief_estimate *estimate = &log.estimates[i];
        if (!isfinite(estimate->x + estimate->y + estimate->vx + estimate->vy)) abort();
        if (!isfinite(estimate->covariance[0][0] + estimate->covariance[1][1])) abort();
    }
    relief_track_log_free(&log);
    return 0;
}
