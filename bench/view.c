/* Plays the demo's drive in real time behind a live view, with a camera and a lidar. It gives the processor time of a
 * frame, and what the view adds to the mapping's thread after it.
 * Usage: bench_view [SECONDS [ADDRESS]].  Open the address that it prints in the browsers that are to be timed. */
#include <math.h>
#include <relief/view.h>

#include "base/clock.h"
#include "base/portable.h"
#include "bench.h"
#include "sim/drive.h"

enum { MAX_FRAMES = 100000, PATH_POSES = 40 };
#define PATH_STEP 0.1 /* seconds of the drive between two poses of the path that is shown */

static void sleep_until(uint64_t nanoseconds) {
    struct timespec until = {(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void look_ahead(const sim_drive *drive, double time, relief_path_pose path[PATH_POSES]) {
    for (int i = 0; i < PATH_POSES; i++) {
        relief_pose pose = sim_odometry(drive, time + PATH_STEP * i);
        path[i] = (relief_path_pose){.x = pose.position[0], .y = pose.position[1]};
    }
}

static void print_times(const char *name, double *seconds, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += seconds[i];
    printf("%-12s mean %.3f ms, median %.3f ms, 99th percentile %.3f ms\n", name, 1e3 * sum / (double)count,
           1e3 * median(seconds, count), 1e3 * quantile(seconds, count, 0.99));
}

int main(int argc, char **argv) {
    static sim_drive drive;
    static double frames[MAX_FRAMES];
    static double updates[MAX_FRAMES];
    drive = sim_demo_drive();
    if (argc > 1) drive.seconds = fmax(strtod(argv[1], NULL), 1);
    sim_add_camera(&drive, 212, 120, 0);
    sim_add_lidar(&drive, 20000);
    relief_mapping *mapping;
    relief_view *view;
    check(relief_mapping_create(&drive.rig, &mapping, &error));
    check(relief_view_create(argc > 2 ? argv[2] : NULL, &view, &error));
    puts(relief_view_url(view));
    fflush(stdout);

    void *memory = allocate(1, sim_frame_bytes(&drive));
    uint64_t start = nanoseconds_now();
    size_t count = 0;
    for (relief_frame frame; count < MAX_FRAMES && sim_next_frame(&drive, memory, &frame); count++) {
        relief_path_pose path[PATH_POSES];
        look_ahead(&drive, frame.pose.time, path);
        sleep_until(start + (uint64_t)(1e9 * frame.pose.time));
        double began = cpu_seconds();
        check(relief_mapping_add(mapping, &frame, &error));
        relief_map_layer(relief_mapping_map(mapping), RELIEF_LAYER_COST);
        double mapped = cpu_seconds();
        relief_view_update(view, mapping,
                           &(relief_view_status){.state = "driving", .path = path, .path_length = LENGTH(path)});
        frames[count] = mapped - began;
        updates[count] = cpu_seconds() - mapped;
    }
    double others = (double)clock() / CLOCKS_PER_SEC - cpu_seconds();
    print_times("frame", frames, count);
    print_times("view's part", updates, count);
    printf("the server's thread took %.1f%% of a core; peak memory %.0f MB\n", 100 * others / drive.seconds,
           peak_megabytes());
    relief_view_destroy(view);
    relief_mapping_destroy(mapping);
    free(memory);
    return 0;
}
