#include "replay.h"

#include <relief/archive.h>
#include <relief/attributes.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef WITH_CUDA_RUNTIME
#include <cuda_runtime.h>
#endif

#include "base/buffer.h"
#include "base/error.h"
#include "carried_part.h"
#include "sim/drive.h"

#include "map/mapper.h"

enum { FLOAT_CAMERA = 2 };

relief_error replay_error;

void require_ok(relief_status status) {
    if (status == RELIEF_OK) return;
    fprintf(stderr, "%s\n", replay_error.message);
    exit(1);
}

/* ---- The drives ---- */

/* It has hazards, grass, stairs, a walker and faulty odometry. */
static sim_drive hazard_drive(void) {
    sim_drive drive = sim_demo_drive();
    drive.seconds = 2;
    drive.speed = 5;
    drive.odometry.jumps[0].time = 0.7;
    sim_add_box(&drive.world, 5, -2, 0.4, 0.4, -1, 2)->velocity[1] = 3;
    relief_robot *robot = &drive.rig.config.robot;
    sim_add_box(&drive.world, 4, 0, 4, 2, -1, 0.4)->free_path = 0.6;
    for (int step = 0; step < 4; step++)
        sim_add_box(&drive.world, 8.5, 2 + 0.15 * step, 1.5, 2 - 0.3 * step, -1, 0.12 * (step + 1));
    robot->max_grass = 0.6f;
    robot->max_stair_deg = 40;
    robot->body[robot->body_count++] = (relief_box){{-1, 0, 0}, {-0.5f, 0.3f, 1.1f}};
    drive.sensors[sim_add_camera(&drive, 450, 151, 0)].pitch_error = 1.5 * DEGREE;
    drive.sensors[sim_add_lidar(&drive, 9001)].sweep = 0.1;
    return drive;
}

/* It races north, which moves the layers back in their memory. It has fine cells, a coarse camera with the centroid
 * reducer, and a jump that empties the window. */
static sim_drive racing_drive(void) {
    sim_drive drive = hazard_drive();
    drive.seconds = 1.2;
    drive.weave = 6;
    drive.speed = 9;
    drive.rig.config.map.resolution = 0.04;
    drive.rig.config.map.size = 4;
    drive.odometry.jumps[1].time = 0.9;
    drive.odometry.jumps[1].by[0] = 2.5;
    drive.rig.sensors[sim_add_camera(&drive, 97, 61, PI)].config.reducer = RELIEF_REDUCER_CENTROID;
    return drive;
}

/* It works from the end, since the floats take the place of the 16-bit pixels. */
static void convert_to_floats(relief_depth_image *image, void *pixels) {
    for (int i = image->width * image->height - 1; i >= 0; i--) {
        float metres = 0.001f * (float)((uint16_t *)pixels)[i];
        memcpy((float *)pixels + i, &metres, sizeof metres);
    }
    image->format = RELIEF_DEPTH_F32;
}

const recording *recorded_drive(int number) {
    static recording recordings[DRIVES];
    recording *r = &recordings[number];
    if (r->count) return r;
    sim_drive drive = number == 0 ? hazard_drive() : racing_drive();
    r->rig = drive.rig;
    for (; r->count < MAX_RECORDED_FRAMES; r->count++) {
        relief_frame *frame = &r->frames[r->count];
        r->bytes[r->count] = sim_frame_bytes(&drive);
        void *memory = malloc(r->bytes[r->count]);
        if (!memory) abort();
        if (!sim_next_frame(&drive, memory, frame)) {
            free(memory);
            break;
        }
        add_carried_part(frame, memory);
        /* Every other frame has a trajectory, so that scans are deskewed in both ways. */
        if (r->count % 2) sim_add_trajectory(&drive, frame);
        if (frame->sensor == FLOAT_CAMERA) convert_to_floats(&frame->image, memory);
    }
    return r;
}

/* ---- Attributes ---- */

enum { NUMBER, COLOUR, FEW_CLASSES, MANY_CLASSES, ATTRIBUTES };

