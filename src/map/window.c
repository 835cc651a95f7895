/* The window that slides with the robot.
 *
 * Its planes lie in one long strip of memory that is zero everywhere outside the window. So sliding only moves a
 * pointer, and stencils need no test for the window's edge. When the strip's slack runs out, the planes move back. */
#include <stdlib.h>

#include "base/pose.h"
#include "map/mapper.h"

#define BASE_GRAIN 0x1p-10 /* cells */
#define SLIDE_AFTER 0.6 /* tiles off centre; over a half, so that a robot on a tile's edge does not make it flutter */

size_t relief_window_lay_out(map_data *d) {
    int halo = TILE * d->model.spacing;
    d->model.stride = d->model.side + halo;
    size_t margin = (size_t)halo * (d->model.stride + 1);
    d->model.layer_cells = (ptrdiff_t)(margin + (size_t)d->model.side * d->model.stride +
                                       TILE); /* whole cache lines, at the default size */
    return margin;
}

bool relief_window_create(relief_map *map) {
    map_data *d = &map->data;
    size_t margin = relief_window_lay_out(d), cells = (size_t)d->model.side * d->model.side, tiles = cells / TILE_CELLS;
    size_t rows = (size_t)d->model.side * d->model.stride;
    float *strip = NULL;
    uint32_t *heads = NULL;
    if (!relief_map_reserve(map, &strip, (margin + (CELL_LAYER_COUNT + 2) * d->model.layer_cells) * sizeof *strip,
                            WORKING_MEMORY) ||
        !relief_map_reserve(map, &heads, (margin + d->model.layer_cells) * sizeof *heads, WORKING_MEMORY))
        return false;
    d->state.window.cells = map->home = strip + margin + d->model.layer_cells;
    d->scratch.sample_lists = heads + margin;
    return relief_map_reserve(map, &d->scratch.measured_height, rows * sizeof(float), WORKING_MEMORY) &&
           relief_map_reserve(map, &d->scratch.measured_spread, rows * sizeof(float), WORKING_MEMORY) &&
           relief_map_reserve(map, &d->scratch.measured_count, rows * sizeof(float), WORKING_MEMORY) &&
           relief_map_reserve(map, &d->state.tiles, tiles * sizeof(tile), WORKING_MEMORY) &&
           relief_map_reserve(map, &d->state.columns, cells * sizeof(voxel_column), WORKING_MEMORY) &&
           relief_map_reserve(map, &d->scratch.tile_updates, tiles * sizeof(tile_update), WORKING_MEMORY) &&
           relief_map_reserve(map, &d->scratch.residuals, tiles * sizeof(tile_residual), WORKING_MEMORY) &&
           relief_map_reserve(map, &d->state.patches, tiles * sizeof(patch), VISIBLE_MEMORY);
}

/* The planes move by more than their own length, so no copy overlaps itself. */
static void move_planes(relief_map *map, ptrdiff_t by) {
    backend *b = map->backend;
    map_data *d = &map->data;
    for (int i = 0; i < CELL_LAYER_COUNT; i++) {
        float *from = layer_of(d, by < 0 ? i : CELL_LAYER_COUNT - 1 - i);
        b->calls->copy(b, from + by, from, d->model.layer_cells * sizeof(float));
    }
    b->calls->zero(b, by < 0 ? layer_of(d, CELL_LAYER_COUNT) + by : d->state.window.cells, labs(by) * sizeof(float));
    d->state.window.cells += by;
}

void relief_window_place(map_data *d, int64_t tile_x, int64_t tile_y) {
    d->state.window.at[0] = tile_x, d->state.window.at[1] = tile_y;
    for (int axis = 0; axis < 2; axis++)
        d->state.window.turn[axis] =
            (int)((d->state.window.at[axis] % d->model.tiles + d->model.tiles) % d->model.tiles);
}

void relief_window_follow(relief_map *map, const double position[3]) {
    map_data *d = &map->data;
    double cells[2];
    int64_t move[2];
    for (int axis = 0; axis < 2; axis++) {
        cells[axis] = quantise(position[axis] / map->config.map.resolution, BASE_GRAIN);
        double off_centre = cells[axis] / TILE - 0.5 * d->model.tiles - (double)d->state.window.at[axis];
        /* Unlike llround, this takes a half the same way on both sides of the origin. */
        move[axis] = map->frames == 0 || fabs(off_centre) > SLIDE_AFTER ? (int64_t)ceil(off_centre - 0.5) : 0;
    }
    if (llabs(move[0]) >= d->model.tiles || llabs(move[1]) >= d->model.tiles)
        d->frame.window_before = d->state.window; /* nothing stays */
    else {
        ptrdiff_t shift = cell_index(d, (int)move[0] * TILE, (int)move[1] * TILE);
        ptrdiff_t astray = d->state.window.cells - map->home + shift;
        if (labs(astray) > d->model.layer_cells) move_planes(map, -astray);
        d->frame.window_before = d->state.window;
        d->state.window.cells += shift;
    }
    relief_window_place(d, d->state.window.at[0] + move[0], d->state.window.at[1] + move[1]);
    d->frame.slid = move[0] || move[1];
    map->slides += d->frame.slid || d->frame.motion.restart;
    d->frame.base = vector_of(cells[0] - (double)d->state.window.at[0] * TILE,
                              cells[1] - (double)d->state.window.at[1] * TILE, position[2]);
}
