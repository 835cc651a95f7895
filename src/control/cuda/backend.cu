/* The CUDA back end. A control cycle is one graph. It uploads the problem from pinned memory, and one thread for each
 * rollout writes its cost back to pinned memory. This file uses only what C and CUDA share, so that the tests can also
 * run it on the host. */
#include <cuda_runtime.h>
#include <stdlib.h>

#define LANES 1
#include "base/gpu.h"
#include "control/backend.h"
#include "control/kernels/rollout.h"

/* A rollout is serial, so its latency sets the time. Small blocks spread the warps over all the multiprocessors. */
enum { BLOCK_THREADS = 32, TABLE_WORDS = MAX_PADDED_CELLS * MAX_PADDED_CELLS };

typedef struct kernel_input {
    mppi_problem problem;
    float *costs;
} kernel_input;

typedef struct cuda_rollouts {
    rollout_backend base;
    cudaStream_t stream;
    cudaGraphExec_t graph;
    kernel_input *staged, *on_device;
    uint32_t *terrain; /* The three tables, on the device. */
    float *costs;      /* In pinned memory. */
    char name[256];
} cuda_rollouts;

static __global__ void rollout_kernel(const kernel_input *__restrict__ input) {
    int rollout = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    roll_out(&input->problem, input->problem.nominal[nominal_of(rollout)], rollout, input->costs + rollout);
}

#define TRY_CUDA(call)                                                                                                 \
    do {                                                                                                               \
        cudaError_t result = (call);                                                                                   \
        if (result != cudaSuccess)                                                                                     \
            return FAIL(error, RELIEF_UNAVAILABLE, "the GPU failed: %s", cudaGetErrorString(result));                  \
    } while (0)

static relief_status run(rollout_backend *self, const mppi_problem *p, bool terrain_changed, const float **costs,
                         relief_error *error) {
    cuda_rollouts *gpu = (cuda_rollouts *)self;
    gpu->staged->problem = *p;
    gpu->staged->costs = gpu->costs;
    terrain_tables *terrain = &gpu->staged->problem.terrain;
    const uint32_t **tables[] = {&terrain->blocked, &terrain->near, &terrain->surface};
    size_t bytes = sizeof(uint32_t) * terrain->side * terrain->side;
    for (int k = 0; k < LENGTH(tables); k++) {
        uint32_t *copy = gpu->terrain + k * TABLE_WORDS;
        if (terrain_changed) TRY_CUDA(cudaMemcpyAsync(copy, *tables[k], bytes, cudaMemcpyDefault, gpu->stream));
        *tables[k] = copy;
    }
    TRY_CUDA(cudaGraphLaunch(gpu->graph, gpu->stream));
    TRY_CUDA(cudaStreamSynchronize(gpu->stream));
    *costs = gpu->costs;
    return RELIEF_OK;
}

static relief_status record_graph(cuda_rollouts *gpu, int rollouts, relief_error *error) {
    dim3 grid = {(unsigned)rollouts / BLOCK_THREADS, 1, 1};
    dim3 block = {BLOCK_THREADS, 1, 1};
    void *arguments[] = {&gpu->on_device, NULL};
    cudaGraph_t graph;
    TRY_CUDA(cudaStreamBeginCapture(gpu->stream, cudaStreamCaptureModeThreadLocal));
    /* A call that fails invalidates the capture, and cudaStreamEndCapture reports that. */
    cudaMemcpyAsync(gpu->on_device, gpu->staged, sizeof(kernel_input), cudaMemcpyDefault, gpu->stream);
    cudaLaunchKernel((const void *)rollout_kernel, grid, block, arguments, 0, gpu->stream);
    TRY_CUDA(cudaStreamEndCapture(gpu->stream, &graph));
    cudaError_t instantiated = cudaGraphInstantiateWithFlags(&gpu->graph, graph, 0);
    cudaGraphDestroy(graph);
    TRY_CUDA(instantiated);
    return RELIEF_OK;
}

static relief_status prepare(cuda_rollouts *gpu, int rollouts, relief_error *error) {
    TRY_CUDA(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    TRY_CUDA(cudaMallocHost((void **)&gpu->staged, sizeof(kernel_input)));
    TRY_CUDA(cudaMallocHost((void **)&gpu->costs, sizeof(float) * rollouts));
    TRY_CUDA(cudaMalloc((void **)&gpu->on_device, sizeof(kernel_input)));
    TRY_CUDA(cudaMalloc((void **)&gpu->terrain, sizeof(uint32_t) * 3 * TABLE_WORDS));
    return record_graph(gpu, rollouts, error);
}

static void destroy(rollout_backend *self) {
    cuda_rollouts *gpu = (cuda_rollouts *)self;
    if (gpu->graph) cudaGraphExecDestroy(gpu->graph);
    if (gpu->stream) cudaStreamDestroy(gpu->stream);
    cudaFreeHost(gpu->staged);
    cudaFreeHost(gpu->costs);
    cudaFree(gpu->on_device);
    cudaFree(gpu->terrain);
    free(gpu);
}

relief_status relief_rollouts_on_cuda(int rollouts, rollout_backend **opened, relief_error *error) {
    struct cudaDeviceProp properties;
    TRY(probe_gpu(&properties, error));
    cuda_rollouts *gpu = (cuda_rollouts *)calloc(1, sizeof *gpu);
    if (!gpu) return OUT_OF_MEMORY(error);
    memcpy(gpu->name, properties.name, sizeof gpu->name);
    gpu->base.run = run;
    gpu->base.destroy = destroy;
    gpu->base.hardware = gpu->name;
    relief_status status = prepare(gpu, rollouts, error);
    if (status == RELIEF_OK)
        *opened = &gpu->base;
    else
        destroy(&gpu->base);
    return status;
}
