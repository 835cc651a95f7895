/* Proves, without a search, that a closed barrier of obstacles separates two points. */
#ifndef RELIEF_FLEET_BARRIER_H
#define RELIEF_FLEET_BARRIER_H

#include "fleet/obstacles.h"

/* Sets `is_separated` if a disc cannot get from one end of `line` to the other by any route. True is certain, but false
 * is not: a barrier of discs that are much larger than the robot is missed. It fails only for lack of memory. */
relief_status relief_barrier_separates(const obstacle_grid *grid, segment line, double radius, bool *is_separated);

#endif
