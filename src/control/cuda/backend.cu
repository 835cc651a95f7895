/* The CUDA back end. A control cycle is one graph. It uploads the problem from pinned memory, and one thread for each
 * rollout writes its cost back to pinned memory. This file uses only what C and CUDA share, so that the tests can also
 * run it on the host. */
#include <cuda_runtime.h>
#include <stdlib.h>

#define LANES 1
#include "base/gpu.h"
#include "control/backend.h"
#include "control/cuda/loops.h"
#include "control/kernels/rollout.h"
#include "control/kernels/tables.h"

/* A rollout is serial, so its latency sets the time. Small blocks spread the warps over all the multiprocessors. */
enum { BLOCK_THREADS = 32 };

typedef struct kernel_input {
    mppi_problem problem;
    float *costs;
} kernel_input;

typedef struct table_input {
    table_job job;
    terrain_window window;
} table_input;

typedef struct cuda_rollouts {
    rollout_backend base;
    cudaStream_t stream;
    cudaGraphExec_t graph;
    kernel_input *staged, *on_device;
    table_input *staged_tables, *tables; /* In pinned memory, which holds the host's window, and on the device. */
    grid_shape table_shape;
    float *costs; /* In pinned memory. */
    char name[256];
} cuda_rollouts;

static __global__ void rollout_kernel(const kernel_input *__restrict__ input) {
    int rollout = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    roll_out(&input->problem, input->problem.nominal[nominal_of(rollout)], rollout, input->costs + rollout);
}

static __global__ void table_kernel(table_input *input) { run_table_job(&input->window, &input->job); }

#define TRY_CUDA(call)                                                                                                 \
    do {                                                                                                               \
        cudaError_t result = (call);                                                                                   \
        if (result != cudaSuccess)                                                                                     \
            return FAIL(error, RELIEF_UNAVAILABLE, "the GPU failed: %s", cudaGetErrorString(result));                  \
    } while (0)

/* Queues a copy of the tables that rollouts read, or only of the one that movers change. */
static relief_status copy_tables(cuda_rollouts *gpu, terrain_window *to, const terrain_window *from, bool only_near,
                                 relief_error *error) {
    int side = gpu->base.window->grid.width;
    size_t bytes = sizeof(uint32_t) * side * side;
    TRY_CUDA(cudaMemcpyAsync(to->near, from->near, bytes, cudaMemcpyDefault, gpu->stream));
    if (only_near) return RELIEF_OK;
    TRY_CUDA(cudaMemcpyAsync(to->blocked, from->blocked, bytes, cudaMemcpyDefault, gpu->stream));
    TRY_CUDA(cudaMemcpyAsync(to->surface, from->surface, bytes, cudaMemcpyDefault, gpu->stream));
    return RELIEF_OK;
}

/* The host needs the tables and the costs too, to check the solution that it makes from the rollouts. */
static relief_status fill_on_device(rollout_backend *self, const table_job *job, relief_error *error) {
    cuda_rollouts *gpu = (cuda_rollouts *)self;
    terrain_window *window = self->window;
    bool only_movers = !job->terrain.cost.values;
    size_t job_bytes = only_movers ? sizeof *job : offsetof(table_input, window) + offsetof(terrain_window, cost);
    gpu->staged_tables->job = *job;
    TRY_CUDA(cudaMemcpyAsync(gpu->tables, gpu->staged_tables, job_bytes, cudaMemcpyDefault, gpu->stream));
    void *arguments[] = {&gpu->tables, NULL};
    grid_shape shape = gpu->table_shape;
    TRY_CUDA(
        cudaLaunchCooperativeKernel((const void *)table_kernel, shape.grid, shape.block, arguments, 0, gpu->stream));
    TRY(copy_tables(gpu, window, &gpu->tables->window, only_movers, error));
    size_t cells = (size_t)window->grid.width * window->grid.width;
    if (!only_movers)
        TRY_CUDA(cudaMemcpyAsync(window->cost, gpu->tables->window.cost, cells, cudaMemcpyDefault, gpu->stream));
    TRY_CUDA(cudaStreamSynchronize(gpu->stream));
    return RELIEF_OK;
}

static relief_status run(rollout_backend *self, const mppi_problem *p, bool terrain_changed, const float **costs,
                         relief_error *error) {
    cuda_rollouts *gpu = (cuda_rollouts *)self;
    terrain_window *window = &gpu->tables->window;
    if (terrain_changed) TRY(copy_tables(gpu, window, self->window, false, error));
    gpu->staged->problem = *p;
    gpu->staged->costs = gpu->costs;
    terrain_tables *terrain = &gpu->staged->problem.terrain;
    terrain->blocked = window->blocked;
    terrain->near = window->near;
    terrain->surface = window->surface;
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

static relief_status prepare(cuda_rollouts *gpu, int rollouts, int processors, relief_error *error) {
    TRY_CUDA(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    TRY_CUDA(cudaMallocHost((void **)&gpu->staged, sizeof(kernel_input)));
    TRY_CUDA(cudaMallocHost((void **)&gpu->costs, sizeof(float) * rollouts));
    TRY_CUDA(cudaMalloc((void **)&gpu->on_device, sizeof(kernel_input)));
    TRY_CUDA(cudaMallocHost((void **)&gpu->staged_tables, sizeof(table_input)));
    memset(gpu->staged_tables, 0, sizeof(table_input));
    gpu->base.window = &gpu->staged_tables->window;
    TRY_CUDA(cudaMalloc((void **)&gpu->tables, sizeof(table_input)));
    TRY_CUDA(cudaMemsetAsync(gpu->tables, 0, sizeof(table_input), gpu->stream));
    TRY_CUDA(fit_cooperative_grid((const void *)table_kernel, processors, &gpu->table_shape));
    TRY_CUDA(cudaStreamSynchronize(gpu->stream));
    return record_graph(gpu, rollouts, error);
}

static void destroy(rollout_backend *self) {
    cuda_rollouts *gpu = (cuda_rollouts *)self;
    if (gpu->graph) cudaGraphExecDestroy(gpu->graph);
    if (gpu->stream) cudaStreamDestroy(gpu->stream);
    cudaFreeHost(gpu->staged);
    cudaFreeHost(gpu->costs);
    cudaFree(gpu->on_device);
    cudaFreeHost(gpu->staged_tables);
    cudaFree(gpu->tables);
    free(gpu);
}

relief_status relief_rollouts_on_cuda(int rollouts, rollout_backend **opened, relief_error *error) {
    struct cudaDeviceProp properties;
    TRY(probe_gpu(&properties, error));
    cuda_rollouts *gpu = (cuda_rollouts *)calloc(1, sizeof *gpu);
    if (!gpu) return OUT_OF_MEMORY(error);
    memcpy(gpu->name, properties.name, sizeof gpu->name);
    gpu->base.run = run;
    gpu->base.fill_on_device = fill_on_device;
    gpu->base.destroy = destroy;
    gpu->base.hardware = gpu->name;
    relief_status status = prepare(gpu, rollouts, properties.multiProcessorCount, error);
    if (status == RELIEF_OK)
        *opened = &gpu->base;
    else
        destroy(&gpu->base);
    return status;
}
