/* Times frames through a mapper, for `relief bench` and the programs in bench/. */
#ifndef RELIEF_SIM_FRAME_TIMER_H
#define RELIEF_SIM_FRAME_TIMER_H

#include <relief/rig.h>
#include <relief/survey.h>

typedef struct frame_time {
    int sensor;
    float total;                      /* milliseconds */
    float stages[RELIEF_STAGE_COUNT]; /* milliseconds */
} frame_time;

/* The clock runs from the raw frame until every layer is up to date and the cost can be read on the host.
 * `survey` is the map's, and is drained within that time. It may be NULL. */
relief_status sim_time_frame(relief_map *map, relief_survey *survey, const relief_frame *frame, frame_time *time,
                             relief_error *error);

typedef struct sensor_times {
    size_t frames;
    float median; /* milliseconds */
    float p99;
    float stages[RELIEF_STAGE_COUNT]; /* the median of each stage */
} sensor_times;

relief_status sim_summarise_times(const frame_time *times, size_t count, int sensor, sensor_times *result,
                                  relief_error *error);

#endif
