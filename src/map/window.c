#include "map/window.h"

#include <stdlib.h>

#include "base/pose.h"
#include "map/memory.h"

bool relief_window_create(relief_map *map) {
    const map_model *model = &map->data.model;
    /* There is room to slide by the length of one layer. */
    size_t cells = model->border_cells + (CELL_LAYER_COUNT + 1) * model->layer_cells;
    float *strip = NULL;
    if (!relief_map_reserve(map, &strip, cells * sizeof *strip, WORKING_MEMORY)) return false;
    map->lowest_cells = strip + model->border_cells;
    map->data.state.window.cells = map->lowest_cells + model->layer_cells / (2 * TILE) * TILE;
    return true;
}

/* They are copied in pieces no longer than `distance`, from the leading end, so that no copy overlaps itself. */
static void move_layers(relief_map *map, ptrdiff_t distance) {
    backend *owner = map->backend;
    float *cells = map->data.state.window.cells;
    ptrdiff_t length = CELL_LAYER_COUNT * map->data.model.layer_cells;
    ptrdiff_t step = labs(distance);
    for (ptrdiff_t done = 0; done < length; done += step) {
        ptrdiff_t count = done + step < length ? step : length - done;
        float *from = cells + (distance < 0 ? done : length - done - count);
        owner->calls->copy(owner, from + distance, from, count * sizeof(float));
    }
    owner->calls->zero(owner, distance < 0 ? cells + length - step : cells, step * sizeof(float));
    map->data.state.window.cells += distance;
}

/* If a shift would leave the layers' memory, they first go to its other end. No shift is as long as a layer. */
static void make_room(relief_map *map, ptrdiff_t shift) {
    ptrdiff_t room = map->data.model.layer_cells;
    ptrdiff_t place = map->data.state.window.cells - map->lowest_cells;
    if (place + shift > room) move_layers(map, -place);
    if (place + shift < 0) move_layers(map, room - place);
}

void relief_window_place(map_data *d, int64_t tile_x, int64_t tile_y) {
    window *w = &d->state.window;
    int tiles = d->model.tiles;
    w->at[0] = tile_x;
    w->at[1] = tile_y;
    for (int axis = 0; axis < 2; axis++)
        w->turn[axis] = (int)((w->at[axis] % tiles + tiles) % tiles);
}

/* Moves the window by whole tiles. */
static void slide(relief_map *map, const int64_t move[2]) {
    map_data *d = &map->data;
    bool keeps_cells = llabs(move[0]) < d->model.tiles && llabs(move[1]) < d->model.tiles;
    ptrdiff_t shift = keeps_cells ? cell_index(d, (int)move[0] * TILE, (int)move[1] * TILE) : 0;
    make_room(map, shift);

    d->frame.window_before = d->state.window;
    d->state.window.cells += shift;
    relief_window_place(d, d->state.window.at[0] + move[0], d->state.window.at[1] + move[1]);
    d->frame.slid = move[0] || move[1];
    map->slides += d->frame.slid || d->frame.motion.restart;
}

void relief_window_follow(relief_map *map, const double position[3]) {
    map_data *d = &map->data;
    const int64_t *corner = d->state.window.at;
    double cells[2];
    int64_t move[2] = {0, 0};
    for (int axis = 0; axis < 2; axis++) {
        cells[axis] = quantise(position[axis] / map->config.map.resolution, POSITION_QUANTUM);
        double off_centre = cells[axis] / TILE - 0.5 * d->model.tiles - (double)corner[axis];
        /* Unlike llround, this rounds a half the same way on both sides of the origin. */
        if (map->frames == 0 || fabs(off_centre) > SLIDE_DISTANCE) move[axis] = (int64_t)ceil(off_centre - 0.5);
    }
    slide(map, move);
    d->frame.base = vector_of(cells[0] - (double)corner[0] * TILE, cells[1] - (double)corner[1] * TILE, position[2]);
}
