/* Holds every back end, vector width and thread count to the same bytes, on drives that reach every stage.
 * The last line is the hash, by which a build for another processor is compared with this one. */
#include <inttypes.h>
#include <relief/archive.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef WITH_CUDA_RUNTIME
#include <cuda_runtime.h>
#endif

#include "base/buffer.h"
#include "sim/drive.h"

enum { SKIPPED = 77, DRIVES = 2 };

typedef struct variant {
    relief_backend backend;
    relief_simd simd;
    int threads;
    bool resumes;         /* it is saved and resumed on the way back */
    bool stays_on_device; /* frames come from device memory, on the caller's stream, and the cost is read there */
} variant;

typedef struct recorded {
    relief_rig rig;
    relief_frame frames[64];
    size_t bytes[64];
    int count;
} recorded;

static relief_error error;

static void check(relief_status status) {
    if (status != RELIEF_OK) fprintf(stderr, "%s\n", error.message), exit(1);
}

static void mix(uint64_t *hash, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        *hash = (*hash ^ ((const uint8_t *)data)[i]) * 0x100000001B3u;
}

static void mix_voxel(const relief_voxel *voxel, void *hash) { mix(hash, voxel, 3 * sizeof(double)); }

/* The first drive has hazards, a walker and faulty odometry. The second races north, which moves the planes back in
 * their memory, with fine cells, a coarse float camera, the centroid reducer, and a jump that drops the window. */
static sim_drive drive_numbered(int number) {
    sim_drive drive = sim_demo_drive();
    drive.seconds = 2, drive.speed = 5;
    drive.odometry.jumps[0].time = 0.7;
    sim_add_box(&drive.world, 5, -2, 0.4, 0.4, -1, 2)->velocity[1] = 3;
    drive.rig.config.robot.body[drive.rig.config.robot.body_count++] = (relief_box){{-1, 0, 0}, {-0.5f, 0.3f, 1.1f}};
    drive.sensors[sim_add_camera(&drive, 450, 151, 0)].pitch_error = 1.5 * DEGREE;
    drive.sensors[sim_add_lidar(&drive, 9001)].sweep = 0.1;
    if (number == 0) return drive;

    drive.seconds = 1.2, drive.weave = 6, drive.speed = 9;
    drive.rig.config.map.resolution = 0.04, drive.rig.config.map.size = 4;
    drive.odometry.jumps[1].time = 0.9, drive.odometry.jumps[1].by[0] = 2.5;
    drive.rig.sensors[sim_add_camera(&drive, 97, 61, PI)].config.reducer = RELIEF_REDUCER_CENTROID;
    return drive;
}

static void record(sim_drive drive, recorded *r) {
    r->rig = drive.rig;
    for (r->count = 0;; r->count++) {
        relief_frame *frame = &r->frames[r->count];
        void *memory = malloc(r->bytes[r->count] = sim_frame_bytes(&drive));
        if (!sim_next_frame(&drive, memory, frame)) return free(memory);
        if (frame->sensor != 2) continue;
        for (int i = frame->image.width * frame->image.height - 1; i >= 0; i--) {
            float metres = 0.001f * (float)((uint16_t *)memory)[i];
            memcpy((float *)memory + i, &metres, sizeof metres);
        }
        frame->image.format = RELIEF_DEPTH_F32;
    }
}

static void mix_frame(uint64_t *hash, relief_map *map, bool every_layer) {
    for (int layer = every_layer ? 0 : RELIEF_LAYER_COST; layer <= RELIEF_LAYER_COST + every_layer; layer++) {
        relief_grid grid = relief_map_layer(map, layer);
        mix(hash, grid.values, relief_layer_describe(layer).value_bytes * grid.width * grid.height);
    }
    relief_frame_report report;
    check(relief_map_report(map, &report, &error));
    mix(hash, report.dropped, sizeof report.dropped), mix(hash, &(float){(float)report.height_error}, sizeof(float));
}

