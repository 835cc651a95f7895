/* relief plan */
#include <relief/plan_io.h>
#include <relief/playback.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

typedef struct job {
    relief_plan_config config;
    relief_terrain_options options;
    relief_lattice lattice;
    relief_terrain terrain;
    relief_plan_request request;
} job;

/* The planner's settings and the loader's, as one table over a job. */
static relief_status apply_to_job(const arguments *given, job *j, relief_error *error) {
    relief_setting table[MOST_SETTINGS] = {0}, *next = table;
    for (const relief_setting *s = relief_plan_settings(); s->name; s++)
        *next = *s, next++->offset += offsetof(job, config);
    for (const relief_setting *s = relief_terrain_settings(); s->name; s++)
        *next = *s, next++->offset += offsetof(job, options);
    return apply_settings(given, table, j, error);
}

static relief_status configure(const arguments *given, job *j, relief_error *error) {
    relief_plan_config *config = &j->config;
    const char *primitives = flag_text(given, "primitives");
    if (primitives) {
        TRY(relief_lattice_load(primitives, &j->lattice, error));
        config->planner = RELIEF_PLANNER_LATTICE, config->lattice.primitives = &j->lattice;
        config->robot.turning_radius = j->lattice.turning_radius;
    }
    TRY(apply_to_job(given, j, error));
    TRY(flag_numbers(given, "footprint", 2, config->robot.footprint, error));
    if (flag_text(given, "no-reverse")) config->reversing = RELIEF_FORBIDDEN;
    if (primitives && config->planner != RELIEF_PLANNER_LATTICE)
        return REFUSE(error, "--primitives needs --planner lattice");
    return RELIEF_OK;
}

static relief_status read_end(const arguments *given, const char *name, relief_placement *at, relief_error *error) {
    double numbers[3] = {0};
    TRY(need_flag(given, name, error));
    TRY(flag_numbers(given, name, 3, numbers, error));
    *at = (relief_placement){numbers[0], numbers[1], numbers[2]};
    return RELIEF_OK;
}

static relief_status write_primitives(const arguments *given, job *j, const char *file, relief_error *error) {
    const relief_plan_config *c = &j->config;
    if (!c->lattice.primitives)
        TRY(relief_lattice_generate(c->robot.turning_radius, c->lattice.spacing, c->lattice.headings, &j->lattice,
                                    error));
    TRY(relief_lattice_save(&j->lattice, file, error));
    if (given->input) return RELIEF_OK;
    if (given->json)
        return print_json(json_pack("{si si sf}", "primitives", j->lattice.primitive_count, "headings",
                                    j->lattice.heading_count, "spacing", j->lattice.spacing),
                          error);
    printf("Wrote %d primitives for %d headings, on points %g m apart.\n", j->lattice.primitive_count,
           j->lattice.heading_count, j->lattice.spacing);
    return RELIEF_OK;
}

static relief_status print_outcome(const arguments *given, const relief_path *path, const char *message,
                                   relief_error *error) {
    static const char *const outcomes[] = {"found", "start_blocked", "goal_blocked", "no_path", "limit_reached"};
    const relief_path_pose *last = path->count ? &path->poses[path->count - 1] : NULL;
    if (given->json)
        return print_json(json_pack("{ss ss* so* so* sI si sI sf sf sI}", "outcome", outcomes[path->outcome], "message",
                                    last ? NULL : message, "metres", last ? json_real(last->distance) : NULL, "seconds",
                                    last ? json_real(last->time) : NULL, "poses", (json_int_t)path->count, "cusps",
                                    path->cusps, "expansions", (json_int_t)path->expansions, "prepare_ms",
                                    path->prepare_ms, "search_ms", path->search_ms, "memory_bytes",
                                    (json_int_t)path->memory_bytes),
                          error);
    if (last)
        printf("Found a path of %.1f m, with %d change%s of direction, in %.1f ms. Driving it takes %.1f s.\n",
               last->distance, path->cusps, path->cusps == 1 ? "" : "s", path->prepare_ms + path->search_ms,
               last->time);
    return RELIEF_OK;
}