const recording *with_attributes(const recording *r) {
    static recording copy;
    copy = *r;
    copy.rig.config.attributes =
        (relief_attribute_config){.count = ATTRIBUTES,
                                  .list = {{.name = "number"},
                                           {.name = "colour", .type = RELIEF_ATTRIBUTE_COLOUR},
                                           {.name = "few", .type = RELIEF_ATTRIBUTE_CLASS},
                                           {.name = "many", .type = RELIEF_ATTRIBUTE_CLASS}},
                                  .class_count = 3,
                                  .classes = {{.attribute = FEW_CLASSES, .id = 191, .cost = 60},
                                              {.attribute = MANY_CLASSES, .id = 5, .cost = RELIEF_COST_LETHAL},
                                              {.attribute = MANY_CLASSES, .id = 0, .is_ignored = true}}};
    return &copy;
}

/* The numbers straddle two coordinates, so they are of every size, and some are NaN. */
static void add_fields(relief_cloud *cloud) {
    const char *bytes = cloud->points;
    cloud->fields[NUMBER] = (relief_field){bytes + 2, cloud->point_bytes, RELIEF_FORMAT_F32};
    cloud->fields[COLOUR] = (relief_field){bytes + 4, cloud->point_bytes, RELIEF_FORMAT_BGR8};
    cloud->fields[FEW_CLASSES] = (relief_field){bytes + 7, cloud->point_bytes, RELIEF_FORMAT_U8};
    cloud->fields[MANY_CLASSES] = (relief_field){bytes + 1, cloud->point_bytes, RELIEF_FORMAT_U8};
}

static void add_depth_as_picture(replay *run, const relief_frame *frame, int attribute) {
    relief_picture picture = {.pixels = frame->image.pixels,
                              .width = frame->image.width,
                              .height = frame->image.height,
                              .pixel_bytes = frame->image.format == RELIEF_DEPTH_F32 ? 4 : 2,
                              .format = attribute == NUMBER ? RELIEF_FORMAT_U16 : RELIEF_FORMAT_U8,
                              .attribute = attribute,
                              .on_device = frame->image.on_device};
    require_ok(relief_map_add_picture(run->map, frame->sensor, &picture, &frame->pose, &replay_error));
}

/* ---- Frames in device memory and pinned memory ---- */

#ifdef WITH_CUDA_RUNTIME

