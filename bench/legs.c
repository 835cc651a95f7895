/* Maps flights of stairs at several yaws, up and down. Says how well the footholds fit the treads, and what a search
 * and a height scan cost in 200 x 200 cells. */
#include <relief/footholds.h>
#include <relief/height_scan.h>

#include "base/clock.h"
#include "bench.h"
#include "sim/staircase.h"

enum { STEPS = 6, YAWS = 4, WINDOW_CELLS = 200, MAX_FRAMES = 1024, SCANS = 20000 };

#define RISE 0.17 /* metres */

typedef struct tally {
    int treads, found_once, with_inset;
    int strays;          /* regions at no tread's height */
    double height_error; /* metres: the worst at any vertex of a tread's outline */
    double seconds[MAX_FRAMES];
    size_t searches;
} tally;

static void judge(const relief_foothold_set *found, tally *sum) {
    int regions[STEPS + 1] = {0};
    bool has_inset[STEPS + 1] = {0};
    for (const relief_foothold *region = found->regions; region < found->regions + found->count; region++) {
        long step = lround(region->centre[2] / RISE);
        bool is_stray = step < 0 || step > STEPS || fabs(region->centre[2] - (double)step * RISE) > 0.02;
        sum->strays += is_stray;
        if (is_stray || step == 0) continue;
        regions[step]++;
        has_inset[step] |= region->inset_count > 0;
        const relief_ring *ring = region->outline.rings;
        for (size_t i = 0; i < ring->count; i++)
            sum->height_error = fmax(sum->height_error, fabs(ring->vertices[i].z - (double)step * RISE));
    }
    for (int step = 1; step <= STEPS; step++) {
        sum->treads++;
        sum->found_once += regions[step] == 1;
        sum->with_inset += has_inset[step];
    }
}

/* Searches after every frame. The time includes the export of the layers. */
static relief_map *walk(sim_staircase flight, relief_sensor_type sensor, double resolution, relief_footholds *finder,
                        tally *sum) {
    sim_drive drive = sim_staircase_drive(&flight, sensor);
    drive.rig.config.map.resolution = resolution;
    drive.rig.config.map.size = WINDOW_CELLS * resolution;
    relief_map *map;
    check(relief_map_create_for_rig(&drive.rig, &map, &error));
    void *memory = allocate(1, sim_frame_bytes(&drive));
    relief_frame frame;
    relief_foothold_set found = {0};
    while (sim_staircase_frame(&flight, &drive, memory, &frame)) {
        check(relief_map_add_frame(map, &frame, &error));
        double start = cpu_seconds();
        check(relief_footholds_find(finder, map, &found, &error));
        if (sum->searches < MAX_FRAMES) sum->seconds[sum->searches++] = cpu_seconds() - start;
    }
    judge(&found, sum);
    free(memory);
    return map;
}

static void time_scan(relief_map *map, relief_scan_convention convention, const char *name) {
    relief_height_scan_config config = relief_height_scan_default_config(convention);
    relief_grid elevation = relief_map_layer(map, RELIEF_LAYER_ELEVATION);
    float values[17 * 11];
    uint8_t known[LENGTH(values)];
    double start = cpu_seconds();
    for (int i = 0; i < SCANS; i++) {
        relief_pose base = {.position = {2.0 * i / SCANS, 0, 0.5}};
        store_rotation(rotation_exp(vector_of(0, 0, i)), base.orientation);
        check(relief_height_scan(&config, &elevation, &base, values, known, &error));
    }
    printf("A height scan for %s takes %.2f microseconds.\n", name, 1e6 * (cpu_seconds() - start) / SCANS);
}

int main(void) {
    const double resolutions[] = {0.04, 0.1};
    const double yaws_deg[YAWS] = {0, 45, 100, 205};
    relief_footholds_config config = relief_footholds_default_config();
    relief_map *map = NULL;
    puts("sensor  cell, m  treads  one region  with inset  strays  worst error, mm  median, ms  99%, ms  memory, MB");
    for (int row = 0; row < 2 * LENGTH(resolutions); row++) {
        relief_sensor_type sensor = row / 2 ? RELIEF_SENSOR_LIDAR : RELIEF_SENSOR_DEPTH;
        relief_footholds *finder;
        check(relief_footholds_create(&config, &finder, &error));
        tally sum = {0};
        for (int i = 0; i < 2 * YAWS; i++) {
            relief_map_destroy(map);
            sim_staircase flight = {STEPS, i % 2 ? -RISE : RISE, 0.29, 1.4, yaws_deg[i / 2] * DEGREE};
            map = walk(flight, sensor, resolutions[row % 2], finder, &sum);
        }
        printf("%-6s  %7.2f  %6d  %10d  %10d  %6d  %15.1f  %10.2f  %7.2f  %10.1f\n", row / 2 ? "lidar" : "camera",
               resolutions[row % 2], sum.treads, sum.found_once, sum.with_inset, sum.strays, 1e3 * sum.height_error,
               1e3 * median(sum.seconds, sum.searches), 1e3 * quantile(sum.seconds, sum.searches, 0.99),
               1e-6 * (double)relief_footholds_memory(finder));
        relief_footholds_destroy(finder);
    }
    time_scan(map, RELIEF_SCAN_ISAAC_LAB, "Isaac Lab");
    time_scan(map, RELIEF_SCAN_LEGGED_GYM, "legged_gym");
    relief_map_destroy(map);
    return 0;
}
