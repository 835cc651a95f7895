/* The GPU's entry points. Each strides over its work, so that one recorded graph serves every frame. */
#ifndef RELIEF_MAP_CUDA_LAUNCHES_H
#define RELIEF_MAP_CUDA_LAUNCHES_H

/* A GPU's threads take only a few returns each. */
#define RETURN_SPAN 4

#include "base/clock.h"
#include "map/kernels/all.h"
#include "map/stages.h"

KERNEL uint64_t device_nanoseconds(void) {
#ifdef __CUDACC__
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
#else
    return nanoseconds_now();
#endif
}

KERNEL int thread_number(void) { return (int)(blockIdx.x * blockDim.x + threadIdx.x); }

KERNEL int thread_count(void) { return (int)(gridDim.x * blockDim.x); }

KERNEL void over_items(const map_data *d, item_kernel *kernel, item_count *count_of) {
    int count = count_of(d);
    for (int item = thread_number(); item < count; item += thread_count())
        kernel(d, item);
}

/* The blocks of threads are dealt out to the bands in turn. */
KERNEL int own_band(const map_data *d) { return (int)blockIdx.x % d->frame.sensor.bands; }
KERNEL int threads_in_band(const map_data *d) { return thread_count() / d->frame.sensor.bands; }
KERNEL int number_in_band(const map_data *d) {
    return (int)(blockIdx.x / d->frame.sensor.bands * blockDim.x + threadIdx.x);
}

KERNEL void over_bands(const map_data *d, place_kernel *kernel, band_count *count_of) {
    int band = own_band(d);
    int count = count_of(d, band);
    for (int item = number_in_band(d); item < count; item += threads_in_band(d))
        kernel(d, band, item);
}

KERNEL void over_unlinked(const map_data *d, unlinked_kernel *kernel, band_count *count_of) {
    int band = own_band(d);
    int count = count_of(d, band);
    for (int item = number_in_band(d); item < count; item += threads_in_band(d))
        kernel(d, unlinked_sample(d, band, item), band * d->frame.sensor.band_blocks + item);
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
    enum { WARP = 32 };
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

/* The first thread also keeps the times of the phases. */
#define ENTRY(phase, kernel, call)                                                                                     \
    static __global__ void kernel##_entry(const map_data *__restrict__ d) {                                            \
        if (thread_number() == 0 && begins_phase(d, phase))                                                            \
            d->scratch.counters->phase_began[phase] = device_nanoseconds();                                            \
        call;                                                                                                          \
        if (thread_number() == 0) d->scratch.counters->phase_began[PHASE_COUNT] = device_nanoseconds();                \
    }
#define DEFINE_STAGE(loop, phase, kernel, work, ...) ENTRY(phase, kernel, loop(d, kernel, work))
#define DEFINE_ONCE(phase, kernel, ...) ENTRY(phase, kernel, kernel(d))

EVERY_STAGE(DEFINE_STAGE, DEFINE_ONCE)

/* With a thread to a cell, writing a whole layer takes no longer than finding what has changed. */
static __global__ void read_cells_entry(const map_data *__restrict__ d, readout request) {
    uint16_t scratch;
    for (int cell = thread_number(); cell < d->model.side * d->model.side; cell += thread_count())
        read_row(d, &request, cell % d->model.side, cell / d->model.side, 1, &scratch);
}

static __global__ void read_patches_entry(const map_data *__restrict__ d, readout request) {
    int x;
    int y;
    for (int number = thread_number(); find_tile(whole_window(d), number, &x, &y); number += thread_count())
        read_patch(d, &request, x, y);
}

#endif
