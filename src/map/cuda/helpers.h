/* One thread runs a stage that runs once. The others of its warp help it with the drift filter, a state each.
 *
 * They meet it at __syncwarp, but from another branch. CUDA allows that from compute capability 7.0 on. */
#ifndef RELIEF_MAP_CUDA_HELPERS_H
#define RELIEF_MAP_CUDA_HELPERS_H

#define FILTER_HAS_HELPERS

#include "base/gpu_grid.h"
#include "map/kernels/align/linear_filter.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "Relief needs a GPU of compute capability 7.0 or later"
#endif

static __shared__ filter_step posted_step;

KERNEL filter_step *memory_for_step(filter_step *own) {
    (void)own;
    return &posted_step;
}

/* The helpers work between the two barriers. */
KERNEL void step_each_state(filter_step *step) {
    (void)step;
    __syncwarp();
    __syncwarp();
}

KERNEL void help_until_dismissed(void) {
    __syncwarp();
    while (posted_step.filter) {
        for (int k = (int)threadIdx.x - 1; k < posted_step.filter->states; k += WARP - 1)
            step_state(&posted_step, k);
        __syncwarp();
        __syncwarp();
    }
}

KERNEL void dismiss_helpers(void) {
    posted_step.filter = NULL;
    __syncwarp();
}

/* The grid must be a single warp. */
KERNEL void run_with_helpers(const map_data *d, void (*kernel)(const map_data *d)) {
    if (threadIdx.x == 0) {
        kernel(d);
        dismiss_helpers();
    } else {
        help_until_dismissed();
    }
}

#endif
