/* Turns a cost grid into obstacles: the exact border of its blocked cells, as straight segments. */
#ifndef RELIEF_FLEET_OUTLINE_H
#define RELIEF_FLEET_OUTLINE_H

#include <relief/grid.h>

#include "fleet/geometry.h"

/* True if the point is on a lethal or unknown cell, or off the map. */
bool relief_outline_is_blocked_at(const relief_grid *map, vec2 point);

/* Writes the segments of the border between blocked and free cells, and returns how many there are. Pass NULL to count
 * them without writing. */
size_t relief_outline_trace(const relief_grid *map, capsule *segments);

#endif
