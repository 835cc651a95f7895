/* The GPU's form of each loop that stages.h names. Each strides over its work, so that one recorded graph serves every
 * frame. A grid may have any number of blocks, but each has a multiple of TILE_CELLS threads. */
#ifndef RELIEF_MAP_CUDA_LOOPS_H
#define RELIEF_MAP_CUDA_LOOPS_H

#include "base/gpu_grid.h"
#include "map/kernels/all.h"

KERNEL void over_items(const map_data *d, item_kernel *kernel, item_count *count_of) {
    int count = count_of(d);
    for (int item = thread_number(); item < count; item += thread_count())
        kernel(d, item);
}

/* The warps are dealt out to the bands in turn. On a small GPU, a warp takes several bands. */
KERNEL int threads_in_band(const map_data *d) {
    return max_int(thread_count() / WARP / d->frame.sensor.bands, 1) * WARP;
}

/* Finds the band of a thread's number, and its first item there. It gives false past the last band. */
KERNEL bool find_band(const map_data *d, int number, int *band, int *first) {
    *band = number / WARP % d->frame.sensor.bands;
    *first = number / WARP / d->frame.sensor.bands * WARP + number % WARP;
    return *first < threads_in_band(d);
}

KERNEL void over_bands(const map_data *d, place_kernel *kernel, band_count *count_of) {
    int band;
    int first;
    for (int number = thread_number(); find_band(d, number, &band, &first); number += thread_count()) {
        int count = count_of(d, band);
        for (int item = first; item < count; item += threads_in_band(d))
            kernel(d, band, item);
    }
}

KERNEL void over_unlinked(const map_data *d, unlinked_kernel *kernel, band_count *count_of) {
    int band;
    int first;
    for (int number = thread_number(); find_band(d, number, &band, &first); number += thread_count()) {
        int count = count_of(d, band);
        for (int item = first; item < count; item += threads_in_band(d))
            kernel(d, unlinked_sample(d, band, item), band * d->frame.sensor.band_blocks + item);
    }
}

/* Finds a box's tile by its number. It gives false past the last one. */
KERNEL bool find_tile(tile_box box, int number, int *x, int *y) {
    int width = max_int(box.x1 - box.x0, 1);
    *x = box.x0 + number % width;
    *y = box.y0 + number / width;
    return *x < box.x1 && *y < box.y1;
}

/* Each tile takes its own branches, so each gets a warp to itself. */
KERNEL void over_tiles(const map_data *d, place_kernel *kernel, tile_choice *box_of) {
    if (thread_number() % WARP) return;
    int x;
    int y;
    for (int item = thread_number(); find_tile(box_of(d), item / WARP, &x, &y); item += thread_count())
        kernel(d, x, y);
}

KERNEL void over_cells(const map_data *d, place_kernel *kernel, cell_choice *mask_of) {
    int place = thread_number() % TILE_CELLS;
    int x;
    int y;
    for (int item = thread_number(); find_tile(active_tiles(d), item / TILE_CELLS, &x, &y); item += thread_count())
        if (mask_of(d, x, y) >> place & 1) kernel(d, x * TILE + place % TILE, y * TILE + place / TILE);
}

KERNEL void over_areas(const map_data *d, place_kernel *kernel, area_choice *is_chosen) {
    int place = thread_number() % TILE_CELLS;
    int x;
    int y;
    for (int item = thread_number(); find_tile(active_tiles(d), item / TILE_CELLS, &x, &y); item += thread_count())
        if (is_chosen(d, x, y)) kernel(d, x * TILE + place % TILE, y * TILE + place / TILE);
}

#endif
