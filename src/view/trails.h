/* The positions of a fleet's robots over a run, for its picture. */
#ifndef RELIEF_VIEW_TRAILS_H
#define RELIEF_VIEW_TRAILS_H

#include "base/buffer.h"

typedef struct trail_point {
    double at[2];
    bool waited; /* at some time since the previous point */
} trail_point;

/* A row holds one point for each robot. A long run is downsampled, so that its memory is bounded. */
typedef struct trails {
    buffer points;
    size_t robots;
    size_t rows;
    uint64_t steps_per_row;
} trails;

/* Gives the row in which to store a step. Steps must come in order from 0. Several steps may share a row. */
relief_status relief_fleet_trails_row(trails *t, uint64_t step, trail_point **row, relief_error *error);

#endif
