/* A grid of GPU threads: how they are numbered, how they wait for each other, and how many of them may do so. */
#ifndef RELIEF_BASE_GPU_GRID_H
#define RELIEF_BASE_GPU_GRID_H

#include <cuda_runtime.h>

#include "base/portable.h"

#ifdef __CUDACC__
#include <cooperative_groups.h>
#define DEVICE static __device__ __forceinline__
#else
#define DEVICE static inline
#endif

enum { WARP = 32, MAX_BLOCK_THREADS = 512 };

/* Warps are dealt out to the blocks in turn, so that even a little work spreads over all the multiprocessors. */
DEVICE int thread_number(void) {
    return (int)((threadIdx.x / WARP * gridDim.x + blockIdx.x) * WARP + threadIdx.x % WARP);
}

DEVICE int thread_count(void) { return (int)(gridDim.x * blockDim.x); }

/* Waits for every thread of a cooperative launch. Each then sees what the others have written. */
DEVICE void await_grid(void) {
#ifdef __CUDACC__
    cooperative_groups::this_grid().sync();
#else
    sync_grid_on_host();
#endif
}

typedef struct grid_shape {
    dim3 grid, block;
} grid_shape;

static inline grid_shape shape_of(int blocks, int threads) {
    grid_shape shape = {{(unsigned)blocks, 1, 1}, {(unsigned)threads, 1, 1}};
    return shape;
}

/* All the blocks of a cooperative launch must run at once, and each of them adds to the time of a barrier. So every
 * multiprocessor gets one block, of as many pairs of warps as the kernel's registers allow. */
static inline cudaError_t fit_cooperative_grid(const void *kernel, int processors, grid_shape *shape) {
    struct cudaFuncAttributes attributes;
    cudaError_t result = cudaFuncGetAttributes(&attributes, kernel);
    if (result != cudaSuccess) return result;
    int threads = min_int(attributes.maxThreadsPerBlock, MAX_BLOCK_THREADS);
    *shape = shape_of(processors, threads - threads % (2 * WARP));
    return cudaSuccess;
}

#endif
