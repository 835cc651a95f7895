/* Tells a narrow tread from the side of a wall. */
#ifndef RELIEF_FOOTHOLDS_WALL_SIDES_H
#define RELIEF_FOOTHOLDS_WALL_SIDES_H

#include "footholds/cells.h"

/* Judges the region whose cells are the first `count` of the queue. */
bool relief_may_be_wall_side(const foothold_cells *cells, int count, double tolerance);

#endif
