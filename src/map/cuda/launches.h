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

#define EACH(item, count)                                                                                              \
    for (int item = thread_number(), end = (count); item < end; item += (int)(gridDim.x * blockDim.x))

/* The blocks are dealt out to the bands. */
#define EACH_IN_BAND(count_of)                                                                                         \
    for (int bands = f->sensor.bands, band = (int)blockIdx.x % bands, end = count_of(f, band),                         \
             item = (int)(blockIdx.x / bands * blockDim.x + threadIdx.x);                                              \
         item < end; item += (int)(gridDim.x / bands * blockDim.x))

#define ENTRY(phase, kernel, ...)                                                                                      \
    static __global__ void kernel##_entry(const frame *__restrict__ f) {                                               \
        if (thread_number() == 0 && begins_phase(f, phase)) f->state->tally.phase_began[phase] = device_nanoseconds(); \
        __VA_ARGS__                                                                                                    \
        if (thread_number() == 0) f->state->tally.phase_began[PHASE_COUNT] = device_nanoseconds();                     \
    }

/* `threads` neighbouring threads go to each tile of a box. */
#define EACH_TILE(box_of, threads, ...)                                                                                \
    tile_box box = box_of(f);                                                                                          \
    EACH (item, (box.x1 - box.x0) * (box.y1 - box.y0) * (threads)) {                                                   \
        int place = item % (threads), x = box.x0 + item / (threads) % (box.x1 - box.x0);                               \
        int y = box.y0 + item / (threads) / (box.x1 - box.x0);                                                         \
        __VA_ARGS__                                                                                                    \
    }

/* Tiles branch each their own way, so each gets a warp to itself. */
enum { WARP = 32 };

#define ONCE(phase, kernel, unused) ENTRY(phase, kernel, if (thread_number() == 0) kernel(f);)
#define ITEMS(phase, kernel, count_of) ENTRY(phase, kernel, EACH (item, count_of(f)) kernel(f, item);)
#define BANDED(phase, kernel, count_of) ENTRY(phase, kernel, EACH_IN_BAND(count_of) kernel(f, band, item);)
#define LOOSE(phase, kernel, count_of)                                                                                 \
    ENTRY(phase, kernel,                                                                                               \
          EACH_IN_BAND(count_of) kernel(f, loose_sample(f, band, item), band * f->sensor.band_blocks + item);)
#define TILES(phase, kernel, box_of) ENTRY(phase, kernel, EACH_TILE(box_of, WARP, if (place == 0) kernel(f, x, y);))
#define EACH_CELL(box_of, is_chosen, kernel)                                                                           \
    EACH_TILE(box_of, TILE_CELLS, if (is_chosen) kernel(f, x *TILE + place % TILE, y * TILE + place / TILE);)
#define CELLS(phase, kernel, mask_of)                                                                                  \
    ENTRY(phase, kernel, EACH_CELL(tiles_at_work, mask_of(f, x, y) >> place & 1, kernel))
#define AREAS(phase, kernel, is_chosen) ENTRY(phase, kernel, EACH_CELL(tiles_at_work, is_chosen(f, x, y), kernel))

#define DEFINE(domain, ...) domain(__VA_ARGS__)
EVERY_STAGE(DEFINE)

/* With a thread to a cell, writing a whole layer takes no longer than finding what has changed. */
static __global__ void read_cells_entry(const frame *__restrict__ f, readout request) {
    uint16_t scratch;
    EACH (cell, f->side * f->side) read_row(f, &request, cell % f->side, cell / f->side, 1, &scratch);
}

static __global__ void read_patches_entry(const frame *__restrict__ f, readout request) {
    EACH (number, f->tiles * f->tiles) read_patch(f, &request, number % f->tiles, number / f->tiles);
}

#endif
