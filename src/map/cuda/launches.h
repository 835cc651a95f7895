/* The GPU's entry points. Each strides over its work, so that one recorded graph serves every frame. */
#ifndef RELIEF_MAP_CUDA_LAUNCHES_H
#define RELIEF_MAP_CUDA_LAUNCHES_H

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

KERNEL void over_items(const frame *f, item_kernel *kernel, item_count *count_of) {
    for (int item = thread_number(), count = count_of(f); item < count; item += thread_count())
        kernel(f, item);
}

/* The blocks are dealt out to the bands. */
KERNEL int own_band(const frame *f) { return (int)blockIdx.x % f->sensor.bands; }
KERNEL int first_in_band(const frame *f) { return (int)(blockIdx.x / f->sensor.bands * blockDim.x + threadIdx.x); }

KERNEL void over_bands(const frame *f, place_kernel *kernel, band_count *count_of) {
    int band = own_band(f), count = count_of(f, band);
    for (int item = first_in_band(f); item < count; item += thread_count() / f->sensor.bands)
        kernel(f, band, item);
}

KERNEL void over_loose(const frame *f, loose_kernel *kernel, band_count *count_of) {
    int band = own_band(f), count = count_of(f, band);
    for (int item = first_in_band(f); item < count; item += thread_count() / f->sensor.bands)
        kernel(f, loose_sample(f, band, item), band * f->sensor.band_blocks + item);
}

/* Finds a box's tile by its number. False past the last. */
KERNEL bool find_tile(tile_box box, int number, int *x, int *y) {
    int width = max_int(box.x1 - box.x0, 1);
    *x = box.x0 + number % width, *y = box.y0 + number / width;
    return *x < box.x1 && *y < box.y1;
}

/* Tiles branch each their own way, so each gets a warp to itself. */
KERNEL void over_tiles(const frame *f, place_kernel *kernel, tile_choice *box_of) {
    enum { WARP = 32 };
    if (thread_number() % WARP) return;
    for (int item = thread_number(), x, y; find_tile(box_of(f), item / WARP, &x, &y); item += thread_count())
        kernel(f, x, y);
}

KERNEL void over_cells(const frame *f, place_kernel *kernel, cell_choice *mask_of) {
    int place = thread_number() % TILE_CELLS;
    for (int item = thread_number(), x, y; find_tile(tiles_at_work(f), item / TILE_CELLS, &x, &y);
         item += thread_count())
        if (mask_of(f, x, y) >> place & 1) kernel(f, x * TILE + place % TILE, y * TILE + place / TILE);
}

KERNEL void over_areas(const frame *f, place_kernel *kernel, area_choice *is_chosen) {
    int place = thread_number() % TILE_CELLS;
    for (int item = thread_number(), x, y; find_tile(tiles_at_work(f), item / TILE_CELLS, &x, &y);
         item += thread_count())
        if (is_chosen(f, x, y)) kernel(f, x * TILE + place % TILE, y * TILE + place / TILE);
}

#define ENTRY(phase, kernel, call)                                                                                     \
    static __global__ void kernel##_entry(const frame *__restrict__ f) {                                               \
        if (thread_number() == 0 && begins_phase(f, phase)) f->state->tally.phase_began[phase] = device_nanoseconds(); \
        call;                                                                                                          \
        if (thread_number() == 0) f->state->tally.phase_began[PHASE_COUNT] = device_nanoseconds();                     \
    }
#define DEFINE_STAGE(loop, phase, kernel, work) ENTRY(phase, kernel, loop(f, kernel, work))
#define DEFINE_ONCE(phase, kernel) ENTRY(phase, kernel, kernel(f))

EVERY_STAGE(DEFINE_STAGE, DEFINE_ONCE)

/* With a thread to a cell, writing a whole layer takes no longer than finding what has changed. */
static __global__ void read_cells_entry(const frame *__restrict__ f, readout request) {
    uint16_t scratch;
    for (int cell = thread_number(); cell < f->side * f->side; cell += thread_count())
        read_row(f, &request, cell % f->side, cell / f->side, 1, &scratch);
}

static __global__ void read_patches_entry(const frame *__restrict__ f, readout request) {
    for (int number = thread_number(), x, y; find_tile(whole_window(f), number, &x, &y); number += thread_count())
        read_patch(f, &request, x, y);
}

#endif