static void mix_survey(uint64_t *hash, relief_survey *survey) {
    check(relief_survey_capture(survey, &error));
    relief_region extent = relief_survey_extent(survey);
    size_t cells = (size_t)(extent.width * extent.height);
    void *values = malloc(cells * sizeof(float));
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        check(relief_survey_read(survey, layer, extent, values, &error));
        mix(hash, values, cells * relief_layer_describe(layer).value_bytes);
    }
    free(values);
}

#ifdef WITH_CUDA_RUNTIME
static void *open_stream(void) {
    cudaStream_t stream = NULL;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

static void close_stream(void *stream) {
    if (stream) cudaStreamDestroy(stream);
}

static void add_on_device(relief_map *map, relief_frame frame, size_t bytes, cudaStream_t stream) {
    const void **data = frame.image.pixels ? &frame.image.pixels : &frame.cloud.points;
    void *memory;
    cudaMalloc(&memory, bytes);
    cudaMemcpyAsync(memory, *data, bytes, cudaMemcpyDefault, stream);
    *data = memory, frame.image.on_device = frame.cloud.on_device = true;
    check(relief_map_add_frame(map, &frame, &error));

    relief_grid lent = relief_map_device_layer(map, RELIEF_LAYER_COST);
    size_t cells = (size_t)lent.width * lent.height;
    void *cost = malloc(cells);
    cudaMemcpyAsync(cost, lent.values, cells, cudaMemcpyDefault, stream);
    cudaStreamSynchronize(stream);
    if (memcmp(cost, relief_map_layer(map, RELIEF_LAYER_COST).values, cells) != 0)
        fputs("the cost on the device differs\n", stderr), exit(1);
    free(cost), cudaFree(memory);
}
#else
static void *open_stream(void) { return NULL; }
static void close_stream(void *stream) { (void)stream; }
static void add_on_device(relief_map *map, relief_frame frame, size_t bytes, void *stream) {
    (void)map, (void)frame, (void)bytes, (void)stream, abort();
}
#endif

typedef struct memory_archive {
    relief_archive base;
    buffer contents;
    size_t read;
} memory_archive;

static relief_status exchange_in_memory(relief_archive *self, const relief_array *array) {
    memory_archive *a = (memory_archive *)self;
    size_t bytes = array->columns * relief_value_bytes(array->type);
    for (size_t row = 0; row < array->rows; row++) {
        char *values = (char *)array->values + row * array->row_bytes;
        if (!self->is_loading)
            TRY(relief_buffer_append(&a->contents, values, bytes, &error));
        else
            memcpy(values, (char *)a->contents.data + a->read, bytes), a->read += bytes;
    }
    return RELIEF_OK;
}

static void save_and_resume(const relief_rig *rig, relief_map **map, relief_survey **survey) {
    memory_archive a = {.base = {.exchange = exchange_in_memory, .error = &error}};
    check(relief_map_archive(*map, NULL, &a.base)), check(relief_survey_archive(*survey, &a.base));
    relief_survey_destroy(*survey), relief_map_destroy(*map);
    check(relief_map_create_for_rig(rig, map, &error)), check(relief_survey_create(*map, survey, &error));
    a.base.is_loading = true;
    check(relief_map_archive(*map, NULL, &a.base)), check(relief_survey_archive(*survey, &a.base));
    relief_buffer_free(&a.contents);
}

/* The drive goes out, and then back by every third frame with its height off. False if this machine cannot run the
 * variant. */
static bool mix_drive(uint64_t *hash, const recorded *r, variant v, char name[256]) {
    relief_rig rig = r->rig;
    rig.config.compute.backend = v.backend, rig.config.compute.simd = v.simd, rig.config.compute.threads = v.threads;
    void *stream = rig.config.compute.cuda_stream = v.stays_on_device ? open_stream() : NULL;
    relief_map *map;
    relief_survey *survey;
    relief_status status = relief_map_create_for_rig(&rig, &map, &error);
    if (status == RELIEF_UNAVAILABLE) return false;
    check(status), check(relief_survey_create(map, &survey, &error));
    snprintf(name, 256, "%s", relief_map_describe(map).hardware);

    mix_frame(hash, map, true);
    for (int i = 0; i < r->count + r->count / 3; i++) {
        int k = i < r->count ? i : r->count - 3 * (i + 1 - r->count);
        relief_frame frame = r->frames[k];
        if (i >= r->count) frame.pose.position[2] += 0.05, frame.cloud.time.other_pose.position[2] += 0.05;
        if (v.stays_on_device)
            add_on_device(map, frame, r->bytes[k], stream);
        else
            check(relief_map_add_frame(map, &frame, &error));
        check(relief_survey_drain(survey, &error));
        if (i % 3 == 0) mix_frame(hash, map, i % 9 == 0); /* in between, frames queue up on a GPU */
        if (i != r->count + r->count / 6) continue;
        if (v.resumes) save_and_resume(&rig, &map, &survey);
        mix_survey(hash, survey);
    }
    check(relief_map_voxels(map, mix_voxel, hash, &error));
    mix_survey(hash, survey);
    relief_survey_destroy(survey), relief_map_destroy(map), close_stream(stream);
    return true;
}

static bool default_mapper_fits_16_megabytes_of_device(void) {
    sim_drive drive = sim_default_drive();
    sim_add_camera(&drive, 848, 480, 0), sim_add_lidar(&drive, 20000);
    drive.rig.config.compute.backend = RELIEF_BACKEND_CUDA;
    relief_map *map;
    check(relief_map_create_for_rig(&drive.rig, &map, &error));
    size_t bytes = relief_map_describe(map).device_bytes;
    relief_map_destroy(map);
    printf("the default mapper asks for %zu bytes of device memory\n", bytes);
    return bytes <= 16000000;
}

int main(int count, char **words) {
    static const variant variants[] = {{RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, 1, false, false},
                                       {RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, 2, true, false},
                                       {RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, 5, false, false},
                                       {RELIEF_BACKEND_CPU, RELIEF_SIMD_SSE2, 1, false, false},
                                       {RELIEF_BACKEND_CPU, RELIEF_SIMD_AVX2, 3, false, false},
                                       {RELIEF_BACKEND_CPU, RELIEF_SIMD_AVX512, 1, false, false},
                                       {RELIEF_BACKEND_CUDA, RELIEF_SIMD_AUTO, 1, false, false},
                                       {RELIEF_BACKEND_CUDA, RELIEF_SIMD_AUTO, 1, true, true}};
    bool cuda_only = count > 1 && strcmp(words[1], "--cuda-only") == 0, differs = false;
    static recorded drives[DRIVES];
    for (int i = 0; i < DRIVES; i++)
        record(drive_numbered(i), &drives[i]);

    uint64_t reference = 0;
    for (int i = 0; i < LENGTH(variants); i++) {
        variant v = variants[i];
        if (i > 0 && cuda_only != (v.backend == RELIEF_BACKEND_CUDA)) continue;
        uint64_t hash = 0;
        char name[256];
        if (!mix_drive(&hash, &drives[0], v, name) || !mix_drive(&hash, &drives[1], v, name)) {
            printf("skipped: %s\n", error.message);
            if (cuda_only) return SKIPPED;
            continue;
        }
        if (i == 0) reference = hash;
        differs |= hash != reference;
        printf("%s: %s, %d thread(s)%s\n", hash == reference ? "same" : "DIFFERENT", name, v.threads,
               v.stays_on_device ? ", frames on the device" : "");
    }
    if (cuda_only && !default_mapper_fits_16_megabytes_of_device()) return 1;
    printf("%016" PRIx64 "\n", reference);
    return differs;
}
