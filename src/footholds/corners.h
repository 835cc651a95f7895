/* The corners of an outline along the cells' sides, and the cutting of its teeth. */
#ifndef RELIEF_FOOTHOLDS_CORNERS_H
#define RELIEF_FOOTHOLDS_CORNERS_H

#include "footholds/cells.h"
#include "footholds/thresholds.h"

/* The region lies to the left of the way from one corner to the next. */
typedef struct ring_corner {
    int32_t x, y;   /* in subcells */
    float depth;    /* subcells by which cuts have moved the edge that ends here */
    bool is_reflex; /* as it was traced: the outline turned right here */
} ring_corner;

/* Edges that face +x or +y are moved `shrink` subcells inwards, which is more than 0 and less than a cell. */
typedef struct outline_shape {
    const foothold_cells *cells;
    int32_t label;
    int shrink;
} outline_shape;

/* The corner at the lowest corner of cell (x, y), where the two edges that meet face as the flags say. */
static inline ring_corner corner_at(const outline_shape *shape, int x, int y, bool faces_east, bool faces_north) {
    return (ring_corner){.x = x * SUBCELLS - faces_east * shape->shrink,
                         .y = y * SUBCELLS - faces_north * shape->shrink};
}

/* Drops corners, and returns how many are left. The polygon only ever shrinks, and its rings never come to touch. */
int relief_cut_teeth(const outline_shape *shape, ring_corner *corners, int count);

#endif
