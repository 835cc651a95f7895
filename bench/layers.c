/* Times what layers of the user's own add to a frame, from its arrival until the cost can be read, and their memory.
 * Each frame goes to one mapper for each row in turn, and the clock is the thread's own.
 * Usage: bench_layers [RECORDING].  The recording's scans need the fields label and intensity, as KITTI's have. */
#include "bench.h"

#include <relief/attributes.h>
#include <relief/io.h>
#include <time.h>

#include "sim/drive.h"

enum { MAX_FRAMES = 64, ROUNDS = 5, SIMULATED_POINTS = 20000, PICTURE_WIDTH = 1280, PICTURE_HEIGHT = 720 };
enum { LABEL, INTENSITY };                        /* a frame's fields */
enum { SIMULATED_GRASS = 72, PATCH_CLASSES = 4 }; /* KITTI's id for grass, and how many classes the simulator has */

typedef struct row {
    const char *name;
    int count;
    relief_attribute_type types[3];
    bool has_costs;
    bool is_picture; /* only the picture that follows each scan is timed */
} row;

static const row rows[] = {
    {"A scan without layers", 0, {0}, false, false},
    {"With a number", 1, {RELIEF_ATTRIBUTE_NUMBER}, false, false},
    {"With a colour", 1, {RELIEF_ATTRIBUTE_COLOUR}, false, false},
    {"With a class", 1, {RELIEF_ATTRIBUTE_CLASS}, false, false},
    {"With a class and its costs", 1, {RELIEF_ATTRIBUTE_CLASS}, true, false},
    {"With all three, and costs",
     3,
     {RELIEF_ATTRIBUTE_CLASS, RELIEF_ATTRIBUTE_NUMBER, RELIEF_ATTRIBUTE_COLOUR},
     true,
     false},
    {"A picture in colour", 1, {RELIEF_ATTRIBUTE_COLOUR}, false, true},
    {"A picture of classes, and costs", 1, {RELIEF_ATTRIBUTE_CLASS}, true, true},
};

typedef struct scans {
    relief_rig rig;
    int count;
    relief_frame frames[MAX_FRAMES];
    void *memory[MAX_FRAMES];
} scans;

static void keep(scans *all, const relief_frame *frame) {
    all->memory[all->count] = allocate(relief_frame_bytes(frame) + 1, 1);
    all->frames[all->count] = relief_frame_copy(frame, all->memory[all->count]);
    all->count++;
}

static void read_scans(const char *path, scans *all) {
    relief_recording_options options = {.settings = (const char *[]){"layers=[label, intensity]"}, .setting_count = 1};
    relief_recording *recording;
    check(relief_recording_open(path, &options, &recording, &error));
    all->rig = *relief_recording_describe(recording).rig;
    while (all->count < MAX_FRAMES) {
        const relief_frame *frame;
        check(relief_recording_next(recording, &frame, &error));
        if (!frame) break;
        if (frame->cloud.count) keep(all, frame);
    }
    relief_recording_close(recording);
}

/* The classes lie in strips of a metre. */
static void simulate_scans(scans *all) {
    static uint16_t labels[SIMULATED_POINTS];
    sim_drive drive = sim_demo_drive();
    drive.seconds = 3;
    sim_add_lidar(&drive, SIMULATED_POINTS);
    all->rig = drive.rig;
    char *points = allocate(sim_frame_bytes(&drive), 1);
    relief_frame frame;
    while (all->count < MAX_FRAMES && sim_next_frame(&drive, points, &frame)) {
        for (size_t i = 0; i < frame.cloud.count; i++) {
            float y = ((const float *)(points + i * frame.cloud.point_bytes))[1];
            labels[i] = (uint16_t)(SIMULATED_GRASS + (isfinite(y) ? (int)fabsf(y) % PATCH_CLASSES : 0));
        }
        frame.cloud.fields[LABEL] = (relief_field){.values = labels, .format = RELIEF_FORMAT_U16};
        frame.cloud.fields[INTENSITY] = (relief_field){points, frame.cloud.point_bytes, RELIEF_FORMAT_F32};
        keep(all, &frame);
    }
    free(points);
}

