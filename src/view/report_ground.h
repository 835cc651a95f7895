/* A cost grid as it changes: small squares, each kept anew whenever one of its cells differs. */
#ifndef RELIEF_VIEW_REPORT_GROUND_H
#define RELIEF_VIEW_REPORT_GROUND_H

#include <relief/map.h>

#include "base/sparse_grid.h"
#include "view/report_timelines.h"

typedef struct ground_record {
    double resolution, origin[2]; /* of the first grid */
    int shift;                    /* a cell here is 2^shift of the grid's along each side */
    sparse_grid places;
    timelines versions; /* a list for each square, numbered like it */
} ground_record;

ground_record relief_ground_record_start(void);
relief_status relief_ground_record_add(ground_record *g, double time, const relief_grid *cost, relief_error *error);

/* Writes its blocks, and returns what the page must know to read them. */
json_t *relief_ground_record_write(const ground_record *g, page *out);

void relief_ground_record_free(ground_record *g);

#endif
