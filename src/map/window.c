/* The window that slides with the robot.
 *
 * Its planes lie in one long strip of memory that is zero everywhere outside the window. So sliding only moves a
 * pointer, and stencils need no test for the window's edge. When the strip's slack runs out, the planes move back. */
#include <stdlib.h>

#include "base/pose.h"
#include "map/mapper.h"

#define BASE_GRAIN 0x1p-10 /* cells */
#define SLIDE_AFTER 0.6 /* tiles off centre; over a half, so that a robot on a tile's edge does not make it flutter */

size_t relief_window_lay_out(frame *f) {
    int halo = TILE * f->spacing;
    f->stride = f->side + halo;
    size_t margin = (size_t)halo * (f->stride + 1);
    f->plane_cells =
        (ptrdiff_t)(margin + (size_t)f->side * f->stride + TILE); /* whole cache lines, at the default size */
    return margin;
}

bool relief_window_create(relief_map *map) {
    frame *f = &map->frame;
    size_t margin = relief_window_lay_out(f), cells = (size_t)f->side * f->side, tiles = cells / TILE_CELLS;
    size_t rows = (size_t)f->side * f->stride;
    float *strip = NULL;
    uint32_t *heads = NULL;
    if (!relief_map_reserve(map, &strip, (margin + (PLANE_COUNT + 2) * f->plane_cells) * sizeof *strip,
                            WORKING_MEMORY) ||
        !relief_map_reserve(map, &heads, (margin + f->plane_cells) * sizeof *heads, WORKING_MEMORY))
        return false;
    f->window.cells = map->home = strip + margin + f->plane_cells;
    f->heads = heads + margin;
    return relief_map_reserve(map, &f->seen_height, rows * sizeof(float), WORKING_MEMORY) &&
           relief_map_reserve(map, &f->seen_reach, rows * sizeof(float), WORKING_MEMORY) &&
           relief_map_reserve(map, &f->seen_share, rows * sizeof(float), WORKING_MEMORY) &&
           relief_map_reserve(map, &f->tile_ring, tiles * sizeof(tile), WORKING_MEMORY) &&
           relief_map_reserve(map, &f->column_ring, cells * sizeof(voxel_column), WORKING_MEMORY) &&
           relief_map_reserve(map, &f->notes, tiles * sizeof(tile_note), WORKING_MEMORY) &&
           relief_map_reserve(map, &f->ties, tiles * sizeof(tie), WORKING_MEMORY) &&
           relief_map_reserve(map, &f->patch_ring, tiles * sizeof(patch), VISIBLE_MEMORY);
}

/* The planes move by more than their own length, so no copy overlaps itself. */
static void move_planes(relief_map *map, ptrdiff_t by) {
    backend *b = map->backend;
    frame *f = &map->frame;
    for (int i = 0; i < PLANE_COUNT; i++) {
        float *from = plane(f, by < 0 ? i : PLANE_COUNT - 1 - i);
        b->calls->copy(b, from + by, from, f->plane_cells * sizeof(float));
    }
    b->calls->zero(b, by < 0 ? plane(f, PLANE_COUNT) + by : f->window.cells, labs(by) * sizeof(float));
    f->window.cells += by;
}

void relief_window_place(frame *f, int64_t tile_x, int64_t tile_y) {
    f->window.at[0] = tile_x, f->window.at[1] = tile_y;
    for (int axis = 0; axis < 2; axis++)
        f->window.turn[axis] = (int)((f->window.at[axis] % f->tiles + f->tiles) % f->tiles);
}

void relief_window_follow(relief_map *map, const double position[3]) {
    frame *f = &map->frame;
    double cells[2];
    int64_t move[2];
    for (int axis = 0; axis < 2; axis++) {
        cells[axis] = quantise(position[axis] / map->config.map.resolution, BASE_GRAIN);
        double off_centre = cells[axis] / TILE - 0.5 * f->tiles - (double)f->window.at[axis];
        /* Unlike llround, this takes a half the same way on both sides of the origin. */
        move[axis] = map->frames == 0 || fabs(off_centre) > SLIDE_AFTER ? (int64_t)ceil(off_centre - 0.5) : 0;
    }
    if (llabs(move[0]) >= f->tiles || llabs(move[1]) >= f->tiles)
        f->window_before = f->window; /* nothing stays */
    else {
        ptrdiff_t shift = cell_index(f, (int)move[0] * TILE, (int)move[1] * TILE);
        ptrdiff_t astray = f->window.cells - map->home + shift;
        if (labs(astray) > f->plane_cells) move_planes(map, -astray);
        f->window_before = f->window;
        f->window.cells += shift;
    }
    relief_window_place(f, f->window.at[0] + move[0], f->window.at[1] + move[1]);
    f->slid = move[0] || move[1];
    map->slides += f->slid || f->motion.restart;
    f->base =
        vector_of(cells[0] - (double)f->window.at[0] * TILE, cells[1] - (double)f->window.at[1] * TILE, position[2]);
}
