#include "sim/frame_timer.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"

relief_status sim_time_frame(relief_map *map, relief_survey *survey, const relief_frame *frame, frame_time *time,
                             relief_error *error) {
    TRY(relief_map_reserve_points(map, frame->cloud.count, error));
    uint64_t start = nanoseconds_now();
    TRY(relief_map_add_frame(map, frame, error));
    if (survey) TRY(relief_survey_drain(survey, error));
    relief_map_layer(map, RELIEF_LAYER_COST);
    *time = (frame_time){.sensor = frame->sensor, .total = 1e-6f * (float)(nanoseconds_now() - start)};

    relief_frame_report report;
    TRY(relief_map_report(map, &report, error));
    for (int i = 0; i < RELIEF_STAGE_COUNT; i++)
        time->stages[i] = report.stages[i].milliseconds;
    return RELIEF_OK;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Uses the nearest-rank method. It sorts the values. */
static float quantile(float *values, size_t count, double fraction) {
    qsort(values, count, sizeof *values, compare_floats);
    return count ? values[(size_t)ceil(fraction * (double)count) - 1] : 0;
}

enum { ALL_STAGES = -1 };

/* Copies one sensor's times for a stage into `values`, and returns their number. */
static size_t gather(const frame_time *times, size_t count, int sensor, int stage, float *values) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (times[i].sensor == sensor) values[found++] = stage == ALL_STAGES ? times[i].total : times[i].stages[stage];
    return found;
}

relief_status sim_summarise_times(const frame_time *times, size_t count, int sensor, sensor_times *result,
                                  relief_error *error) {
    float *values = malloc((count + 1) * sizeof *values);
    if (!values) return OUT_OF_MEMORY(error);
    for (int stage = 0; stage < RELIEF_STAGE_COUNT; stage++) {
        size_t frames = gather(times, count, sensor, stage, values);
        result->stages[stage] = quantile(values, frames, 0.5);
    }
    result->frames = gather(times, count, sensor, ALL_STAGES, values);
    result->median = quantile(values, result->frames, 0.5);
    result->p99 = quantile(values, result->frames, 0.99);
    free(values);
    return RELIEF_OK;
}
