/* Sums up a column's solid voxels for the grader: what stands on the ground, and what hangs over it. */
#ifndef RELIEF_KERNELS_OCCUPANCY_SURFACES_H
#define RELIEF_KERNELS_OCCUPANCY_SURFACES_H

#include "map/kernels/occupancy/voxels.h"

typedef struct column_surfaces {
    float top;     /* Of what stands, or 0. */
    float ceiling; /* The underside of the lowest thing that hangs, or 0. */
} column_surfaces;

/* `ground` is 0 where it is unknown. A thing may then reach all the way down, unless it is high up. */
PORTABLE column_surfaces surfaces_of(const map_data *d, const voxel_column *c, float ground, float floor) {
    column_surfaces found = {0, 0};
    float reach = ground > 0 ? ground + MAX_STANDING_GAP : floor + FLOOR_SEPARATION;
    for (uint32_t left = c->solid; left; left &= left - 1) {
        int k = lowest_bit(left);
        if (voxel_bottom(d, c, k) >= reach) {
            found.ceiling = voxel_bottom(d, c, k);
            break;
        }
        found.top = voxel_top(d, c, k);
        reach = found.top + MAX_STANDING_GAP;
    }
    return found;
}

KERNEL void sum_up_column(const map_data *d, const voxel_column *c, int x, int y) {
    int cell = cell_index(d, x, y);
    float ground = layer_of(d, GROUND)[cell];
    column_surfaces found =
        surfaces_of(d, c, ground > 0 ? ground : layer_of(d, SURFACE)[cell], layer_of(d, FLOOR)[cell]);
    if (found.top == layer_of(d, TOP)[cell] && found.ceiling == layer_of(d, CEILING)[cell]) return;
    layer_of(d, TOP)[cell] = found.top;
    layer_of(d, CEILING)[cell] = found.ceiling;
    mark_changed(d, x, y, CHANGED);
}

#endif
