/* Moving a placement in the plane. */
#ifndef RELIEF_BASE_PLACEMENT_H
#define RELIEF_BASE_PLACEMENT_H

#include <math.h>
#include <relief/grid.h>

/* With a footprint's offset, this gives the footprint's centre from the base. */
static inline relief_placement placement_ahead(relief_placement at, double metres) {
    if (metres == 0) return at;
    return (relief_placement){at.x + metres * cos(at.yaw), at.y + metres * sin(at.yaw), at.yaw};
}

#endif
