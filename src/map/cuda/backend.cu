/* The CUDA back end. A frame is one upload from pinned memory and one graph launch.
 * This file keeps to what C and CUDA share, so that the tests can also run it on the host. */
#include <cuda_runtime.h>
#include <stdlib.h>

#include "map/cuda/launches.h"

#include "base/gpu.h"
#include "map/backend.h"
#include "map/cuda/attribute_launches.h"

enum { BLOCK_THREADS = 128, BLOCKS_PER_PROCESSOR = 4, UPLOAD_ALIGNMENT = 256 };

typedef struct cuda_backend {
    backend base;
    cudaError_t failure;       /* The first one. */
    cudaStream_t own_stream;   /* Graphs are recorded on it. */
    cudaStream_t stream;       /* Work runs on it. It is the user's, or else the one above. */
    cudaEvent_t uploaded;      /* Once it has passed, `staged` may be written again. */
    cudaGraphExec_t graphs[2]; /* One is for a scan, and one for an image. */
    uint8_t *staged;           /* Pinned memory: the map_data, and at INPUT_OFFSET the pixels or points. */
    uint8_t *on_device;        /* Its copy on the device. */
    unsigned blocks;
    char name[256];
} cuda_backend;

static const size_t INPUT_OFFSET = (sizeof(map_data) / UPLOAD_ALIGNMENT + 1) * UPLOAD_ALIGNMENT;

static cuda_backend *gpu_of(backend *self) { return (cuda_backend *)self; }

static bool succeeded(cuda_backend *gpu, cudaError_t result) {
    if (gpu->failure == cudaSuccess) gpu->failure = result;
    return result == cudaSuccess;
}

static relief_status failure(backend *self, relief_error *error) {
    if (gpu_of(self)->failure == cudaSuccess) return RELIEF_OK;
    return FAIL(error, RELIEF_UNAVAILABLE, "the GPU failed: %s", cudaGetErrorString(gpu_of(self)->failure));
}

static relief_status finish(backend *self, relief_error *error) {
    succeeded(gpu_of(self), cudaStreamSynchronize(gpu_of(self)->stream));
    return failure(self, error);
}

static void copy(backend *self, void *to, const void *from, size_t bytes) {
    succeeded(gpu_of(self), cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu_of(self)->stream));
}

static void zero(backend *self, void *memory, size_t bytes) {
    succeeded(gpu_of(self), cudaMemsetAsync(memory, 0, bytes, gpu_of(self)->stream));
}

/* With unified addressing, kernels reach pinned memory through the host's own pointer. */
static void *allocate(backend *self, size_t bytes, memory_kind kind) {
    void *memory;
    if (kind == VISIBLE_MEMORY) return cudaMallocHost(&memory, bytes) == cudaSuccess ? memset(memory, 0, bytes) : NULL;
    if (cudaMalloc(&memory, bytes) != cudaSuccess) return NULL;
    zero(self, memory, bytes);
    return memory;
}

static void release(backend *self, void *memory, memory_kind kind) {
    if (!memory) return;
    finish(self, NULL);
    succeeded(gpu_of(self), kind == VISIBLE_MEMORY ? cudaFreeHost(memory) : cudaFree(memory));
}

/* A stage has no request. */
static void launch(cuda_backend *gpu, const void *entry, bool once, cudaStream_t stream, const readout *request) {
    dim3 grid = {once ? 1 : gpu->blocks, 1, 1};
    dim3 block = {once ? 1u : BLOCK_THREADS, 1, 1};
    void *arguments[] = {&gpu->on_device, (void *)request};
    succeeded(gpu, cudaLaunchKernel(entry, grid, block, arguments, 0, stream));
}

#define STAGE_ROW(loop, phase, kernel, ...) {(const void *)kernel##_entry, false},
#define ONCE_ROW(phase, kernel, ...) {(const void *)kernel##_entry, true},

static void launch_stage(cuda_backend *gpu, int stage, cudaStream_t stream) {
    static const struct {
        const void *entry;
        bool once;
    } stages[STAGE_COUNT] = {EVERY_STAGE(STAGE_ROW, ONCE_ROW)};
    launch(gpu, stages[stage].entry, stages[stage].once, stream, NULL);
}

