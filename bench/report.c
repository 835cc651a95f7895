/* Surveys a winding route over rocky hills, and times the writing of its page.  Usage: bench_report METRES FILE.html */
#include "bench.h"

#include <time.h>

#include "sim/world.h"
#include "view/report_map.h"

enum { POINTS = 20000 };
#define SCAN_SPACING 0.8 /* Metres between scans. */
#define LIDAR_HEIGHT 1.5 /* Metres from the ground up to the lidar. */

typedef struct route_survey {
    relief_rig rig;
    relief_map *map;
    relief_survey *survey;
    frame_history history;
    float points[POINTS][3];
    relief_placement route[];
} route_survey;

static double terrain(double x, double y) {
    bool is_rock = sim_wave(x / 23) > 0.99 && sim_wave(y / 17) > 0.98;
    return 12 * sim_wave(x / 900) * sim_wave(y / 700) + 0.2 * sim_wave(x / 19) * sim_wave(y / 13) + 0.6 * is_rock;
}

/* The points cover a disc, with 2 cm of noise. No rays are cast, so that the survey is quick. */
static relief_frame scan(route_survey *run, relief_placement at, double time) {
    double height = terrain(at.x, at.y) + LIDAR_HEIGHT;
    for (int i = 0; i < POINTS; i++) {
        double range = 10 * sqrt(drand48());
        double turn = drand48();
        double x = range * sim_wave(turn + 0.25);
        double y = range * sim_wave(turn);
        run->points[i][0] = (float)x;
        run->points[i][1] = (float)y;
        run->points[i][2] = (float)(terrain(at.x + x, at.y + y) - height + 0.04 * (drand48() - 0.5));
    }
    return (relief_frame){.pose = {time, {at.x, at.y, height - LIDAR_HEIGHT}, {0, 0, 0, 1}},
                          .cloud = {.points = run->points, .count = POINTS, .point_bytes = sizeof *run->points}};
}

static void survey_route(route_survey *run, size_t scans) {
    run->rig =
        (relief_rig){relief_map_default_config(), 1, {{"lidar", relief_sensor_default_config(RELIEF_SENSOR_LIDAR)}}};
    run->rig.sensors->config.mount[2] = LIDAR_HEIGHT;
    check(relief_map_create_for_rig(&run->rig, &run->map, &error));
    check(relief_survey_create(run->map, &run->survey, &error));
    relief_placement at = {0};
    for (size_t i = 0; i < scans; i++) {
        at.yaw = 2.1 * sim_wave((double)i * SCAN_SPACING / 3000);
        at.x += SCAN_SPACING * cos(at.yaw);
        at.y += SCAN_SPACING * sin(at.yaw);
        run->route[i] = at;
        relief_frame frame = scan(run, at, 0.4 * (double)i);
        relief_frame_report report;
        check(relief_map_add_frame(run->map, &frame, &error));
        check(relief_survey_drain(run->survey, &error));
        check(relief_map_report(run->map, &report, &error));
        relief_history_add(&run->history, &frame, &report);
    }
    check(relief_survey_capture(run->survey, &error));
}

static void time_page(route_survey *run, size_t scans, FILE *file) {
    map_report report = {.title = "rocky hills",
                         .survey = run->survey,
                         .rig = &run->rig,
                         .history = &run->history,
                         .route = run->route,
                         .route_length = scans,
                         .metres = (double)scans * SCAN_SPACING};
    double megabytes_before = peak_megabytes();
    clock_t start = clock();
    check(relief_write_map_report(&report, file, &error));
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("%.0f m: a page of %.1f MB in %.3f s of processor time; peak memory %.0f MB before it and %.0f MB after\n",
           report.metres, 1e-6 * (double)ftello(file), seconds, megabytes_before, peak_megabytes());
}

int main(int argc, char **argv) {
    double metres = argc == 3 ? strtod(argv[1], NULL) : 0;
    if (!(metres >= SCAN_SPACING && metres <= 1e6)) {
        fputs("Usage: bench_report METRES FILE.html\n", stderr);
        return 2;
    }
    size_t scans = (size_t)(metres / SCAN_SPACING);
    FILE *file = fopen(argv[2], "wb");
    if (!file) {
        perror(argv[2]);
        return 1;
    }
    route_survey *run = allocate(1, sizeof *run + scans * sizeof *run->route);
    survey_route(run, scans);
    time_page(run, scans, file);
    relief_survey_destroy(run->survey);
    relief_map_destroy(run->map);
    free(run);
    return fclose(file) != 0;
}
