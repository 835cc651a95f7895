/* Times the C API on simulated drives, from tiny inputs to large ones, and then each query.
 * Usage: bench_sizes [cuda | cuda-pinned | THREADS].  With cuda-pinned, the frames lie in pinned memory. */
#include "bench.h"

#include <relief/control.h>

#ifdef WITH_CUDA_RUNTIME
#include <cuda_runtime.h>
#endif

#include "base/clock.h"
#include "sim/drive.h"
#include "sim/frame_timer.h"

enum { MAX_FRAMES = 256, ROUNDS = 3, QUERY_ROUNDS = 21 };

typedef struct job {
    const char *name;
    int cameras, width, height, lidars, points;
    double resolution, size;
    relief_reducer reducer;
} job;

static const job jobs[] = {
    {"848 x 480 and 20,000 points", 1, 848, 480, 1, 20000, 0.1, 20, RELIEF_REDUCER_MEAN},
    {"848 x 480", 1, 848, 480, 0, 0, 0.1, 20, RELIEF_REDUCER_MEAN},
    {"848 x 480, 80 m window", 1, 848, 480, 0, 0, 0.1, 80, RELIEF_REDUCER_MEAN},
    {"848 x 480, centroid reducer", 1, 848, 480, 0, 0, 0.1, 20, RELIEF_REDUCER_CENTROID},
    {"1280 x 720", 1, 1280, 720, 0, 0, 0.1, 20, RELIEF_REDUCER_MEAN},
    {"320 x 240", 1, 320, 240, 0, 0, 0.1, 20, RELIEF_REDUCER_MEAN},
    {"131,072 points", 0, 0, 0, 1, 131072, 0.1, 20, RELIEF_REDUCER_MEAN},
    {"100 points", 0, 0, 0, 1, 100, 0.1, 20, RELIEF_REDUCER_MEAN},
    {"three cameras and a lidar", 3, 848, 480, 1, 20000, 0.1, 20, RELIEF_REDUCER_MEAN},
    {"4 cm cells", 1, 848, 480, 1, 20000, 0.04, 20, RELIEF_REDUCER_MEAN},
};

static bool is_cuda(const char *compute) { return strncmp(compute, "cuda", strlen("cuda")) == 0; }

/* A build without CUDA has nothing to pin for, and fails when it creates the mapper. */
static void set_pinned(void *memory, size_t bytes, bool is_pinned) {
#ifdef WITH_CUDA_RUNTIME
    cudaError_t result = is_pinned ? cudaHostRegister(memory, bytes, 0) : cudaHostUnregister(memory);
    if (result == cudaSuccess) return;
    fprintf(stderr, "the frames cannot be pinned: %s\n", cudaGetErrorString(result));
    exit(1);
#else
    (void)memory;
    (void)bytes;
    (void)is_pinned;
#endif
}

static sim_drive drive_for(const job *j, const char *compute) {
    sim_drive drive = sim_demo_drive();
    relief_map_config *config = &drive.rig.config;
    drive.seconds = j->cameras > 1 ? 1.5 : 3;
    drive.speed = 3;
    config->map.resolution = j->resolution;
    config->map.size = j->size;
    if (is_cuda(compute))
        config->compute.backend = RELIEF_BACKEND_CUDA;
    else
        config->compute.threads = (int)strtol(compute, NULL, 10);
    for (int i = 0; i < j->cameras; i++)
        drive.rig.sensors[sim_add_camera(&drive, j->width, j->height, 2.1 * i)].config.reducer = j->reducer;
    if (j->lidars) sim_add_lidar(&drive, j->points);
    return drive;
}

/* Prints the median time of one call. If `frame` is given, it is added before each round, so that nothing is cached. */
#define TIME_QUERY(name, frame, calls, ...)                                                                            \
    do {                                                                                                               \
        double times[QUERY_ROUNDS];                                                                                    \
        for (int round = 0; round < QUERY_ROUNDS; round++) {                                                           \
            if (frame) check(relief_map_add_frame(map, frame, &error));                                                \
            cost = relief_map_layer(map, RELIEF_LAYER_COST);                                                           \
            uint64_t start = nanoseconds_now();                                                                        \
            for (int i = 0; i < (calls); i++)                                                                          \
                __VA_ARGS__;                                                                                           \
            times[round] = (double)(nanoseconds_now() - start);                                                        \
        }                                                                                                              \
        printf("| %s | %.2f |\n", name, 1e-3 * median(times, QUERY_ROUNDS) / (calls));                                 \
    } while (0)

