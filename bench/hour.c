/* Drives for a simulated hour past the same hazards again and again, and prints the mapper's median times, its
 * memory and its error every ten minutes.
 */
#include "bench.h"

#include "sim/drive.h"
#include "sim/frame_timer.h"

#define COURSE 40.0 /* Metres after which the hazards repeat. */

enum { LIDAR_POINTS = 20000, MAX_FRAMES = 8000 /* In ten minutes. */ };

static void move_hazards_ahead(sim_world *world, double x) {
    for (sim_box *box = world->boxes; box < world->boxes + world->box_count; box++) {
        if (box->max[0] > x - COURSE / 2) continue;
        double rise =
            sim_ground(world, box->min[0] + COURSE, box->min[1]) - sim_ground(world, box->min[0], box->min[1]);
        box->min[0] += COURSE;
        box->max[0] += COURSE;
        box->min[2] += rise;
        box->max[2] += rise;
    }
}

/* The RMS height error of the open ground just ahead. The drift of the newest pose is taken out. */
static double error_ahead(relief_map *map, const sim_drive *drive, const relief_pose *pose) {
    double sum = 0;
    double drift = pose->position[2] - sim_true_pose(drive, pose->time).position[2];
    int known = 0;
    for (int i = 0; i < 100; i++) {
        double x = pose->position[0] + 0.03 * i;
        double y = 0.1 * (i % 10) - 0.5;
        relief_surface surface;
        if (relief_map_surface_at(map, x, y, &surface)) {
            sum += pow(surface.height - drift - sim_ground(&drive->world, x, y), 2);
            known++;
        }
    }
    return sqrt(sum / known);
}

int main(void) {
    sim_drive drive = sim_demo_drive();
    sim_sensor *camera = &drive.sensors[sim_add_camera(&drive, 448, 200, 0)];
    camera->rate = 2;
    camera->pitch_error = 1 * DEGREE;
    sim_add_lidar(&drive, LIDAR_POINTS);
    static frame_time times[MAX_FRAMES];
    static float memory[LIDAR_POINTS][4];
    relief_map *map;
    check(relief_map_create_for_rig(&drive.rig, &map, &error));

    puts("| Minute | Image, ms | Scan, ms | Mapper, MB | Process, MB | Height error, mm |\n|---|---|---|---|---|---|");
    for (int minute = 10; minute <= 60; minute += 10) {
        size_t count = 0;
        relief_frame frame;
        relief_pose pose = {0};
        drive.seconds = 60 * minute;
        while (sim_next_frame(&drive, memory, &frame)) {
            check(sim_time_frame(map, NULL, &frame, &times[count++], &error));
            move_hazards_ahead(&drive.world, frame.pose.position[0]);
            pose = frame.pose;
        }
        sensor_times image;
        sensor_times scan;
        check(sim_summarise_times(times, count, 0, &image, &error));
        check(sim_summarise_times(times, count, 1, &scan, &error));
        printf("| %d | %.3f | %.3f | %.1f | %.1f | %.1f |\n", minute, image.median, scan.median,
               1e-6 * (double)relief_map_describe(map).memory_bytes, peak_megabytes(),
               1e3 * error_ahead(map, &drive, &pose));
    }
    relief_map_destroy(map);
    return 0;
}
