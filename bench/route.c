/* Maps a long diagonal route, writes its files, saves it and resumes it, and prints the time and memory of each step.
 * Usage: bench_route FOLDER [KILOMETRES] */
#include "bench.h"

#include <relief/mapping.h>
#include <time.h>

#include "sim/drive.h"

enum { POINTS = 20000 };

static double processor_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void print_step(const char *name, double seconds) {
    printf("| %s | %.1f | %.0f |\n", name, seconds, peak_megabytes());
}

/* The simulator drives along x. Turning the odometry's frame makes the bounding box as large as it can be. */
static void map_drive(sim_drive *drive, relief_mapping *mapping) {
    static float memory[POINTS][4];
    rotation turn = rotation_exp(vector_of(0, 0, 45 * DEGREE));
    double seconds = 0;
    for (relief_frame frame; sim_next_frame(drive, memory, &frame);) {
        store_vector(plus(rotated(turn, vector_from(frame.pose.position)), vector_of(431e3, 5412e3, 0)),
                     frame.pose.position);
        store_rotation(composed(turn, rotation_from(frame.pose.orientation)), frame.pose.orientation);
        seconds -= processor_seconds();
        check(relief_mapping_add(mapping, &frame, &error));
        seconds += processor_seconds();
    }
    print_step("Map", seconds);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: bench_route FOLDER [KILOMETRES]\n", stderr);
        return 2;
    }
    const char *folder = argv[1];
    double kilometres = argc > 2 ? strtod(argv[2], NULL) : 10;
    sim_drive drive = sim_default_drive();
    sim_add_lidar(&drive, POINTS);
    drive.speed = 10;
    drive.seconds = 1000 * kilometres / drive.speed;
    drive.world.swell = 0.2;
    char saved[4096];
    snprintf(saved, sizeof saved, "%s/saved.relief", folder);
    relief_mapping *mapping;
    check(relief_mapping_create(&drive.rig, &mapping, &error));
    puts("| Step | Processor, s | Peak memory so far, MB |\n|---|---|---|");
    map_drive(&drive, mapping);

    double start = processor_seconds();
    check(relief_mapping_write(mapping, folder, &error));
    print_step("Write", processor_seconds() - start);

    start = processor_seconds();
    check(relief_mapping_save(mapping, saved, &error));
    print_step("Save", processor_seconds() - start);
    relief_mapping_destroy(mapping);

    start = processor_seconds();
    check(relief_mapping_resume(saved, NULL, &mapping, &error));
    print_step("Resume", processor_seconds() - start);
    relief_mapping_destroy(mapping);
    return 0;
}
