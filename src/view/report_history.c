#include "view/report_history.h"

#include <math.h>

static history_row merged(const history_row *earlier, history_row later) {
    later.milliseconds += earlier->milliseconds;
    later.slowest = fmax(later.slowest, earlier->slowest);
    later.frames += earlier->frames;
    later.returns += earlier->returns;
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++)
        later.dropped[cause] += earlier->dropped[cause];
    return later;
}

void relief_history_add(frame_history *history, const relief_frame *frame, const relief_frame_report *report) {
    relief_pose base = relief_frame_base_pose(frame);
    history_row row = {.time = frame->pose.time,
                       .x = base.position[0],
                       .y = base.position[1],
                       .height_error = report->height_error,
                       .frames = 1,
                       .returns = report->returns};
    for (int stage = 0; stage < RELIEF_STAGE_COUNT; stage++)
        row.milliseconds += report->stages[stage].milliseconds;
    row.slowest = row.milliseconds;
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++)
        row.dropped[cause] = report->dropped[cause];

    sensor_history *sensor = &history->sensors[frame->sensor];
    history_row *rows = sensor->rows;
    bool last_row_has_room = sensor->count > 0 && rows[sensor->count - 1].frames >> sensor->halvings == 0;
    if (last_row_has_room) {
        rows[sensor->count - 1] = merged(&rows[sensor->count - 1], row);
        return;
    }
    if (sensor->count == HISTORY_ROWS) {
        sensor->count /= 2;
        sensor->halvings++;
        for (int i = 0; i < sensor->count; i++)
            rows[i] = merged(&rows[2 * i], rows[2 * i + 1]);
    }
    rows[sensor->count++] = row;
}
