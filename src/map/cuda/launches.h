/* The GPU's entry points, made from stages.h. A stage that runs once has an entry point of its own, for one warp. All
 * the stages from there to the next such stage share one, with a barrier for the whole grid between each two. */
#ifndef RELIEF_MAP_CUDA_LAUNCHES_H
#define RELIEF_MAP_CUDA_LAUNCHES_H

/* A GPU's threads take only a few returns each. */
#define RETURN_SPAN 4

#include "map/cuda/helpers.h"

#include "base/clock.h"
#include "map/cuda/loops.h"
#include "map/cuda/request.h"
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

/* The first thread keeps the times of the phases. `known` is the phase of its last stage, which saves it a load. */
KERNEL void note_phase(const map_data *d, phase current, phase *known) {
    if (current != *known && thread_number() == 0 && begins_phase(d, current))
        d->scratch.counters->phase_began[current] = device_nanoseconds();
    *known = current;
}

KERNEL void note_end(const map_data *d, phase known) {
    if (known != PHASE_COUNT && thread_number() == 0)
        d->scratch.counters->phase_began[PHASE_COUNT] = device_nanoseconds();
}

#define BEGIN_ENTRY(name)                                                                                              \
    static __global__ void name(const map_data *__restrict__ d, launch_request request) {                              \
        phase known = PHASE_COUNT;                                                                                     \
        (void)request;
#define END_ENTRY                                                                                                      \
    note_end(d, known);                                                                                                \
    }

/* Whether there is a barrier depends only on the request, so all threads reach the same ones. */
#define RUN_STAGE(loop, phase, kernel, work, ...)                                                                      \
    if (request.stages & 1) {                                                                                          \
        note_phase(d, phase, &known);                                                                                  \
        loop(d, kernel, work);                                                                                         \
        if (request.stages > 1) await_grid();                                                                          \
    }                                                                                                                  \
    request.stages >>= 1;

/* This ends the entry point of the stages before it, and begins that of the stages after it. */
#define RUN_ONCE(phase, kernel, ...)                                                                                   \
    END_ENTRY                                                                                                          \
    BEGIN_ENTRY(kernel##_entry)                                                                                        \
    note_phase(d, phase, &known);                                                                                      \
    run_with_helpers(d, kernel);                                                                                       \
    END_ENTRY                                                                                                          \
    BEGIN_ENTRY(after_##kernel##_entry)

BEGIN_ENTRY(first_entry)
EVERY_STAGE(RUN_STAGE, RUN_ONCE)
END_ENTRY

/* With a thread to a cell, writing a whole layer takes no longer than finding what has changed. */
static __global__ void read_cells_entry(const map_data *__restrict__ d, launch_request request) {
    uint16_t scratch;
    for (int cell = thread_number(); cell < d->model.side * d->model.side; cell += thread_count())
        read_row(d, &request.reading, cell % d->model.side, cell / d->model.side, 1, &scratch);
}

static __global__ void read_patches_entry(const map_data *__restrict__ d, launch_request request) {
    int x;
    int y;
    for (int number = thread_number(); find_tile(whole_window(d), number, &x, &y); number += thread_count())
        read_patch(d, &request.reading, x, y);
}

#endif
