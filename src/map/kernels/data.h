/* What a kernel is handed, and how it finds a cell or a tile in that. stages.h says which parts each stage may use. */
#ifndef RELIEF_KERNELS_DATA_H
#define RELIEF_KERNELS_DATA_H

#include "map/scratch.h"

#ifdef __CUDACC__
#define KERNEL static __device__ __forceinline__
#else
#define KERNEL PORTABLE
#endif

typedef struct map_data {
    map_model model;
    map_state state;
    map_scratch scratch;
    frame_description frame;
} map_data;

/* Zeroes whole, aligned words. CUDA's memset would store one byte at a time. */
KERNEL void clear_words(void *start, size_t bytes) {
#ifdef __CUDACC__
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++)
        ((volatile uint32_t *)start)[i] = 0;
#else
    memset(start, 0, bytes);
#endif
}

PORTABLE int cell_index(const map_data *d, int x, int y) { return y * d->model.stride + x; }
PORTABLE float *layer_in(const map_data *d, const window *w, int name) {
    return w->cells + name * d->model.layer_cells;
}
PORTABLE float *layer_of(const map_data *d, cell_layer name) { return layer_in(d, &d->state.window, name); }
PORTABLE uint32_t *word_layer_of(const map_data *d, cell_layer name) { return (uint32_t *)layer_of(d, name); }

/* Tiles, columns and patches lie in ring buffers that wrap round along x and y, so sliding moves none of them. */
PORTABLE int ring_index(const map_data *d, const window *w, int tile_x, int tile_y) {
    int x = tile_x + w->turn[0];
    int y = tile_y + w->turn[1];
    return (y < d->model.tiles ? y : y - d->model.tiles) * d->model.tiles +
           (x < d->model.tiles ? x : x - d->model.tiles);
}

PORTABLE tile *tile_at(const map_data *d, int tile_x, int tile_y) {
    return d->state.tiles + ring_index(d, &d->state.window, tile_x, tile_y);
}

PORTABLE patch *patch_in(const map_data *d, const window *w, int tile_x, int tile_y) {
    return d->state.patches + ring_index(d, w, tile_x, tile_y);
}

/* Unlike a division by TILE, the shift also rounds a negative number down. */
PORTABLE int tile_of(int cell) { return cell >> 3; }

/* A tile's cells are numbered row by row, and its masks have a bit for each. */
PORTABLE int place_in_tile(int x, int y) { return (y & (TILE - 1)) * TILE + (x & (TILE - 1)); }
PORTABLE uint64_t bit_in_tile(int x, int y) { return (uint64_t)1 << place_in_tile(x, y); }
PORTABLE tile_update *update_at(const map_data *d, int tile_x, int tile_y) {
    return d->scratch.tile_updates + tile_y * d->model.tiles + tile_x;
}

PORTABLE voxel_column *column_at(const map_data *d, int x, int y) {
    return d->state.columns + ring_index(d, &d->state.window, tile_of(x), tile_of(y)) * TILE_CELLS +
           place_in_tile(x, y);
}

/* The box grown by `reach` tiles each way, as far as the window goes. */
PORTABLE tile_box box_grown(const map_data *d, tile_box box, int reach) {
    tile_box grown = {max_int(box.x0 - reach, 0), max_int(box.y0 - reach, 0), min_int(box.x1 + reach, d->model.tiles),
                      min_int(box.y1 + reach, d->model.tiles)};
    return grown;
}

PORTABLE bool is_within(tile_box box, int x, int y) { return x >= box.x0 && x < box.x1 && y >= box.y0 && y < box.y1; }

PORTABLE tile_box box_around(tile_box a, tile_box b) {
    tile_box both = {min_int(a.x0, b.x0), min_int(a.y0, b.y0), max_int(a.x1, b.x1), max_int(a.y1, b.y1)};
    return both;
}

PORTABLE tile_box tiles_around(const map_data *d, int tile_x, int tile_y, int reach) {
    tile_box one = {tile_x, tile_y, tile_x + 1, tile_y + 1};
    return box_grown(d, one, reach);
}

PORTABLE tile_box whole_window(const map_data *d) { return tiles_around(d, 0, 0, d->model.tiles); }

PORTABLE body_state *body_of(const map_data *d) { return d->state.bodies + d->frame.sensor.index; }

PORTABLE sensor_experience *experience_of(const map_data *d) {
    return d->state.global->experience + d->frame.sensor.index;
}

PORTABLE float height_on(height_plane p, float x, float y) { return p.height + p.x * x + p.y * y; }

#endif
