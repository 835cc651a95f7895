/* What became of each frame of a drive, in fixed memory: when the rows run out, neighbours are merged. */
#ifndef RELIEF_VIEW_REPORT_HISTORY_H
#define RELIEF_VIEW_REPORT_HISTORY_H

#include <relief/rig.h>

enum { HISTORY_ROWS = 1024 };

typedef struct history_row {
    double time, x, y, height_error; /* at the last of its frames */
    double milliseconds, slowest;    /* of all its frames, and of one */
    uint64_t frames, returns, dropped[RELIEF_DROP_COUNT];
} history_row;

typedef struct sensor_history {
    int count, halvings; /* a full row holds 2^halvings frames */
    history_row rows[HISTORY_ROWS];
} sensor_history;

/* All zeros is empty. It spans 4 MB, of which only the used rows are touched: take it from calloc. */
typedef struct frame_history {
    sensor_history sensors[RELIEF_MAX_SENSORS];
} frame_history;

void relief_history_add(frame_history *history, const relief_frame *frame, const relief_frame_report *report);

#endif
