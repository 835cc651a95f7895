/* Surveys a winding route over rocky hills, and times the writing of its page.  Usage: bench_report METRES FILE.html */
#include <stdlib.h>
#include <sys/resource.h>

#include "base/error.h"
#include "sim/world.h"
#include "view/report_map.h"

enum { POINTS = 20000 };
#define STRIDE 0.8 /* metres between scans */
#define MAST 1.5   /* metres from the ground up to the lidar */

typedef struct surveyed {
    relief_rig rig;
    relief_map *map;
    relief_survey *survey;
    frame_history history;
    float points[POINTS][3];
    relief_placement route[];
} surveyed;

static double terrain(double x, double y) {
    bool is_rock = sim_wave(x / 23) > 0.99 && sim_wave(y / 17) > 0.98;
    return 12 * sim_wave(x / 900) * sim_wave(y / 700) + 0.2 * sim_wave(x / 19) * sim_wave(y / 13) + 0.6 * is_rock;
}

/* Returns lie all over a disc, with 2 cm of noise; no rays are cast. */
static relief_frame scan(surveyed *s, relief_placement at, double time) {
    double height = terrain(at.x, at.y) + MAST;
    for (int i = 0; i < POINTS; i++) {
        double range = 10 * sqrt(drand48()), turn = drand48();
        double x = range * sim_wave(turn + 0.25), y = range * sim_wave(turn);
        s->points[i][0] = (float)x, s->points[i][1] = (float)y;
        s->points[i][2] = (float)(terrain(at.x + x, at.y + y) - height + 0.04 * (drand48() - 0.5));
    }
    return (relief_frame){.pose = {time, {at.x, at.y, height - MAST}, {0, 0, 0, 1}},
                          .cloud = {.points = s->points, .count = POINTS, .point_bytes = sizeof *s->points}};
}

static relief_status survey_route(surveyed *s, size_t scans, relief_error *error) {
    s->rig =
        (relief_rig){relief_map_default_config(), 1, {{"lidar", relief_sensor_default_config(RELIEF_SENSOR_LIDAR)}}};
    s->rig.sensors->config.mount[2] = MAST;
    TRY(relief_map_create_for_rig(&s->rig, &s->map, error));
    TRY(relief_survey_create(s->map, &s->survey, error));
    relief_placement at = {0};
    for (size_t i = 0; i < scans; i++) {
        at.yaw = 2.1 * sim_wave((double)i * STRIDE / 3000);
        at.x += STRIDE * cos(at.yaw), at.y += STRIDE * sin(at.yaw);
        relief_frame frame = scan(s, s->route[i] = at, 0.4 * (double)i);
        relief_frame_report report;
        TRY(relief_map_add_frame(s->map, &frame, error));
        TRY(relief_survey_drain(s->survey, error));
        TRY(relief_map_report(s->map, &report, error));
        relief_history_add(&s->history, &frame, &report);
    }
    return relief_survey_capture(s->survey, error);
}

static double processor_seconds(double *megabytes) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    *megabytes = 1.024e-3 * (double)usage.ru_maxrss;
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static relief_status time_page(surveyed *s, size_t scans, FILE *file, relief_error *error) {
    TRY(survey_route(s, scans, error));
    map_report report = {"rocky hills", s->survey, &s->rig, &s->history, s->route, scans, (double)scans * STRIDE};
    double before, after, start = processor_seconds(&before);
    TRY(relief_write_map_report(&report, file, error));
    double seconds = processor_seconds(&after) - start;
    printf("%.0f m: a page of %.1f MB in %.3f s of processor time; peak memory %.0f MB before it and %.0f MB after\n",
           report.metres, 1e-6 * (double)ftello(file), seconds, before, after);
    return RELIEF_OK;
}

int main(int argc, char **argv) {
    double metres = argc == 3 ? strtod(argv[1], NULL) : 0;
    if (!(metres >= STRIDE && metres <= 1e6)) return fputs("Usage: bench_report METRES FILE.html\n", stderr), 2;
    size_t scans = (size_t)(metres / STRIDE);
    FILE *file = fopen(argv[2], "wb");
    if (!file) return perror(argv[2]), 1;
    relief_error error;
    surveyed *s = calloc(1, sizeof *s + scans * sizeof *s->route);
    relief_status status = s ? time_page(s, scans, file, &error) : OUT_OF_MEMORY(&error);
    if (status != RELIEF_OK) fprintf(stderr, "%s\n", error.message);
    if (s) relief_survey_destroy(s->survey), relief_map_destroy(s->map);
    free(s);
    return fclose(file) != 0 || status != RELIEF_OK;
}
