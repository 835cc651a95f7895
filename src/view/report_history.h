/* Statistics of a drive's frames, for the report's plots. The memory is fixed: when all rows are full, neighbouring
 * rows are merged. */
#ifndef RELIEF_VIEW_REPORT_HISTORY_H
#define RELIEF_VIEW_REPORT_HISTORY_H

#include <relief/rig.h>

enum { HISTORY_ROWS = 1024 }; /* more than a plot has pixels across */

typedef struct history_row {
    /* These four are from the row's last frame. */
    double time;
    double x;
    double y;
    double height_error;

    double milliseconds; /* the sum over the row's frames */
    double slowest;      /* the milliseconds of the slowest frame */
    uint64_t frames;
    uint64_t returns;
    uint64_t dropped[RELIEF_DROP_COUNT];
} history_row;

typedef struct sensor_history {
    int count;
    int halvings; /* A full row holds 2^halvings frames. */
    history_row rows[HISTORY_ROWS];
} sensor_history;

/* All zeros means empty. Allocate it with calloc: it spans 4 MB, but only the rows in use are ever touched. */
typedef struct frame_history {
    sensor_history sensors[RELIEF_MAX_SENSORS];
} frame_history;

void relief_history_add(frame_history *history, const relief_frame *frame, const relief_frame_report *report);

#endif
