#include "jobs/mapping/latest_returns.h"

#include <math.h>

#define TRACE_PERIOD 1.0      /* seconds between a sensor's traced frames, unless more are wanted */
#define TRACED_LAST_FRAMES 16 /* enough for the last of every sensor, whose returns the report shows */

relief_status relief_latest_returns_ask(latest_returns *latest, relief_map *map, const relief_frame *frame,
                                        relief_error *error) {
    latest->is_tracing = false;
    if (frame->sensor < 0 || frame->sensor >= RELIEF_MAX_SENSORS) return RELIEF_OK; /* The mapper refuses it. */
    const traced_frame *last = &latest->frames[frame->sensor];
    bool is_due = last->number == 0 || fabs(frame->pose.time - last->time) >= TRACE_PERIOD;
    bool is_near_end = latest->frames_to_come > 0 && latest->frames_to_come <= TRACED_LAST_FRAMES;
    if (latest->frames_to_come > 0) latest->frames_to_come--;
    latest->is_tracing = is_due || is_near_end || latest->is_wanted[frame->sensor];
    return latest->is_tracing ? relief_map_trace_next_frame(map, TRACED_RETURNS, error) : RELIEF_OK;
}

relief_status relief_latest_returns_keep(latest_returns *latest, relief_map *map, const relief_frame *frame,
                                         double height_error, relief_error *error) {
    if (!latest->is_tracing) return RELIEF_OK;
    traced_frame *kept = &latest->frames[frame->sensor];
    size_t count;
    TRY(relief_buffer_resize(&kept->returns, TRACED_RETURNS * sizeof(relief_return), error));
    relief_status status = relief_map_returns(map, kept->returns.data, &count, error);
    kept->returns.size = count * sizeof(relief_return);
    kept->number++;
    kept->time = frame->pose.time;
    relief_pose base = relief_frame_base_pose(frame);
    memcpy(kept->base, base.position, sizeof kept->base);
    kept->base[2] -= height_error;
    latest->is_wanted[frame->sensor] = false;
    return status;
}

void relief_latest_returns_free(latest_returns *latest) {
    for (int i = 0; i < RELIEF_MAX_SENSORS; i++)
        relief_buffer_free(&latest->frames[i].returns);
}