static void play_path(relief_playback *page, const job *j, const relief_path *path, relief_placement *places) {
    const relief_path_pose *last = &path->poses[path->count - 1];
    relief_playback_fact(page, "Length", "%.1f m", last->distance);
    relief_playback_fact(page, "Driving time", "%.1f s", last->time);
    relief_playback_fact(page, "Changes of direction", "%d", path->cusps);
    relief_playback_map(page, 0, &j->terrain.cost);
    const double *size = j->config.robot.footprint;
    int robot = relief_playback_actor(page, "robot", (relief_outline){size[0], size[1], 0}, &j->request.goal);
    int speed = relief_playback_line(page, "Speed", "m/s", "planned");
    int cost = relief_playback_line(page, "Cost", "", "worst under the footprint");
    for (const relief_path_pose *p = path->poses; p <= last; p++) {
        relief_placement at = places[p - path->poses] = (relief_placement){p->x, p->y, p->yaw};
        relief_playback_move(page, robot, p->time, at, p == last ? RELIEF_ACTIVITY_ARRIVED : RELIEF_ACTIVITY_MOVING);
        relief_playback_sample(page, speed, p->time, p->direction * p->speed);
        relief_playback_sample(page, cost, p->time, p->cost);
    }
    relief_playback_path(page, robot, 0, RELIEF_PATH_PLANNED, places, path->count);
}

static relief_status write_page(const arguments *given, const job *j, const relief_path *path, const char *file,
                                relief_error *error) {
    relief_playback *page;
    TRY(relief_playback_create("Plan", title_of(given->input), &page, error));
    relief_placement *places = malloc(sizeof *places * path->count);
    if (places) play_path(page, j, path, places);
    relief_status status = places ? relief_playback_save(page, file, error) : OUT_OF_MEMORY(error);
    free(places), relief_playback_destroy(page);
    return status;
}

/* Without a path there is still a picture, which shows why. */
static relief_status plan(const arguments *given, job *j, relief_planner *planner, relief_error *error) {
    TRY(relief_terrain_load(given->input, &j->options, &j->terrain, error));
    relief_path path;
    relief_status status = relief_plan(planner, &j->terrain, &j->request, &path, error);
    if (path.outcome == RELIEF_PLAN_FAILED) return status;

    const char *picture = flag_text(given, "picture"), *page = flag_text(given, "html");
    if (path.count && given->output) TRY(relief_path_save_csv(&path, given->output, error));
    if (picture) TRY(relief_path_save_picture(&path, &j->terrain, &j->request, &j->config, picture, error));
    if (path.count && page) TRY(write_page(given, j, &path, page, error));
    TRY(print_outcome(given, &path, error->message, error));
    return status;
}

static relief_status run(const arguments *given, relief_error *error) {
    job j = {.config = relief_plan_default_config(), .options = relief_terrain_default_options()};
    const char *primitives = flag_text(given, "write-primitives");
    if (!given->input && !primitives) return refuse_no_input(given->command, error);
    TRY(configure(given, &j, error));
    if (given->input) {
        TRY(read_end(given, "start", &j.request.start, error));
        TRY(read_end(given, "goal", &j.request.goal, error));
    }
    if (primitives) TRY(write_primitives(given, &j, primitives, error));
    if (!given->input) return RELIEF_OK;

    relief_planner *planner;
    TRY(relief_planner_create(&j.config, &planner, error));
    relief_status status = plan(given, &j, planner, error);
    relief_planner_destroy(planner);
    relief_terrain_free(&j.terrain);
    return status;
}

const command plan_command = {
    .name = "plan",
    .summary = "Plan a car-like robot's path on a map folder, a Nav2 map.yaml or a GeoTIFF of heights",
    .usage = "MAP --start=X,Y,YAW --goal=X,Y,YAW -o FILE.csv [flags]",
    .example = "relief plan relief-demo --start=0,0,0 --goal=8,0,0 --footprint 1.2,0.8 -o path.csv --picture path.png",
    .flags = (const flag[]){{"start", "X,Y,YAW", "where the robot is, in metres and radians", NULL},
                            {"goal", "X,Y,YAW", "where it should end", NULL},
                            {"planner", "hybrid|lattice", "the default is hybrid", "planner"},
                            {"turning-radius", "R", "in metres; the default is 3.9", "robot.turning_radius"},
                            {"footprint", "LENGTH,WIDTH", "in metres, centred on the pose; the default is 2,1.2", NULL},
                            {"no-reverse", NULL, "drive only forwards", NULL},
                            {"primitives", "FILE.json", "plan on a lattice from Nav2", NULL},
                            {"write-primitives", "FILE.json", "write the lattice for Nav2; this needs no MAP", NULL},
                            FILE_FLAG,
                            PICTURE_FLAG,
                            HTML_FLAG,
                            CONFIG_FLAG,
                            SET_FLAG,
                            JSON_FLAG,
                            {0}},
    .input = MAY_HAVE_INPUT,
    .run = run,
};
