/* Chooses which of a cell's surfaces is its ground: the one that joins up with the ground around it. */
#ifndef RELIEF_KERNELS_GROUND_SELECT_H
#define RELIEF_KERNELS_GROUND_SELECT_H

#include "map/kernels/ground/kalman.h"
#include "map/kernels/occupancy/voxels.h"

/* How far `height` lies above what the nearest known cells lead one to expect here, by the one that it fits best.
 * Infinite if there are none. */
KERNEL float break_with_neighbours(const map_data *d, int x, int y, float height) {
    int cell = cell_index(d, x, y);
    float rise_x = layer_of(d, TREAD_X)[cell] * d->model.resolution;
    float rise_y = layer_of(d, TREAD_Y)[cell] * d->model.resolution;
    float least = INFINITY;
    for (int reach = 1; reach <= 2 && least == INFINITY; reach++) {
        UNROLLED for (int k = 0; k < 9; k++) {
            int dx = (k % 3 - 1) * reach;
            int dy = (k / 3 - 1) * reach;
            float surface = layer_of(d, SURFACE)[cell + cell_index(d, dx, dy)];
            float difference = height - surface + rise_over(dx, dy, rise_x, rise_y);
            least = blend((surface > 0) & (fabsf(difference) < fabsf(least)), difference, least);
        }
    }
    return least;
}

/* Whether the sensor lies above the ground's tangent plane through a height in the cell. */
KERNEL bool is_seen_from_above(const map_data *d, int x, int y, float height) {
    int cell = cell_index(d, x, y);
    float rise = layer_of(d, TREAD_X)[cell] * from_sensor(d, 0, cell_centre(x)) +
                 layer_of(d, TREAD_Y)[cell] * from_sensor(d, 1, cell_centre(y));
    return height - max_float(rise, 0) < sensor_height(d);
}

/* Whether something rises straight up from a height in the cell, so that a return there may be from its side. */
KERNEL bool is_foot_of_thing(const map_data *d, int cell, tangent_plane tangent, float height) {
    float lowest = height + MIN_OBSTACLE_HEIGHT + MAX_GROUND_GRADIENT * d->model.resolution;
    bool found = false;
    for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s))
        found |= (height_over(tangent, s) > lowest) & (height_over(tangent, s) < height + MAX_STANDING_GAP);
    return found;
}

/* For a cell without ground, the return that is its ground, or 0. That is the lowest, if it continues known ground or
 * lies where the prior expects it. Far under the prior it is a reflection, and the next one up is tried. */
KERNEL float find_ground(const map_data *d, int x, int y, const tile_update *update, float lift) {
    int cell = cell_index(d, x, y);
    tangent_plane tangent = tangent_plane_at(d, cell, lift);
    float deepest = update->prior - update->tolerance - MAX_HOLLOW_DEPTH;
    float lowest = INFINITY;
    float height = INFINITY;
    for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s)) {
        float own = height_over(tangent, s);
        lowest = min_float(own, lowest);
        height = min_float(own >= deepest ? own : INFINITY, height);
    }
    float step = break_with_neighbours(d, x, y, lowest);
    bool is_foot = is_foot_of_thing(d, cell, tangent, height) || layer_of(d, TOP)[cell] > height + MAX_GROUND_GATE;
    bool continues = fabsf(step) < MAX_GROUND_SPREAD && is_seen_from_above(d, x, y, lowest);
    if (continues && !is_foot) return lowest;
    if (is_foot || update->tolerance == 0 || height > update->prior + update->tolerance) return 0;
    if (height != lowest) step = break_with_neighbours(d, x, y, height);

    bool is_expected = fabsf(step) <= MAX_GROUND_GATE;
    if (step == INFINITY) {
        float bound = layer_of(d, BOUND)[cell];
        if (bound > 0 && height > bound + MIN_OBSTACLE_HEIGHT) return 0; /* Rays have passed under it. */
        is_expected = height >= update->prior - update->tolerance;
    } else if (step > MAX_GROUND_STEP) {
        return 0;
    }
    return is_expected || is_supported(d, x, y, height, MAX_GROUND_GATE) ? height : 0;
}

/* A cell that lies under all around it but one came from a reflection, if it now shows the height of those. */
KERNEL bool is_lone_pit(const map_data *d, int cell, float ground, float seen) {
    float lowest = INFINITY;
    float rim = INFINITY;
    int known = 0;
    for (int k = 0; k < 9; k++) {
        float surface = layer_of(d, SURFACE)[cell + cell_index(d, k % 3 - 1, k / 3 - 1)];
        if (k == 4 || surface == 0) continue;
        rim = min_float(max_float(surface, lowest), rim);
        lowest = min_float(surface, lowest);
        known++;
    }
    return known >= MIN_GROUND_CELLS && ground < rim - MAX_GROUND_GATE && seen < rim + MIN_OBSTACLE_HEIGHT;
}

/* Whether the cell's lowest return joins up with the robot's ground, while what was taken for its ground does not. */
KERNEL bool is_better_ground(const map_data *d, int x, int y, const tile_update *update, float ground, float seen) {
    if (fabsf(seen - ground) < MIN_OBSTACLE_HEIGHT) return false;
    if (seen > ground && is_lone_pit(d, cell_index(d, x, y), ground, seen)) return true;
    bool joins = fabsf(seen - update->prior) < update->tolerance;
    bool is_apart = fabsf(ground - update->prior) > FLOOR_SEPARATION;
    return joins && is_apart && is_seen_from_above(d, x, y, seen) && is_supported(d, x, y, seen, MAX_GROUND_GATE);
}

/* A surface that is no longer the ground is still there, until rays pass through it. */
KERNEL void demote_ground(const map_data *d, int x, int y, float ground, float seen) {
    forget_ground(d, cell_index(d, x, y));
    if (ground < seen || ground > seen + COLUMN_VOXELS * d->model.voxel_height) return;
    voxel_column *c = column_at(d, x, y);
    fill_column(d, c, seen, ground - MAX_GROUND_GATE, ground);
    shared_set_bits(d, &tile_at(d, tile_of(x), tile_of(y))->columns, bit_in_tile(x, y));
}

#endif