static void record_graph(cuda_backend *gpu, bool for_camera) {
    if (!succeeded(gpu, cudaStreamBeginCapture(gpu->own_stream, cudaStreamCaptureModeThreadLocal))) return;
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        if (stage_applies(stage, for_camera)) launch_stage(gpu, stage, gpu->own_stream);
    cudaGraph_t graph;
    if (!succeeded(gpu, cudaStreamEndCapture(gpu->own_stream, &graph))) return;
    cudaGraphExec_t *ready = &gpu->graphs[for_camera];
    if (*ready) cudaGraphExecDestroy(*ready);
    *ready = NULL;
    if (succeeded(gpu, cudaGraphInstantiateWithFlags(ready, graph, 0)))
        succeeded(gpu, cudaGraphUpload(*ready, gpu->stream));
    cudaGraphDestroy(graph);
}

/* The graphs hold the buffer's address, so they are recorded again when it moves. */
static bool reserve_input(backend *self, size_t input_bytes) {
    cuda_backend *gpu = gpu_of(self);
    size_t bytes = INPUT_OFFSET + input_bytes;
    if (bytes <= self->staging_bytes) return true;
    uint8_t *staged = (uint8_t *)allocate(self, bytes, VISIBLE_MEMORY);
    uint8_t *on_device = (uint8_t *)allocate(self, bytes, WORKING_MEMORY);
    if (!staged || !on_device) {
        release(self, staged, VISIBLE_MEMORY);
        release(self, on_device, WORKING_MEMORY);
        return false;
    }
    release(self, gpu->staged, VISIBLE_MEMORY);
    release(self, gpu->on_device, WORKING_MEMORY);
    gpu->staged = staged;
    gpu->on_device = on_device;
    self->staging_bytes = bytes;
    self->data_is_stale = true;
    record_graph(gpu, false);
    record_graph(gpu, true);
    return true;
}

/* The next two copy what the kernels will read to `packed`, change `input` to match, and return the size. */

static size_t pack_image(frame_input *input, const sensor_model *camera, uint8_t *packed) {
    size_t row_bytes = camera->width * (input->is_float_image ? sizeof(float) : sizeof(uint16_t));
    for (int row = 0; row < camera->height; row++)
        memcpy(packed + row * row_bytes, input->data + row * input->stride, row_bytes);
    input->stride = row_bytes;
    return row_bytes * camera->height;
}

static size_t pack_cloud(frame_input *input, uint8_t *packed) {
    bool timed = input->time_format != RELIEF_TIME_NONE;
    for (size_t i = 0; i < (size_t)input->count; i++) {
        const uint8_t *point = input->data + i * input->stride;
        float values[4] = {float_at(point + input->xyz_offsets[0]), float_at(point + input->xyz_offsets[1]),
                           float_at(point + input->xyz_offsets[2]), timed ? seconds_of_point(input, point) : 0};
        memcpy(packed + i * PACKED_POINT_BYTES, values, sizeof values);
    }
    for (int k = 0; k < 3; k++)
        input->xyz_offsets[k] = k * sizeof(float);
    input->stride = PACKED_POINT_BYTES;
    input->time_offset = 3 * sizeof(float);
    input->time_format = timed ? RELIEF_TIME_F32 : RELIEF_TIME_NONE;
    input->time_scale = 1;
    input->time_shift = 0;
    return (size_t)input->count * PACKED_POINT_BYTES;
}

static void upload(cuda_backend *gpu, const map_data *d, bool with_input) {
    succeeded(gpu, cudaEventSynchronize(gpu->uploaded));
    map_data *staged = (map_data *)gpu->staged;
    *staged = *d;
    gpu->base.data_is_stale = false;
    size_t bytes = INPUT_OFFSET;
    if (with_input) {
        uint8_t *packed = gpu->staged + INPUT_OFFSET;
        bytes += d->frame.sensor.is_camera ? pack_image(&staged->frame.input, &d->frame.sensor, packed)
                                           : pack_cloud(&staged->frame.input, packed);
        staged->frame.input.data = gpu->on_device + INPUT_OFFSET;
    }
    copy(&gpu->base, gpu->on_device, gpu->staged, bytes);
    succeeded(gpu, cudaEventRecord(gpu->uploaded, gpu->stream));
}

