/* What a fleet's picture needs of its run. */
#ifndef RELIEF_VIEW_TRAILS_H
#define RELIEF_VIEW_TRAILS_H

#include "base/buffer.h"

typedef struct trail_point {
    double at[2];
    bool waited; /* since the point before */
} trail_point;

/* Where every robot has been, in rows of one point each. A long run is thinned to fit in bounded memory. */
typedef struct trails {
    buffer points;
    size_t robots, rows;
    uint64_t steps_a_row;
} trails;

/* The row to write the robots of step `step` into. Steps come in order from 0, and several may share a row. */
relief_status relief_fleet_trails_row(trails *t, uint64_t step, trail_point **row, relief_error *error);

#endif