static void time_queries(relief_map *map, const relief_frame *frame, const char *compute) {
    const relief_frame *no_frame = NULL;
    relief_grid cost;
    relief_surface surface;
    relief_placement path[50];
    for (int i = 0; i < LENGTH(path); i++)
        path[i] = (relief_placement){frame->pose.position[0] + 0.1 * i, frame->pose.position[1] - 0.01 * i, 0.01 * i};
    puts("\n| Query | Median, microseconds |\n|---|---|");
    TIME_QUERY("elevation layer, after a frame", frame, 1, relief_map_layer(map, RELIEF_LAYER_ELEVATION));
    TIME_QUERY("inflated cost, after a frame", frame, 1, relief_map_layer(map, RELIEF_LAYER_INFLATED_COST));
    TIME_QUERY("all 14 layers, after a frame", frame, 1,
               for (int k = 0; k < RELIEF_LAYER_COUNT; k++) relief_map_layer(map, k));
    TIME_QUERY("height and normal, first after a frame", frame, 1,
               relief_map_surface_at(map, path->x, path->y, &surface));
    TIME_QUERY("height and normal", no_frame, 1000,
               relief_map_surface_at(map, path[i % 50].x, path[i % 50].y, &surface));
    TIME_QUERY("footprint of 1.2 x 0.8 m", no_frame, 1000, relief_footprint_cost(&cost, 1.2, 0.8, path[i % 50]));
    TIME_QUERY("that footprint along 5 m", no_frame, 20, relief_path_cost(&cost, 1.2, 0.8, path, LENGTH(path)));

    relief_control_config config = relief_control_default_config();
    config.compute.backend = is_cuda(compute) ? RELIEF_BACKEND_CUDA : RELIEF_BACKEND_CPU;
    relief_controller *controller;
    check(relief_controller_create(&config, &controller, &error));
    TIME_QUERY("a controller reads the map, after a frame", frame, 1,
               check(relief_controller_read_map(controller, map, path[0], &error)));
    relief_controller_destroy(controller);
}

static void print_times(const frame_time *times, size_t count, int sensor) {
    sensor_times summary;
    check(sim_summarise_times(times, count, sensor, &summary, &error));
    if (summary.frames)
        printf(" %.3f | %.3f |", summary.median, summary.p99);
    else
        fputs(" | |", stdout);
}

/* Returns the mapper after its last round. The caller frees `memory`, which holds the data of the `last` frame. */
static relief_map *run(const job *j, const char *compute, relief_frame *last, void **memory) {
    static relief_frame frames[MAX_FRAMES];
    static frame_time times[ROUNDS * MAX_FRAMES];
    sim_drive drive = drive_for(j, compute);
    size_t count = 0;
    size_t bytes = sim_frame_bytes(&drive);
    *memory = allocate(MAX_FRAMES, bytes);
    while (sim_next_frame(&drive, (char *)*memory + count * bytes, &frames[count]))
        *last = frames[count++];

    bool pins = strcmp(compute, "cuda-pinned") == 0;
    if (pins) set_pinned(*memory, count * bytes, true);
    relief_map *map = NULL;
    for (size_t round = 0; round < ROUNDS; round++) {
        relief_map_destroy(map);
        check(relief_map_create_for_rig(&drive.rig, &map, &error));
        for (size_t i = 0; i < count; i++)
            check(sim_time_frame(map, NULL, &frames[i], &times[round * count + i], &error));
    }
    if (pins) set_pinned(*memory, count * bytes, false);
    relief_map_info info = relief_map_describe(map);
    printf("| %s |", j->name);
    print_times(times, ROUNDS * count, j->cameras ? 0 : -1);
    print_times(times, ROUNDS * count, j->cameras);
    printf(" %.1f | %.1f |\n", 1e-6 * (double)info.memory_bytes, 1e-6 * (double)info.device_bytes);
    return map;
}

int main(int argc, char **argv) {
    const char *compute = argc > 1 ? argv[1] : "1";
    puts("| Input | Image, ms | p99 | Scan, ms | p99 | Host MB | GPU MB |\n|---|---|---|---|---|---|---|");
    relief_frame last;
    relief_frame other;
    void *memory;
    void *other_memory;
    relief_map *map = run(jobs, compute, &last, &memory);
    for (const job *j = jobs + 1; j < jobs + LENGTH(jobs); j++) {
        relief_map_destroy(run(j, compute, &other, &other_memory));
        free(other_memory);
    }
    time_queries(map, &last, compute);
    printf("\nOn %s.\n", relief_map_describe(map).hardware);
    relief_map_destroy(map);
    free(memory);
    return 0;
}
