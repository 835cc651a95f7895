/* Finds the tiles that may hold growth. Rays are traced only there, so other ground costs next to nothing. */
#ifndef RELIEF_KERNELS_GROWTH_OVERGROWN_H
#define RELIEF_KERNELS_GROWTH_OVERGROWN_H

#include "map/kernels/align/place.h"

/* Growth looks like a low thing from near by. From afar its tips look like rough ground. */
KERNEL bool is_shaggy(const map_data *d, int cell) {
    float top = layer_of(d, TOP)[cell];
    return ((top > 0) & (top < layer_of(d, FLOOR)[cell] + MAX_GROWTH_HEIGHT)) |
           (layer_of(d, ROUGHNESS)[cell] > SURFACE_NOISE);
}

/* Runs after the tile has been graded, for the frames to come. A wall is too thin to fill much of a tile. */
KERNEL void measure_cover(const map_data *d, tile *t, int tile_x, int tile_y) {
    int shaggy[TILE] = {0};
    int grown[TILE] = {0};
    for (int row = 0; row < TILE; row++) {
        int start = cell_index(d, tile_x * TILE, tile_y * TILE + row);
        ACROSS_TILE for (int i = 0; i < TILE; i++) {
            shaggy[i] += is_shaggy(d, start + i);
            grown[i] += layer_of(d, GROWTH)[start + i] > 0;
        }
    }
    int shaggy_cells = 0;
    int grown_cells = 0;
    ACROSS_TILE for (int i = 0; i < TILE; i++) {
        shaggy_cells += shaggy[i];
        grown_cells += grown[i];
    }
    t->cover = grown_cells ? GROWN : shaggy_cells > TILE_CELLS / 2 ? SHAGGY : BARE;
}

/* The most that a tile's neighbours show. Rays that have crossed known growth may end a long way behind it. */
KERNEL int cover_around(const map_data *d, int tile_x, int tile_y) {
    tile_box next = tiles_around(d, tile_x, tile_y, 1);
    tile_box near = tiles_around(d, tile_x, tile_y, 2);
    int most = BARE;
    for (int y = near.y0; y < near.y1; y++) {
        for (int x = near.x0; x < near.x1; x++) {
            int cover = tile_at(d, x, y)->cover;
            if (cover == GROWN || is_within(next, x, y)) most = max_int(cover, most);
        }
    }
    return most;
}

/* Until growth is found, the four quarters around the lidar take turns. A ray stays in its quarter. */
KERNEL bool has_turn(const map_data *d, int tile_x, int tile_y) {
    const float *origin = d->scratch.placement->origin;
    int quarter = (tile_centre(tile_x) > origin[0]) + 2 * (tile_centre(tile_y) > origin[1]);
    return quarter == (int)(d->frame.number % 4);
}

/* A camera smooths blades into a surface, so only a lidar can show that growth is soft. Any sensor follows its height.
 * In a coarse cell, too many rays pass beside a rock. */
KERNEL void find_overgrown_tile(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    bool can_trace = update->touched && !d->frame.sensor.is_camera && d->model.resolution <= MAX_FINE_CELL;
    int cover = can_trace ? cover_around(d, tile_x, tile_y) : BARE;
    if (tile_at(d, tile_x, tile_y)->cover == GROWN) cover = GROWN;
    if (cover == BARE || (cover == SHAGGY && !has_turn(d, tile_x, tile_y))) return;
    update->cover = (uint8_t)cover;
    for (int row = 0; row < TILE; row++)
        memset(d->scratch.measured_spread + cell_index(d, tile_x * TILE, tile_y * TILE + row), 0, TILE * sizeof(float));
}

KERNEL uint64_t overgrown_cells(const map_data *d, int tile_x, int tile_y) {
    return update_at(d, tile_x, tile_y)->cover != BARE ? UINT64_MAX : 0;
}

#endif