static void *open_stream(void) {
    cudaStream_t stream = NULL;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

static void close_stream(void *stream) {
    if (stream) cudaStreamDestroy(stream);
}

static void move_to_device(replay *run, relief_frame *frame, size_t bytes) {
    const void **data = frame->image.pixels ? &frame->image.pixels : &frame->cloud.points;
    cudaMalloc(&run->device_frame, bytes);
    cudaMemcpyAsync(run->device_frame, *data, bytes, cudaMemcpyDefault, run->rig.config.compute.cuda_stream);
    *data = run->device_frame;
    frame->image.on_device = true;
    frame->cloud.on_device = true;
}

static void move_to_pinned(replay *run, relief_frame *frame, size_t bytes) {
    const void **data = frame->image.pixels ? &frame->image.pixels : &frame->cloud.points;
    if (cudaMallocHost(&run->pinned_frame, bytes) != cudaSuccess) abort();
    *data = memcpy(run->pinned_frame, *data, bytes);
}

static void free_pinned(replay *run) { cudaFreeHost(run->pinned_frame); }

static void check_cost_on_device(replay *run) {
    cudaStream_t stream = run->rig.config.compute.cuda_stream;
    relief_grid on_device = relief_map_device_layer(run->map, RELIEF_LAYER_COST);
    size_t cells = (size_t)on_device.width * on_device.height;
    void *cost = malloc(cells);
    cudaMemcpyAsync(cost, on_device.values, cells, cudaMemcpyDefault, stream);
    cudaStreamSynchronize(stream);
    if (memcmp(cost, relief_map_layer(run->map, RELIEF_LAYER_COST).values, cells) != 0)
        require_ok(REFUSE(&replay_error, "the cost on the device differs from the cost on the host"));
    free(cost);
    cudaFree(run->device_frame);
}

#else

/* Without the runtime no CUDA variant starts, so no frame goes to a device. */
static void *open_stream(void) { return NULL; }
static void close_stream(void *stream) { (void)stream; }

static void move_to_device(replay *run, relief_frame *frame, size_t bytes) {
    (void)run;
    (void)frame;
    (void)bytes;
    abort();
}

static void move_to_pinned(replay *run, relief_frame *frame, size_t bytes) { move_to_device(run, frame, bytes); }
static void free_pinned(replay *run) { (void)run; }

static void check_cost_on_device(replay *run) {
    (void)run;
    abort();
}

#endif

/* ---- Replaying ---- */

bool replay_start(replay *run, const recording *r, variant v) {
    *run = (replay){.recording = r, .variant = v, .rig = r->rig};
    run->rig.config.compute.backend = v.backend;
    run->rig.config.compute.simd = v.simd;
    run->rig.config.compute.threads = v.threads;
    run->rig.config.compute.cuda_stream = v.on_device ? open_stream() : NULL;
    relief_status status = relief_map_create_for_rig(&run->rig, &run->map, &replay_error);
    if (status == RELIEF_UNAVAILABLE) return false;
    require_ok(status);
    require_ok(relief_survey_create(run->map, &run->survey, &replay_error));
    return true;
}

void replay_stop(replay *run) {
    relief_survey_destroy(run->survey);
    relief_map_destroy(run->map);
    close_stream(run->rig.config.compute.cuda_stream);
}

void replay_add_frame(replay *run, int frame) {
    /* Two threads come and go as the times decide, which must not show either. */
    run->map->backend->keeps_threads = run->variant.threads > 2;
    const double height_error = 0.05;
    const recording *r = run->recording;
    bool is_returning = frame >= r->count;
    int recorded = is_returning ? r->count - 3 * (frame + 1 - r->count) : frame;
    relief_frame copy = r->frames[recorded];
    if (is_returning) {
        copy.pose.position[2] += height_error;
        copy.cloud.time.other_pose.position[2] += height_error;
    }
    if (run->variant.on_device) move_to_device(run, &copy, r->bytes[recorded]);
    bool is_pinned = run->variant.is_pinned && frame / 2 % 2;
    if (is_pinned) move_to_pinned(run, &copy, r->bytes[recorded]);
    bool has_attributes = run->rig.config.attributes.count > 0;
    if (has_attributes && !copy.image.pixels) add_fields(&copy.cloud);
    require_ok(relief_map_add_frame(run->map, &copy, &replay_error));
    if (has_attributes && copy.image.pixels) add_depth_as_picture(run, &copy, frame % ATTRIBUTES);
    if (!is_pinned) return;
    memset(run->pinned_frame, 0, r->bytes[recorded]);
    free_pinned(run);
}

void replay_end_frame(replay *run) {
    if (run->variant.on_device) check_cost_on_device(run);
    require_ok(relief_survey_drain(run->survey, &replay_error));
}

void *replay_read_survey(replay *run, relief_layer layer, relief_region *extent) {
    require_ok(relief_survey_capture(run->survey, &replay_error));
    *extent = relief_survey_extent(run->survey);
    void *values = malloc((size_t)(extent->width * extent->height) * sizeof(float));
    require_ok(relief_survey_read(run->survey, layer, *extent, values, &replay_error));
    return values;
}

/* ---- Saving and resuming ---- */

typedef struct memory_archive {
    relief_archive base;
    buffer contents;
    size_t bytes_read;
} memory_archive;

static relief_status exchange_in_memory(relief_archive *self, const relief_array *array) {
    memory_archive *archive = (memory_archive *)self;
    size_t bytes = array->columns * relief_value_bytes(array->type);
    for (size_t row = 0; row < array->rows; row++) {
        char *values = (char *)array->values + row * array->row_bytes;
        if (self->is_loading) {
            memcpy(values, (char *)archive->contents.data + archive->bytes_read, bytes);
            archive->bytes_read += bytes;
        } else {
            TRY(relief_buffer_append(&archive->contents, values, bytes, &replay_error));
        }
    }
    return RELIEF_OK;
}

static void exchange_state(replay *run, relief_archive *archive) {
    require_ok(relief_map_archive(run->map, NULL, archive));
    require_ok(relief_survey_archive(run->survey, archive));
}

void replay_save_and_resume(replay *run) {
    memory_archive archive = {.base = {.exchange = exchange_in_memory, .error = &replay_error}};
    exchange_state(run, &archive.base);
    relief_survey_destroy(run->survey);
    relief_map_destroy(run->map);
    require_ok(relief_map_create_for_rig(&run->rig, &run->map, &replay_error));
    require_ok(relief_survey_create(run->map, &run->survey, &replay_error));
    archive.base.is_loading = true;
    exchange_state(run, &archive.base);
    relief_buffer_free(&archive.contents);
}
