/* Decides which of a new cell's returns is its ground, and notices where that was decided wrongly. */
#ifndef RELIEF_KERNELS_GROUND_SELECT_H
#define RELIEF_KERNELS_GROUND_SELECT_H

#include "map/kernels/occupancy/voxels.h"

/* How far `height` lies from what the nearest known cells lead one to expect here; infinite if there are none. */
KERNEL float break_with_neighbours(const map_data *d, int x, int y, float height) {
    int cell = cell_index(d, x, y);
    float least = INFINITY, rise_x = layer_of(d, TREAD_X)[cell] * d->model.resolution,
          rise_y = layer_of(d, TREAD_Y)[cell] * d->model.resolution;
    for (int reach = 1; reach <= 2 && least == INFINITY; reach++) {
        UNROLLED for (int k = 0; k < 9; k++) {
            int dx = (k % 3 - 1) * reach, dy = (k / 3 - 1) * reach;
            float surface = layer_of(d, SURFACE)[cell + cell_index(d, dx, dy)];
            least = min_float(blend(surface > 0, fabsf(height - surface + rise_over(dx, dy, rise_x, rise_y)), INFINITY),
                              least);
        }
    }
    return least;
}

/* The lowest return is ground if it continues known ground and is seen from above, or lies where the guide expects it.
 * Far under the guide, it is a reflection, and the next one up is tried. Gives 0 for none. */
KERNEL float find_ground(const map_data *d, int x, int y, const tile_update *update, float lift) {
    int cell = cell_index(d, x, y);
    tangent_plane tangent = tangent_plane_at(d, cell, lift);
    float deepest = update->prior - update->tolerance - 2 * d->model.limits.step, lowest = INFINITY,
          plausible = INFINITY;
    for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s)) {
        float height = height_over(tangent, s);
        lowest = min_float(height, lowest), plausible = min_float(height >= deepest ? height : INFINITY, plausible);
    }
    float gap = break_with_neighbours(d, x, y, lowest);
    float tangent_at_eye = lowest - layer_of(d, TREAD_X)[cell] * from_sensor(d, 0, cell_centre(x)) -
                           layer_of(d, TREAD_Y)[cell] * from_sensor(d, 1, cell_centre(y));
    if (gap < 0.3f * d->model.limits.step && tangent_at_eye < sensor_height(d)) return lowest;
    if (plausible > update->prior + update->tolerance) return 0;
    if (plausible != lowest) gap = break_with_neighbours(d, x, y, plausible);

    float bound = layer_of(d, BOUND)[cell];
    bool floats =
        gap == INFINITY && bound > 0 && plausible > bound + 2 * d->model.limits.step; /* rays passed under it */
    if (floats) return 0;
    bool surprising =
        gap == INFINITY ? plausible < update->prior - update->tolerance : gap > 0.5f * d->model.limits.step;
    float reach = 0.4f * d->model.limits.step;
    return !surprising || is_supported(d, x, y, plausible - reach, plausible + reach) ? plausible : 0;
}

/* What was taken for ground is a roof, if the robot would fit under it on a surface nearer to its own level. */
KERNEL bool is_roof(const map_data *d, int x, int y, float ground, float lowest) {
    return ground - lowest > d->model.limits.height && ground + lowest > 2 * d->scratch.placement->base_height &&
           lowest < sensor_height(d) && is_supported(d, x, y, lowest - SUPPORT_REACH, lowest + SUPPORT_REACH);
}

/* A cell that lies under all around it but one, and now shows returns only higher up, came from a reflection. */
KERNEL bool is_lone_pit(const map_data *d, int cell, float ground, float seen) {
    if (ground == 0 || seen < ground + obstacle_height(d)) return false;
    float lowest = INFINITY, rim = INFINITY;
    int known = 0;
    for (int k = 0; k < 9; k++) {
        float surface = layer_of(d, SURFACE)[cell + cell_index(d, k % 3 - 1, k / 3 - 1)];
        if (k != 4 && surface > 0)
            rim = min_float(max_float(surface, lowest), rim), lowest = min_float(surface, lowest), known++;
    }
    return known >= 4 && ground < rim - 0.5f * obstacle_height(d) && seen < rim + obstacle_height(d);
}

#endif
