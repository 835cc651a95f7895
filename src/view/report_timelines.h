/* Numbered lists of rows in order of time, within a shared budget of memory. Past the budget, time is cut into equal
 * intervals, and a list keeps only its first moment and the last moment of each interval. */
#ifndef RELIEF_VIEW_REPORT_TIMELINES_H
#define RELIEF_VIEW_REPORT_TIMELINES_H

#include "view/report_page.h"

typedef struct timelines {
    size_t row_bytes; /* a row begins with its time, a double; rows of one time are one moment */
    size_t budget, bytes;
    double interval; /* seconds; 0 until rows have been left out */
    buffer lists;    /* of buffer */
} timelines;

relief_status relief_timelines_add(timelines *t, size_t list, const void *row, relief_error *error);

/* The list's newest row, or NULL. */
const void *relief_timelines_last(const timelines *t, size_t list);

/* Takes back the list's newest moment, if it is at `time`. */
void relief_timelines_forget(timelines *t, size_t list, double time);

/* Adds a column of the lists' lengths, then one for each of the rows' first `fields` doubles, list after list. */
void relief_timelines_write(const timelines *t, size_t fields, int decimals, page *out);

void relief_timelines_free(timelines *t);

#endif
