/* Lists of rows in order of time, which share a memory budget. When they exceed it, they are downsampled: time is cut
 * into equal intervals, and each list keeps only the rows of its first time and of the last time in each interval. */
#ifndef RELIEF_VIEW_REPORT_TIMELINES_H
#define RELIEF_VIEW_REPORT_TIMELINES_H

#include "view/report_page.h"

typedef struct timelines {
    size_t row_bytes; /* A row begins with its time, as a double. Rows of equal time stay together. */
    size_t budget;    /* bytes */
    size_t bytes;     /* in use */
    double interval;  /* seconds; 0 before the first downsampling */
    buffer lists;     /* of buffer */
} timelines;

relief_status relief_timelines_add(timelines *t, size_t list, const void *row, relief_error *error);

/* Returns the list's last row, or NULL. */
const void *relief_timelines_last(const timelines *t, size_t list);

/* Removes the rows at the end of the list whose time equals `time`. */
void relief_timelines_remove_at(timelines *t, size_t list, double time);

/* Adds a column of the lists' lengths. Then adds a column for each of the rows' first `fields` doubles, in which the
 * lists follow one another. */
void relief_timelines_write(const timelines *t, size_t fields, int decimals, page *out);

void relief_timelines_free(timelines *t);

#endif