static void run_frame(backend *self, const map_data *d, bool input_on_device) {
    cuda_backend *gpu = gpu_of(self);
    if (gpu->failure != cudaSuccess) return;
    upload(gpu, d, !input_on_device);
    succeeded(gpu, cudaGraphLaunch(gpu->graphs[d->frame.sensor.is_camera], gpu->stream));
}

static void run_stage(backend *self, const map_data *d, bool input_on_device, int stage) {
    cuda_backend *gpu = gpu_of(self);
    if (stage == 0) upload(gpu, d, !input_on_device);
    launch_stage(gpu, stage, gpu->stream);
}

static void read_out(backend *self, const map_data *d, const readout *request) {
    cuda_backend *gpu = gpu_of(self);
    if (self->data_is_stale) upload(gpu, d, false);
    const void *entry =
        request->kind == READ_PATCHES ? (const void *)read_patches_entry : (const void *)read_cells_entry;
    launch(gpu, entry, false, gpu->stream, request);
}

#define TILES_ROW(task, kernel) {task, (const void *)kernel##_entry},
#define OTHER_ROW(task, kernel, work) TILES_ROW(task, kernel)

/* The job goes through pinned memory, which is free again once all earlier work is done. */
static void run_attributes(backend *self, const map_data *d, const attribute_job *job) {
    static const struct {
        attribute_task task;
        const void *entry;
    } stages[] = {ATTRIBUTE_STAGES(OTHER_ROW, TILES_ROW, OTHER_ROW)};
    cuda_backend *gpu = gpu_of(self);
    if (finish(self, NULL) != RELIEF_OK) return;
    if (self->data_is_stale) upload(gpu, d, false);
    *job->staged = *job;
    job->staged->map = (const map_data *)gpu->on_device;
    copy(self, job->on_device, job->staged, sizeof *job);
    dim3 grid = {gpu->blocks, 1, 1};
    dim3 block = {BLOCK_THREADS, 1, 1};
    void *arguments[] = {(void *)&job->on_device, NULL};
    for (int i = 0; i < LENGTH(stages); i++)
        if (stages[i].task == job->task)
            succeeded(gpu, cudaLaunchKernel(stages[i].entry, grid, block, arguments, 0, gpu->stream));
}

static void destroy(backend *self) {
    cuda_backend *gpu = gpu_of(self);
    release(self, gpu->staged, VISIBLE_MEMORY);
    release(self, gpu->on_device, WORKING_MEMORY);
    for (int k = 0; k < 2; k++)
        if (gpu->graphs[k]) cudaGraphExecDestroy(gpu->graphs[k]);
    if (gpu->uploaded) cudaEventDestroy(gpu->uploaded);
    if (gpu->own_stream) cudaStreamDestroy(gpu->own_stream);
    free(gpu);
}

static const backend_calls calls = {allocate,  release,  copy,           zero,    reserve_input, run_frame,
                                    run_stage, read_out, run_attributes, failure, finish,        destroy};

relief_status relief_cuda_open(const relief_map_config *config, backend **opened, relief_error *error) {
    struct cudaDeviceProp properties;
    TRY(probe_gpu(&properties, error));

    cuda_backend *gpu = (cuda_backend *)calloc(1, sizeof *gpu);
    if (!gpu) return OUT_OF_MEMORY(error);
    memcpy(gpu->name, properties.name, sizeof gpu->name);
    gpu->base.calls = &calls;
    gpu->base.hardware = gpu->name;
    gpu->base.is_device = true;
    /* Every band of an image gets the same number of blocks. */
    gpu->blocks = (unsigned)(BANDS * divide_up(BLOCKS_PER_PROCESSOR * properties.multiProcessorCount, BANDS));
    succeeded(gpu, cudaStreamCreateWithFlags(&gpu->own_stream, cudaStreamNonBlocking));
    succeeded(gpu, cudaEventCreateWithFlags(&gpu->uploaded, cudaEventDisableTiming));
    gpu->stream = config->compute.cuda_stream ? (cudaStream_t)config->compute.cuda_stream : gpu->own_stream;

    relief_status status = failure(&gpu->base, error);
    if (status == RELIEF_OK) status = reserve_input(&gpu->base, 0) ? failure(&gpu->base, error) : OUT_OF_MEMORY(error);
    if (status == RELIEF_OK)
        *opened = &gpu->base;
    else
        destroy(&gpu->base);
    return status;
}
