/* As much of the CUDA runtime as Relief uses, on the host. It is strict where a real GPU is unforgiving:
 * threads run in shuffled order, work waits in a queue until something synchronises, new memory holds rubbish,
 * and the host faults if it touches device memory. gpu_nan.h adds the bits that a GPU gives to NaN. */
#ifndef RELIEF_TESTS_CUDA_RUNTIME_H
#define RELIEF_TESTS_CUDA_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define __global__
#define __shared__ __attribute__((section("cuda_shared")))
void __syncwarp(void);
void __syncthreads(void);
/* NOLINTEND(bugprone-reserved-identifier) */

/* It stands for cooperative_groups::this_grid().sync(). */
void sync_grid_on_host(void);

static inline void atomicOr(uint32_t *word, uint32_t bits) { *word |= bits; }

typedef struct dim3 {
    unsigned x, y, z;
} dim3;

extern dim3 threadIdx;
extern dim3 blockIdx;
extern dim3 blockDim;
extern dim3 gridDim;

typedef enum cudaError_t { cudaSuccess, cudaErrorMemoryAllocation } cudaError_t;
enum { cudaMemcpyDefault, cudaStreamCaptureModeThreadLocal, cudaStreamNonBlocking, cudaEventDisableTiming };

typedef struct queue *cudaStream_t, *cudaGraph_t, *cudaGraphExec_t;
typedef struct event *cudaEvent_t;

struct cudaDeviceProp {
    char name[256];
    int multiProcessorCount;
    int cooperativeLaunch;
};

struct cudaFuncAttributes {
    int maxThreadsPerBlock;
};

struct cudaPointerAttributes {
    enum { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice } type;
};

const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device);
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *memory);

cudaError_t cudaMalloc(void **memory, size_t bytes);
cudaError_t cudaMallocHost(void **memory, size_t bytes);
cudaError_t cudaFree(void *memory);
cudaError_t cudaFreeHost(void *memory);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind, cudaStream_t stream);
cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventDestroy(cudaEvent_t event);

/* A kernel takes one pointer. The second of the arguments is the mapper's launch_request, or NULL for none. */
cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                             cudaStream_t stream);
cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                                        cudaStream_t stream);
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, int mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *ready, cudaGraph_t graph, unsigned long long flags);
cudaError_t cudaGraphUpload(cudaGraphExec_t ready, cudaStream_t stream);
cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready);

#endif
