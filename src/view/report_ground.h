/* The history of a cost grid, for a playback. The grid is cut into small tiles, and a new version of a tile is stored
 * whenever one of its cells changes. */
#ifndef RELIEF_VIEW_REPORT_GROUND_H
#define RELIEF_VIEW_REPORT_GROUND_H

#include <relief/map.h>

#include "base/sparse_grid.h"
#include "view/report_timelines.h"

typedef struct ground_record {
    double resolution; /* of the first grid */
    double origin[2];
    int shift;          /* A stored cell covers 2^shift of the grid's cells along each side. */
    sparse_grid tiles;  /* the tiles that have been seen */
    timelines versions; /* a list for each tile, with the tile's index */
} ground_record;

ground_record relief_ground_record_start(void);
relief_status relief_ground_record_add(ground_record *record, double time, const relief_grid *cost,
                                       relief_error *error);

/* Writes the blocks, and returns the metadata that the page needs to read them. */
json_t *relief_ground_record_write(const ground_record *record, page *out);

void relief_ground_record_free(ground_record *record);

#endif
