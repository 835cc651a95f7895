/* The GPU's entry points for the attributes' stages. */
#ifndef RELIEF_MAP_CUDA_ATTRIBUTE_LAUNCHES_H
#define RELIEF_MAP_CUDA_ATTRIBUTE_LAUNCHES_H

#include "map/cuda/launches.h"

#include "map/kernels/attributes/stages.h"

#define ATTRIBUTE_ENTRY(task, kernel, loop)                                                                            \
    static __global__ void kernel##_entry(const attribute_job *__restrict__ job) {                                     \
        loop;                                                                                                          \
        if (thread_number() == 0 && is_part_of_frame(task))                                                            \
            job->map->scratch.counters->phase_began[PHASE_COUNT] = device_nanoseconds();                               \
    }

/* Each tile gets `threads` threads, which have the numbers `item`. */
#define FOR_TILES(threads)                                                                                             \
    int x;                                                                                                             \
    int y;                                                                                                             \
    for (int item = thread_number(); find_tile(job->box, item / (threads), &x, &y); item += thread_count())

#define DEFINE_ITEMS(task, kernel, count)                                                                              \
    ATTRIBUTE_ENTRY(task, kernel,                                                                                      \
                    for (int item = thread_number(); item < count(job); item += thread_count()) kernel(job, item))
#define DEFINE_TILES(task, kernel) ATTRIBUTE_ENTRY(task, kernel, FOR_TILES(1) kernel(job, x, y))
#define DEFINE_CELLS(task, kernel, mask)                                                                               \
    ATTRIBUTE_ENTRY(task, kernel,                                                                                      \
                    FOR_TILES(TILE_CELLS) if (mask(job, x, y) >> (item % TILE_CELLS) & 1)                              \
                        kernel(job, x, y, item % TILE_CELLS))

ATTRIBUTE_STAGES(DEFINE_ITEMS, DEFINE_TILES, DEFINE_CELLS)

#endif
