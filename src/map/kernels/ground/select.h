/* Chooses which of a cell's surfaces is its ground: the one that joins up with the ground around it. */
#ifndef RELIEF_KERNELS_GROUND_SELECT_H
#define RELIEF_KERNELS_GROUND_SELECT_H

#include "map/kernels/ground/kalman.h"
#include "map/kernels/occupancy/voxels.h"

/* How far `height` lies above what the eight cells at some reach lead one to expect here, by the one that it fits
 * best. Infinite if none is known. */
KERNEL float step_from_ring(const map_data *d, int cell, float height, int reach) {
    float rise_x = layer_of(d, TREAD_X)[cell] * d->model.resolution;
    float rise_y = layer_of(d, TREAD_Y)[cell] * d->model.resolution;
    /* With its sign moved to the lowest bit, a step sorts by its size, and the least is found without a branch. */
    uint32_t least = float_bits(INFINITY) << 1;
    UNROLLED for (int k = 0; k < 9; k++) {
        if (k == 4) continue;
        int dx = (k % 3 - 1) * reach;
        int dy = (k / 3 - 1) * reach;
        float surface = layer_of(d, SURFACE)[cell + cell_index(d, dx, dy)];
        uint32_t step = float_bits(height - surface + rise_over(dx, dy, rise_x, rise_y));
        least = min_uint32(blend_bits(surface > 0, step << 1 | step >> 31, UINT32_MAX), least);
    }
    return float_from_bits(least >> 1 | least << 31);
}

/* The same for the nearest known cells. */
KERNEL float step_from_neighbours(const map_data *d, int cell, float height) {
    float step = step_from_ring(d, cell, height, 1);
    return step < INFINITY ? step : step_from_ring(d, cell, height, 2);
}

/* Whether the sensor could see a height in the cell only through known ground. A return from there is a reflection. */
KERNEL bool is_hidden(const map_data *d, int x, int y, float height) {
    float to_x = d->scratch.placement->origin[0] - cell_centre(x);
    float to_y = d->scratch.placement->origin[1] - cell_centre(y);
    float cells = max_float(fabsf(to_x), fabsf(to_y));
    /* The steps grow, since the ground that hides a place usually lies close before it. */
    for (int step = 2; (float)step < cells; step += step / 2) {
        float share = (float)step / cells;
        int column = clamp_int((int)(cell_centre(x) + share * to_x), 0, d->model.side - 1);
        int row = clamp_int((int)(cell_centre(y) + share * to_y), 0, d->model.side - 1);
        float ray = height + share * (sensor_height(d) - height);
        if (layer_of(d, SURFACE)[cell_index(d, column, row)] > ray + MAX_GROUND_GATE) return true;
    }
    return false;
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
    for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s))
        if ((height_over(tangent, s) > lowest) & (height_over(tangent, s) < height + MAX_STANDING_GAP)) return true;
    return false;
}

/* A return under this is a reflection. */
KERNEL float deepest_ground(const tile_update *update) { return update->prior - update->tolerance - MAX_HOLLOW_DEPTH; }

/* Spares find_ground the cells that surely hold only a known wall or a roof. `seen` is the cell's measured height. */
KERNEL bool may_show_ground(const map_data *d, int x, int y, const tile_update *update, float seen) {
    float slack = 2 * MAX_GROUND_SPREAD; /* The lowest return lies well within this of it. */
    bool is_wall = seen - slack >= deepest_ground(update) &&
                   layer_of(d, TOP)[cell_index(d, x, y)] > seen + slack + MAX_GROUND_GATE;
    bool is_roof = seen - slack > update->prior + update->tolerance && !is_seen_from_above(d, x, y, seen - slack);
    return !is_wall && !is_roof;
}

/* For a cell without ground, the return that is its ground, or 0. That is the lowest, if it continues known ground or
 * lies where the prior expects it. Far under the prior it is a reflection, and the next one up is tried. */
KERNEL float find_ground(const map_data *d, int x, int y, const tile_update *update, float lift) {
    int cell = cell_index(d, x, y);
    tangent_plane tangent = tangent_plane_at(d, cell, lift);
    float deepest = deepest_ground(update);
    float lowest = INFINITY;
    float height = INFINITY;
    for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s)) {
        float own = height_over(tangent, s);
        lowest = min_float(own, lowest);
        height = min_float(own >= deepest ? own : INFINITY, height);
    }
    if (layer_of(d, TOP)[cell] > height + MAX_GROUND_GATE) return 0; /* It is the foot of what is known to stand. */
    bool continues =
        is_seen_from_above(d, x, y, lowest) && fabsf(step_from_neighbours(d, cell, lowest)) < MAX_GROUND_SPREAD;
    bool is_too_high = update->tolerance == 0 || height > update->prior + update->tolerance;
    if ((is_too_high && !continues) || is_foot_of_thing(d, cell, tangent, height)) return 0;
    if (continues) return lowest;

    float step = step_from_neighbours(d, cell, height);
    bool is_expected = fabsf(step) <= MAX_GROUND_GATE;
    if (step == INFINITY) {
        float bound = layer_of(d, BOUND)[cell];
        if (bound > 0 && height > bound + MIN_OBSTACLE_HEIGHT) return 0; /* Rays have passed under it. */
        is_expected = height >= update->prior - update->tolerance;
    } else if (step > MAX_GROUND_STEP) {
        return 0;
    }
    if (is_expected) return height;
    return is_supported(d, x, y, height, MAX_GROUND_GATE) && !is_hidden(d, x, y, height) ? height : 0;
}

/* Whether the cell's lowest return joins up with the robot's ground, while what was taken for its ground does not. */
KERNEL bool is_better_ground(const map_data *d, int x, int y, const tile_update *update, float ground, float seen) {
    if (fabsf(seen - ground) < MIN_OBSTACLE_HEIGHT) return false;
    bool continues = seen > ground && fabsf(step_from_ring(d, cell_index(d, x, y), seen, 1)) < MAX_GROUND_SPREAD;
    if (continues && is_hidden(d, x, y, ground)) return true; /* It came from a reflection. */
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
