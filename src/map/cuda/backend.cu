/* The CUDA back end. A frame is an upload from pinned memory and one graph launch.
 * This file keeps to what C and CUDA share, so that the tests can also run it on the host. */
#include <cuda_runtime.h>
#include <stdlib.h>

#include "map/cuda/launches.h"

#include "base/gpu.h"
#include "map/backend.h"
#include "map/cuda/attribute_launches.h"

enum { BLOCK_THREADS = 128, BLOCKS_PER_PROCESSOR = 4, UPLOAD_ALIGNMENT = 256 };

/* An image is sent in pieces of about this many bytes, so that one is uploaded while the next is copied. */
enum { UPLOAD_PIECE = 1 << 18 };

/* Where a row of stages.h runs. */
typedef struct stage_launch {
    const void *entry;
    grid_shape shape;
    uint64_t bit; /* In a launch_request for that entry point. */
} stage_launch;

typedef struct cuda_backend {
    backend base;
    cudaError_t failure;       /* The first one. */
    cudaStream_t own_stream;   /* Graphs are recorded on it. */
    cudaStream_t stream;       /* Work runs on it. It is the user's, or else the one above. */
    cudaEvent_t uploaded;      /* Once it has passed, `staged` may be written again. */
    cudaGraphExec_t graphs[2]; /* One is for a scan, and one for an image. */
    uint8_t *staged;           /* Pinned memory: the map_data, and at INPUT_OFFSET the pixels or points. */
    uint8_t *on_device;        /* Its copy on the device. */
    grid_shape shape;          /* For the kernels that have no barriers. */
    stage_launch stages[STAGE_COUNT];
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

#define STAGE_ROW(...) {NULL, NULL},
#define ONCE_ROW(phase, kernel, ...) {(const void *)kernel##_entry, (const void *)after_##kernel##_entry},

static void plan_launches(cuda_backend *gpu, int processors) {
    static const struct { const void *own_entry, *next_entry; } rows[STAGE_COUNT] = {EVERY_STAGE(STAGE_ROW, ONCE_ROW)};
    const void *entry = (const void *)first_entry;
    uint64_t bit = 1;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        stage_launch *planned = &gpu->stages[stage];
        if (rows[stage].own_entry) {
            planned->entry = rows[stage].own_entry;
            planned->shape = shape_of(1, WARP);
            planned->bit = 1;
            entry = rows[stage].next_entry;
            bit = 1;
        } else {
            planned->entry = entry;
            succeeded(gpu, fit_cooperative_grid(entry, processors, &planned->shape));
            planned->bit = bit;
            bit <<= 1;
        }
    }
    gpu->shape = shape_of(BLOCKS_PER_PROCESSOR * processors, BLOCK_THREADS);
}

/* Launches some of the stages that share an entry point. One alone meets no barrier. */
static void launch_stages(cuda_backend *gpu, const stage_launch *at, uint64_t stages, cudaStream_t stream) {
    launch_request request;
    memset(&request, 0, sizeof request);
    request.stages = stages;
    void *arguments[] = {&gpu->on_device, &request};
    bool are_several = (stages & (stages - 1)) != 0;
    if (are_several)
        succeeded(gpu, cudaLaunchCooperativeKernel(at->entry, at->shape.grid, at->shape.block, arguments, 0, stream));
    else
        succeeded(gpu, cudaLaunchKernel(at->entry, at->shape.grid, at->shape.block, arguments, 0, stream));
}

static void launch_frame(cuda_backend *gpu, bool for_camera, cudaStream_t stream) {
    uint64_t stages = 0;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        const stage_launch *at = &gpu->stages[stage];
        if (stage_applies(stage, for_camera)) stages |= at->bit;
        if (stage + 1 < STAGE_COUNT && at[1].entry == at->entry) continue;
        if (stages) launch_stages(gpu, at, stages, stream);
        stages = 0;
    }
}

