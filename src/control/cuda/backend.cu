/* The CUDA back end. A cycle is one graph: the problem goes up from pinned memory, and a thread to each rollout writes
 * its cost straight back. This file keeps to what C and CUDA share, so that the tests can also run it on the host. */
#include <cuda_runtime.h>
#include <stdlib.h>

#define LANES 1
#include "base/gpu.h"
#include "control/backend.h"
#include "control/kernels/rollout.h"

/* A rollout is one long chain, so the time is its latency. Small blocks spread the warps over all the processors. */
enum { BLOCK_THREADS = 32, PLANE_WORDS = MOST_SIDE * MOST_SIDE };

typedef struct launch {
    problem p;
    float *costs;
} launch;

typedef struct cuda_rollouts {
    rollout_backend base;
    cudaStream_t stream;
    cudaGraphExec_t graph;
    launch *staged, *on_device;
    uint32_t *ground; /* on the device */
    float *costs;     /* pinned */
    char name[256];
} cuda_rollouts;

static __global__ void roll_out_entry(const launch *__restrict__ job) {
    int rollout = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    roll_out(&job->p, job->p.bases[family_of(rollout)], rollout, job->costs + rollout);
}

#define TRY_CUDA(call)                                                                                                 \
    do {                                                                                                               \
        cudaError_t result = (call);                                                                                   \
        if (result != cudaSuccess)                                                                                     \
            return FAIL(error, RELIEF_UNAVAILABLE, "the GPU failed: %s", cudaGetErrorString(result));                  \
    } while (0)

static relief_status run(rollout_backend *self, const problem *p, bool ground_is_new, const float **costs,
                         relief_error *error) {
    cuda_rollouts *gpu = (cuda_rollouts *)self;
    gpu->staged->p = *p, gpu->staged->costs = gpu->costs;
    ground_table *table = &gpu->staged->p.ground;
    const uint32_t **planes[] = {&table->blocked, &table->near, &table->surface};
    size_t bytes = sizeof(uint32_t) * table->side * table->side;
    for (int k = 0; k < LENGTH(planes); k++) {
        uint32_t *copy = gpu->ground + k * PLANE_WORDS;
        if (ground_is_new) TRY_CUDA(cudaMemcpyAsync(copy, *planes[k], bytes, cudaMemcpyDefault, gpu->stream));
        *planes[k] = copy;
    }
    TRY_CUDA(cudaGraphLaunch(gpu->graph, gpu->stream));
    TRY_CUDA(cudaStreamSynchronize(gpu->stream));
    *costs = gpu->costs;
    return RELIEF_OK;
}

static relief_status record_graph(cuda_rollouts *gpu, int rollouts, relief_error *error) {
    dim3 grid = {(unsigned)rollouts / BLOCK_THREADS, 1, 1}, block = {BLOCK_THREADS, 1, 1};
    void *arguments[] = {&gpu->on_device};
    cudaGraph_t graph;
    TRY_CUDA(cudaStreamBeginCapture(gpu->stream, cudaStreamCaptureModeThreadLocal));
    /* A call that fails spoils the capture, and ending it then says so. */
    cudaMemcpyAsync(gpu->on_device, gpu->staged, sizeof(launch), cudaMemcpyDefault, gpu->stream);
    cudaLaunchKernel((const void *)roll_out_entry, grid, block, arguments, 0, gpu->stream);
    TRY_CUDA(cudaStreamEndCapture(gpu->stream, &graph));
    cudaError_t instantiated = cudaGraphInstantiateWithFlags(&gpu->graph, graph, 0);
    cudaGraphDestroy(graph);
    TRY_CUDA(instantiated);
    return RELIEF_OK;
}

static relief_status prepare(cuda_rollouts *gpu, int rollouts, relief_error *error) {
    TRY_CUDA(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    TRY_CUDA(cudaMallocHost((void **)&gpu->staged, sizeof(launch)));
    TRY_CUDA(cudaMallocHost((void **)&gpu->costs, sizeof(float) * rollouts));
    TRY_CUDA(cudaMalloc((void **)&gpu->on_device, sizeof(launch)));
    TRY_CUDA(cudaMalloc((void **)&gpu->ground, sizeof(uint32_t) * 3 * PLANE_WORDS));
    return record_graph(gpu, rollouts, error);
}

static void destroy(rollout_backend *self) {
    cuda_rollouts *gpu = (cuda_rollouts *)self;
    if (gpu->graph) cudaGraphExecDestroy(gpu->graph);
    if (gpu->stream) cudaStreamDestroy(gpu->stream);
    cudaFreeHost(gpu->staged), cudaFreeHost(gpu->costs), cudaFree(gpu->on_device), cudaFree(gpu->ground);
    free(gpu);
}

relief_status relief_rollouts_on_cuda(int rollouts, rollout_backend **opened, relief_error *error) {
    struct cudaDeviceProp properties;
    TRY(probe_gpu(&properties, error));
    cuda_rollouts *gpu = (cuda_rollouts *)calloc(1, sizeof *gpu);
    if (!gpu) return OUT_OF_MEMORY(error);
    memcpy(gpu->name, properties.name, sizeof gpu->name);
    gpu->base.run = run, gpu->base.destroy = destroy, gpu->base.hardware = gpu->name;
    relief_status status = prepare(gpu, rollouts, error);
    if (status == RELIEF_OK)
        *opened = &gpu->base;
    else
        destroy(&gpu->base);
    return status;
}
