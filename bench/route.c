/* Maps a long diagonal route, writes its files, saves it and resumes it, and prints the time and memory of each step.
 * Usage: bench_route FOLDER [KILOMETRES] */
#include <relief/mapping.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "base/error.h"
#include "sim/drive.h"

enum { POINTS = 20000 };

static double processor_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void print_step(const char *name, double seconds) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("| %s | %.1f | %.0f |\n", name, seconds, 1.024e-3 * (double)usage.ru_maxrss);
}

/* The simulator drives along x. Turning the odometry's frame makes the bounding box as large as it can be. */
static relief_status drive_on(sim_drive *drive, relief_mapping *mapping, relief_error *error) {
    static float memory[POINTS][4];
    rotation turn = rotation_exp(vector_of(0, 0, 45 * DEGREE));
    double seconds = 0;
    for (relief_frame frame; sim_next_frame(drive, memory, &frame);) {
        store_vector(plus(rotated(turn, vector_from(frame.pose.position)), vector_of(431e3, 5412e3, 0)),
                     frame.pose.position);
        store_rotation(composed(turn, rotation_from(frame.pose.orientation)), frame.pose.orientation);
        seconds -= processor_seconds();
        TRY(relief_mapping_add(mapping, &frame, error));
        seconds += processor_seconds();
    }
    print_step("Map", seconds);
    return RELIEF_OK;
}

static relief_status run(const char *folder, double kilometres, relief_mapping **mapping, relief_error *error) {
    sim_drive drive = sim_default_drive();
    sim_add_lidar(&drive, POINTS);
    drive.speed = 10, drive.seconds = 1000 * kilometres / drive.speed, drive.world.swell = 0.2;
    char saved[4096];
    snprintf(saved, sizeof saved, "%s/saved.relief", folder);
    TRY(relief_mapping_create(&drive.rig, mapping, error));
    puts("| Step | Processor, s | Peak memory so far, MB |\n|---|---|---|");
    TRY(drive_on(&drive, *mapping, error));

    double start = processor_seconds();
    TRY(relief_mapping_write(*mapping, folder, error));
    print_step("Write", processor_seconds() - start), start = processor_seconds();
    TRY(relief_mapping_save(*mapping, saved, error));
    print_step("Save", processor_seconds() - start);
    relief_mapping_destroy(*mapping), start = processor_seconds();
    TRY(relief_mapping_resume(saved, NULL, mapping, error));
    print_step("Resume", processor_seconds() - start);
    return RELIEF_OK;
}

int main(int count, char **words) {
    if (count < 2) return fputs("usage: bench_route FOLDER [KILOMETRES]\n", stderr), 2;
    relief_mapping *mapping = NULL;
    relief_error error;
    relief_status status = run(words[1], count > 2 ? strtod(words[2], NULL) : 10, &mapping, &error);
    if (status != RELIEF_OK) fprintf(stderr, "%s\n", error.message);
    relief_mapping_destroy(mapping);
    return status != RELIEF_OK;
}