static void record_graph(cuda_backend *gpu, bool for_camera) {
    if (!succeeded(gpu, cudaStreamBeginCapture(gpu->own_stream, cudaStreamCaptureModeThreadLocal))) return;
    launch_frame(gpu, for_camera, gpu->own_stream);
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

/* Queues the upload of a range of `staged`. */
static void send_staged(cuda_backend *gpu, size_t start, size_t end) {
    copy(&gpu->base, gpu->on_device + start, gpu->staged + start, end - start);
}

static size_t bytes_in_row(const frame_input *input, const sensor_model *camera) {
    return camera->width * (input->is_float_image ? sizeof(float) : sizeof(uint16_t));
}

/* The next two send only what the kernels will read, and change `input` to match. */

static void send_packed_image(cuda_backend *gpu, frame_input *input, const sensor_model *camera) {
    size_t row_bytes = bytes_in_row(input, camera);
    size_t sent = INPUT_OFFSET;
    size_t end = INPUT_OFFSET;
    for (int row = 0; row < camera->height; row++) {
        memcpy(gpu->staged + end, input->data + row * input->stride, row_bytes);
        end += row_bytes;
        if (end - sent < UPLOAD_PIECE && row + 1 < camera->height) continue;
        send_staged(gpu, sent, end);
        sent = end;
    }
    input->stride = row_bytes;
}

static void send_packed_cloud(cuda_backend *gpu, frame_input *input) {
    uint8_t *packed = gpu->staged + INPUT_OFFSET;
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
    if (input->count) send_staged(gpu, INPUT_OFFSET, INPUT_OFFSET + (size_t)input->count * PACKED_POINT_BYTES);
}

static bool is_pinned(const void *memory) {
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, memory) == cudaSuccess && attributes.type == cudaMemoryTypeHost;
}

/* Sends the pixels or points as they lie, if they are pinned and there is room for them. */
static bool send_in_place(cuda_backend *gpu, const frame_description *frame) {
    const frame_input *input = &frame->input;
    size_t bytes = frame->sensor.is_camera
                       ? (frame->sensor.height - 1) * input->stride + bytes_in_row(input, &frame->sensor)
                       : input->count * input->stride;
    bool fits = bytes > 0 && bytes <= gpu->base.staging_bytes - INPUT_OFFSET;
    if (!fits || !is_pinned(input->data) || !is_pinned(input->data + bytes - 1)) return false;
    copy(&gpu->base, gpu->on_device + INPUT_OFFSET, input->data, bytes);
    return true;
}

/* Tells whether the upload reads the caller's own memory. */
static bool upload(cuda_backend *gpu, const map_data *d, bool with_input) {
    succeeded(gpu, cudaEventSynchronize(gpu->uploaded));
    map_data *staged = (map_data *)gpu->staged;
    *staged = *d;
    gpu->base.data_is_stale = false;
    bool is_in_place = with_input && send_in_place(gpu, &d->frame);
    if (with_input && !is_in_place) {
        if (d->frame.sensor.is_camera)
            send_packed_image(gpu, &staged->frame.input, &d->frame.sensor);
        else
            send_packed_cloud(gpu, &staged->frame.input);
    }
    if (with_input) staged->frame.input.data = gpu->on_device + INPUT_OFFSET;
    send_staged(gpu, 0, sizeof *staged);
    succeeded(gpu, cudaEventRecord(gpu->uploaded, gpu->stream));
    return is_in_place;
}

/* The caller may reuse its memory on return. The kernels are queued first, so that waiting for that delays nothing. */
static void run_frame(backend *self, const map_data *d, bool input_on_device) {
    cuda_backend *gpu = gpu_of(self);
    if (gpu->failure != cudaSuccess) return;
    bool reads_caller = upload(gpu, d, !input_on_device);
    succeeded(gpu, cudaGraphLaunch(gpu->graphs[d->frame.sensor.is_camera], gpu->stream));
    if (reads_caller) succeeded(gpu, cudaEventSynchronize(gpu->uploaded));
}

static void run_stage(backend *self, const map_data *d, bool input_on_device, int stage) {
    cuda_backend *gpu = gpu_of(self);
    if (stage == 0 && upload(gpu, d, !input_on_device)) finish(self, NULL);
    launch_stages(gpu, &gpu->stages[stage], gpu->stages[stage].bit, gpu->stream);
}

static void read_out(backend *self, const map_data *d, const readout *reading) {
    cuda_backend *gpu = gpu_of(self);
    if (self->data_is_stale) upload(gpu, d, false);
    const void *entry =
        reading->kind == READ_PATCHES ? (const void *)read_patches_entry : (const void *)read_cells_entry;
    launch_request request = {0, *reading};
    void *arguments[] = {&gpu->on_device, &request};
    succeeded(gpu, cudaLaunchKernel(entry, gpu->shape.grid, gpu->shape.block, arguments, 0, gpu->stream));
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
    void *arguments[] = {(void *)&job->on_device, NULL};
    for (int i = 0; i < LENGTH(stages); i++)
        if (stages[i].task == job->task)
            succeeded(gpu,
                      cudaLaunchKernel(stages[i].entry, gpu->shape.grid, gpu->shape.block, arguments, 0, gpu->stream));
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
    plan_launches(gpu, properties.multiProcessorCount);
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
