#include "sim/frame_timer.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"

relief_status sim_time_frame(relief_map *map, const relief_frame *frame, frame_time *time, relief_error *error) {
    TRY(relief_map_reserve_points(map, frame->cloud.count, error));
    uint64_t began = nanoseconds_now();
    TRY(relief_map_add_frame(map, frame, error));
    relief_map_layer(map, RELIEF_LAYER_COST);
    *time = (frame_time){.sensor = frame->sensor, .total = 1e-6f * (float)(nanoseconds_now() - began)};

    relief_frame_report report;
    TRY(relief_map_report(map, &report, error));
    for (int i = 0; i < RELIEF_STAGE_COUNT; i++)
        time->stages[i] = report.stages[i].milliseconds;
    return RELIEF_OK;
}

static int ascending(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* By nearest rank. */
static float quantile(float *values, size_t count, double share) {
    qsort(values, count, sizeof *values, ascending);
    return count ? values[(size_t)ceil(share * (double)count) - 1] : 0;
}

relief_status sim_summarise_times(const frame_time *times, size_t count, int sensor, sensor_times *result,
                                  relief_error *error) {
    float *values = malloc((count + 1) * sizeof *values);
    if (!values) return OUT_OF_MEMORY(error);
    for (int stage = 0; stage <= RELIEF_STAGE_COUNT; stage++) {
        bool is_total = stage == RELIEF_STAGE_COUNT;
        result->frames = 0;
        for (size_t i = 0; i < count; i++)
            if (times[i].sensor == sensor)
                values[result->frames++] = is_total ? times[i].total : times[i].stages[stage];
        *(is_total ? &result->median : &result->stages[stage]) = quantile(values, result->frames, 0.5);
    }
    result->p99 = quantile(values, result->frames, 0.99);
    free(values);
    return RELIEF_OK;
}
