/* The calls of cuda_runtime.h. A stream is a queue of tasks, which run when something waits for them. */
#include <stdlib.h>
#include <sys/mman.h>

#include "cuda_runtime.h"
#include "map/cuda/request.h"
#include "threads.h"

enum { MAX_TASKS = 256, MAX_ALLOCATIONS = 256 };

typedef struct task {
    enum { COPY, FILL, LAUNCH } kind;
    void *to;
    const void *from; /* The source of a copy, or the kernel. */
    size_t bytes;
    int value;
    dim3 grid, block;
    const map_data *data;
    bool is_cooperative, has_request;
    launch_request request;
} task;

typedef struct queue {
    task tasks[MAX_TASKS];
    size_t done;
    size_t count;
    struct queue *capture; /* While this is set, tasks go there. */
} queue;

struct event {
    queue *stream;
    size_t after; /* It has passed once this many tasks are done. */
};

static struct allocation {
    char *start;
    size_t bytes;
    bool on_device;
} allocations[MAX_ALLOCATIONS];

static struct allocation *allocation_holding(const void *memory) {
    for (struct allocation *a = allocations; a < allocations + MAX_ALLOCATIONS; a++)
        if ((uintptr_t)memory - (uintptr_t)a->start < a->bytes) return a;
    return NULL;
}

static void protect_device(int access) {
    for (const struct allocation *a = allocations; a < allocations + MAX_ALLOCATIONS; a++)
        if (a->on_device) mprotect(a->start, a->bytes, access);
}

static void call_kernel(const void *context) {
    const task *t = context;
    if (t->has_request)
        ((void (*)(const map_data *, launch_request))t->from)(t->data, t->request);
    else
        ((void (*)(const void *))t->from)(t->data);
}

static cudaError_t run_until(queue *stream, size_t count) {
    if (stream->done >= count) return cudaSuccess;
    protect_device(PROT_READ | PROT_WRITE);
    for (; stream->done < count; stream->done++) {
        const task *t = &stream->tasks[stream->done % MAX_TASKS];
        /* CUDA leaves a copy undefined if its ends overlap. */
        if (t->kind == COPY && (size_t)labs((char *)t->to - (const char *)t->from) < t->bytes) abort();
        if (t->kind == COPY)
            memcpy(t->to, t->from, t->bytes);
        else if (t->kind == FILL)
            memset(t->to, t->value, t->bytes);
        else
            run_grid(t->grid, t->block, t->is_cooperative, call_kernel, t);
    }
    protect_device(PROT_NONE);
    return cudaSuccess;
}

static cudaError_t enqueue(queue *stream, task t) {
    if (stream->capture) stream = stream->capture;
    if (stream->count - stream->done == MAX_TASKS) run_until(stream, stream->count);
    stream->tasks[stream->count++ % MAX_TASKS] = t;
    return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t error) { return error ? "out of memory" : "no error"; }
cudaError_t cudaGetDevice(int *device) {
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    (void)device;
    *properties = (struct cudaDeviceProp){"CUDA on the host", PROCESSORS, true};
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
    (void)kernel;
    attributes->maxThreadsPerBlock = MAX_COOPERATIVE_THREADS;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *memory) {
    const struct allocation *a = allocation_holding(memory);
    attributes->type = cudaMemoryTypeUnregistered;
    if (a) attributes->type = a->on_device ? cudaMemoryTypeDevice : cudaMemoryTypeHost;
    return cudaSuccess;
}

static cudaError_t allocate(void **memory, size_t bytes, bool on_device) {
    *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*memory == MAP_FAILED) return cudaErrorMemoryAllocation;
    struct allocation *a = allocations;
    while (a->bytes)
        a++;
    *a = (struct allocation){memset(*memory, RUBBISH, bytes), bytes, on_device};
    if (on_device) mprotect(*memory, bytes, PROT_NONE);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **memory, size_t bytes) { return allocate(memory, bytes, true); }
cudaError_t cudaMallocHost(void **memory, size_t bytes) { return allocate(memory, bytes, false); }
cudaError_t cudaFreeHost(void *memory) { return cudaFree(memory); }

cudaError_t cudaFree(void *memory) {
    if (!memory) return cudaSuccess;
    struct allocation *a = allocation_holding(memory);
    munmap(memory, a->bytes);
    *a = (struct allocation){0};
    return cudaSuccess;
}

/* As on a GPU, a copy to or from memory that is not pinned is over when the call returns. */
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind, cudaStream_t stream) {
    (void)kind;
    enqueue(stream, (task){.kind = COPY, .to = to, .from = from, .bytes = bytes});
    return allocation_holding(to) && allocation_holding(from) ? cudaSuccess : cudaStreamSynchronize(stream);
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream) {
    return enqueue(stream, (task){.kind = FILL, .to = memory, .bytes = bytes, .value = value});
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    (void)flags;
    *stream = calloc(1, sizeof **stream);
    return *stream ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    (void)flags;
    *event = calloc(1, sizeof **event);
    return *event ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return run_until(stream, stream->count); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    *event = (struct event){stream, stream->count};
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return event->stream ? run_until(event->stream, event->after) : cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    free(event);
    return cudaSuccess;
}

static task launch_task(const void *kernel, dim3 grid, dim3 block, void **arguments) {
    task t = {.kind = LAUNCH, .from = kernel, .grid = grid, .block = block, .has_request = arguments[1] != NULL};
    memcpy(&t.data, arguments[0], sizeof(void *));
    if (t.has_request) t.request = *(const launch_request *)arguments[1];
    return t;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                             cudaStream_t stream) {
    (void)shared;
    return enqueue(stream, launch_task(kernel, grid, block, arguments));
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                                        cudaStream_t stream) {
    (void)shared;
    task t = launch_task(kernel, grid, block, arguments);
    t.is_cooperative = true;
    return enqueue(stream, t);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, int mode) {
    return cudaStreamCreateWithFlags(&stream->capture, mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    *graph = stream->capture;
    stream->capture = NULL;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *ready, cudaGraph_t graph, unsigned long long flags) {
    cudaError_t result = cudaStreamCreateWithFlags(ready, (unsigned)flags);
    if (result == cudaSuccess) **ready = *graph;
    return result;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
    for (size_t i = 0; i < ready->count; i++)
        enqueue(stream, ready->tasks[i]);
    return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t ready, cudaStream_t stream) {
    (void)ready;
    (void)stream;
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return cudaStreamDestroy(graph); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) { return cudaStreamDestroy(ready); }