/* The camera sits at the lidar, looks ahead, and is 90 degrees wide. */
static relief_map *create_map(const scans *all, const row *r) {
    relief_rig rig = all->rig;
    relief_attribute_config *config = &rig.config.attributes;
    *config = (relief_attribute_config){
        .count = r->count, .class_count = r->has_costs, .classes = {{.id = SIMULATED_GRASS, .cost = 100}}};
    for (int i = 0; i < r->count; i++)
        config->list[i] = (relief_attribute){.name = {(char)('a' + i)}, .type = r->types[i]};
    if (r->is_picture) {
        relief_sensor_config camera = relief_sensor_default_config(RELIEF_SENSOR_IMAGE);
        memcpy(camera.mount, rig.sensors[all->frames[0].sensor].config.mount, 3 * sizeof(double));
        memcpy(camera.mount + 3, (double[]){-0.5, 0.5, -0.5, 0.5}, 4 * sizeof(double));
        camera.width = PICTURE_WIDTH;
        camera.height = PICTURE_HEIGHT;
        camera.intrinsics.fx = camera.intrinsics.fy = camera.intrinsics.cx = 0.5f * PICTURE_WIDTH;
        camera.intrinsics.cy = 0.5f * PICTURE_HEIGHT;
        rig.sensors[rig.sensor_count++].config = camera;
    }
    relief_map *map;
    check(relief_map_create_for_rig(&rig, &map, &error));
    return map;
}

static double thread_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static double time_frame(relief_map *map, const relief_frame *frame) {
    double start = thread_milliseconds();
    check(relief_map_add_frame(map, frame, &error));
    relief_map_layer(map, RELIEF_LAYER_COST);
    return thread_milliseconds() - start;
}

/* The bytes of the intensity serve as a colour. */
static double time_row(relief_map *map, const row *r, const relief_frame *scan, int camera, const void *pixels) {
    relief_frame frame = *scan;
    for (int i = 0; i < r->count; i++) {
        frame.cloud.fields[i] = scan->cloud.fields[r->types[i] == RELIEF_ATTRIBUTE_CLASS ? LABEL : INTENSITY];
        if (r->types[i] == RELIEF_ATTRIBUTE_COLOUR)
            frame.cloud.fields[i] = (relief_field){frame.cloud.fields[i].values, sizeof(float), RELIEF_FORMAT_RGB8};
        if (r->is_picture) frame.cloud.fields[i].values = NULL;
    }
    double milliseconds = time_frame(map, &frame);
    if (!r->is_picture) return milliseconds;
    relief_value_format format = r->types[0] == RELIEF_ATTRIBUTE_COLOUR ? RELIEF_FORMAT_RGB8 : RELIEF_FORMAT_U8;
    frame = (relief_frame){
        .sensor = camera,
        .pose = scan->pose,
        .picture = {.pixels = pixels, .width = PICTURE_WIDTH, .height = PICTURE_HEIGHT, .format = format}};
    return time_frame(map, &frame);
}

int main(int argc, char **argv) {
    static scans all;
    static double times[LENGTH(rows)][ROUNDS * MAX_FRAMES];
    static uint8_t pixels[PICTURE_HEIGHT][PICTURE_WIDTH][3];
    memset(pixels, SIMULATED_GRASS, sizeof pixels);
    if (argc > 1)
        read_scans(argv[1], &all);
    else
        simulate_scans(&all);
    if (!all.count) return 1;

    size_t bytes[LENGTH(rows)];
    for (int round = 0; round < ROUNDS; round++) {
        relief_map *maps[LENGTH(rows)];
        for (int i = 0; i < LENGTH(rows); i++)
            maps[i] = create_map(&all, &rows[i]);
        for (int frame = 0; frame < all.count; frame++)
            for (int i = 0; i < LENGTH(rows); i++)
                times[i][round * all.count + frame] =
                    time_row(maps[i], &rows[i], &all.frames[frame], all.rig.sensor_count, pixels);
        for (int i = 0; i < LENGTH(rows); i++) {
            bytes[i] = relief_map_describe(maps[i]).memory_bytes;
            relief_map_destroy(maps[i]);
        }
    }
    printf("Scans of %zu points.\n\n| Frame | Median, ms | MB |\n|---|---|---|\n", all.frames[0].cloud.count);
    for (int i = 0; i < LENGTH(rows); i++)
        printf("| %s | %.2f | %.1f |\n", rows[i].name, median(times[i], (size_t)ROUNDS * all.count),
               1e-6 * (double)bytes[i]);
    for (int frame = 0; frame < all.count; frame++)
        free(all.memory[frame]);
    return 0;
}
