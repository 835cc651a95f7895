/* Runs the grader of src/terrain on the window's layers. */
#ifndef RELIEF_KERNELS_DERIVE_H
#define RELIEF_KERNELS_DERIVE_H

#include "map/kernels/data.h"
#include "terrain/drop.h"
#include "terrain/grade.h"
#include "terrain/slope.h"
#include "terrain/stairs.h"
#include "terrain/step.h"

/* The kernels are inlined, so only the fields that they use are ever worked out. */
PORTABLE terrain_grid terrain_of(const map_data *d) {
    terrain_grid grid;
    grid.stride = d->model.stride;
    grid.spacing = d->model.spacing;
    grid.resolution = d->model.resolution;
    grid.typical_height = HOME_HEIGHT;
    grid.limits = d->model.limits;
    grid.ground = layer_of(d, GROUND);
    grid.weight = layer_of(d, WEIGHT);
    grid.top = layer_of(d, TOP);
    grid.growth = layer_of(d, GROWTH);
    grid.ceiling = layer_of(d, CEILING);
    grid.floor = layer_of(d, FLOOR);
    grid.bound = layer_of(d, BOUND);
    grid.surface = layer_of(d, SURFACE);
    grid.variance = layer_of(d, VARIANCE);
    grid.row_counts = word_layer_of(d, ROW_COUNTS);
    grid.row_heights = layer_of(d, ROW_HEIGHTS);
    grid.row_moments = layer_of(d, ROW_MOMENTS);
    grid.slope_x = layer_of(d, SLOPE_X);
    grid.slope_y = layer_of(d, SLOPE_Y);
    grid.plane_height = layer_of(d, EXPECTED);
    grid.tread_x = layer_of(d, TREAD_X);
    grid.tread_y = layer_of(d, TREAD_Y);
    grid.step = layer_of(d, STEP);
    grid.roughness = layer_of(d, ROUGHNESS);
    grid.grade = word_layer_of(d, GRADE);
    return grid;
}

KERNEL void sum_row(const map_data *d, int x, int y) {
    terrain_grid grid = terrain_of(d);
    terrain_sum_row(&grid, cell_index(d, x, y));
}

KERNEL void fit_slope(const map_data *d, int x, int y) {
    terrain_grid grid = terrain_of(d);
    terrain_fit_slope(&grid, cell_index(d, x, y));
}

/* A second height that many returns support is a step within the cell. */
KERNEL void measure_step(const map_data *d, int x, int y) {
    terrain_grid grid = terrain_of(d);
    int cell = cell_index(d, x, y);
    float inner_step = fabsf(layer_of(d, RIVAL)[cell] - terrain_own_height(&grid, cell));
    bool is_supported = layer_of(d, RIVAL_WEIGHT)[cell] > INNER_STEP_SUPPORT * layer_of(d, WEIGHT)[cell];
    terrain_measure_step(&grid, cell, gentlest_rise, is_supported ? inner_step : 0);
}

KERNEL void grade_cell(const map_data *d, int x, int y) {
    terrain_grid grid = terrain_of(d);
    terrain_grade(&grid, cell_index(d, x, y));
}

KERNEL uint64_t cells_if_climbing(const map_data *d, int tile_x, int tile_y) {
    return d->model.limits.stair_gradient > 0 && update_at(d, tile_x, tile_y)->derive ? UINT64_MAX : 0;
}

KERNEL void grade_stairs(const map_data *d, int x, int y) {
    terrain_grid grid = terrain_of(d);
    terrain_grade_stairs(&grid, cell_index(d, x, y));
}

/* Finds the tile's highest surface and its lowest bound. Positive floats sort like their bits. Negating the bits turns
 * that order round, and leaves "none" at zero. */
KERNEL void find_extremes(const map_data *d, int tile_x, int tile_y) {
    if (!update_at(d, tile_x, tile_y)->derive) return;
    uint32_t column_highest[TILE] = {0};
    uint32_t column_deepest[TILE] = {0};
    UNROLLED for (int row = 0; row < TILE; row++) {
        int start = cell_index(d, tile_x * TILE, tile_y * TILE + row);
        ACROSS_TILE for (int i = 0; i < TILE; i++) {
            column_highest[i] = max_uint32(column_highest[i], word_layer_of(d, SURFACE)[start + i]);
            column_deepest[i] = max_uint32(column_deepest[i], 0 - word_layer_of(d, BOUND)[start + i]);
        }
    }
    uint32_t highest = 0;
    uint32_t deepest = 0;
    ACROSS_TILE for (int i = 0; i < TILE; i++) {
        highest = max_uint32(highest, column_highest[i]);
        deepest = max_uint32(deepest, column_deepest[i]);
    }
    tile *t = tile_at(d, tile_x, tile_y);
    t->highest = float_from_bits(highest);
    t->deepest = float_from_bits(0 - deepest);
}

KERNEL bool may_hold_drop(const map_data *d, int tile_x, int tile_y) {
    if (!update_at(d, tile_x, tile_y)->derive || tile_at(d, tile_x, tile_y)->deepest == 0) return false;
    float rim = 0;
    tile_box near = tiles_around(d, tile_x, tile_y, d->model.spacing);
    for (int y = near.y0; y < near.y1; y++)
        for (int x = near.x0; x < near.x1; x++)
            rim = max_float(tile_at(d, x, y)->highest, rim);
    return tile_at(d, tile_x, tile_y)->deepest < rim - terrain_least_drop(&d->model.limits);
}

KERNEL void mark_drop(const map_data *d, int x, int y) {
    terrain_grid grid = terrain_of(d);
    terrain_mark_drop(&grid, cell_index(d, x, y));
}

#endif
