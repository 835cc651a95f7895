/* relief plan: plans a path on a map, or writes a lattice's primitives for Nav2. */
#include <math.h>
#include <relief/plan_io.h>
#include <relief/playback.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/placement.h"
#include "commands.h"

typedef struct plan_job {
    relief_plan_setup setup;
    relief_lattice lattice;
    relief_plan_map *map;
    const relief_terrain *view; /* of the map, for drawing */
    relief_plan_request request;
} plan_job;

static relief_status configure(const arguments *args, plan_job *job, relief_error *error) {
    relief_plan_config *config = &job->setup.config;
    const char *primitives = flag_text(args, "primitives");
    if (primitives) {
        TRY(relief_lattice_load(primitives, &job->lattice, error));
        config->planner = RELIEF_PLANNER_LATTICE;
        config->lattice.primitives = &job->lattice;
        config->robot.turning_radius = job->lattice.turning_radius;
    }
    relief_recording_options options = {
        .config_file = flag_text(args, "config"), .settings = args->settings, .setting_count = args->setting_count};
    TRY(relief_read_plan_setup(args->input, &options, &job->setup, error));
    TRY(flag_numbers(args, "footprint", 2, config->robot.footprint, error));
    if (flag_text(args, "no-reverse")) config->reversing = RELIEF_FORBIDDEN;
    if (primitives && config->planner != RELIEF_PLANNER_LATTICE)
        return REFUSE(error, "--primitives needs --planner lattice");
    return RELIEF_OK;
}

static relief_status read_placement(const arguments *args, const char *name, int count, relief_placement *at,
                                    relief_error *error) {
    double numbers[3] = {0};
    TRY(require_flag(args, name, error));
    TRY(flag_numbers(args, name, count, numbers, error));
    *at = (relief_placement){numbers[0], numbers[1], numbers[2]};
    return RELIEF_OK;
}

/* A goal of two numbers may be reached with any yaw. The yaw that is tried first points away from the start. */
static relief_status read_request(const arguments *args, plan_job *job, relief_error *error) {
    relief_plan_request *request = &job->request;
    const char *goal = flag_text(args, "goal");
    bool has_yaw = !goal || strchr(goal, ',') != strrchr(goal, ',');
    TRY(read_placement(args, "start", 3, &request->start, error));
    TRY(read_placement(args, "goal", has_yaw ? 3 : 2, &request->goal, error));
    if (has_yaw) return RELIEF_OK;
    request->goal.yaw = atan2(request->goal.y - request->start.y, request->goal.x - request->start.x);
    job->setup.config.goal.yaw_tolerance_deg = 180;
    return RELIEF_OK;
}

static relief_status write_primitives(const arguments *args, plan_job *job, const char *file, relief_error *error) {
    const relief_plan_config *config = &job->setup.config;
    if (!config->lattice.primitives)
        TRY(relief_lattice_generate(config->robot.turning_radius, config->lattice.spacing, config->lattice.headings,
                                    &job->lattice, error));
    TRY(relief_lattice_save(&job->lattice, file, error));
    if (args->input) return RELIEF_OK;
    if (args->json)
        return print_json(json_pack("{si si sf}", "primitives", job->lattice.primitive_count, "headings",
                                    job->lattice.heading_count, "spacing", job->lattice.spacing),
                          error);
    printf("Wrote %d primitives for %d headings, on points %g m apart.\n", job->lattice.primitive_count,
           job->lattice.heading_count, job->lattice.spacing);
    return RELIEF_OK;
}

/* `last` is NULL if there is no path, and then `message` says why. */
static json_t *describe_outcome(const relief_path *path, const relief_path_pose *last, const char *message) {
    static const char *const outcomes[] = {"found", "start_blocked", "goal_blocked", "no_path", "limit_reached"};
    json_t *result = json_object();
    json_object_set_new(result, "outcome", json_string(outcomes[path->outcome]));
    if (last) {
        json_object_set_new(result, "metres", json_real(last->distance));
        json_object_set_new(result, "seconds", json_real(last->time));
    } else {
        json_object_set_new(result, "message", json_string(message));
    }
    json_object_set_new(result, "poses", json_integer((json_int_t)path->count));
    json_object_set_new(result, "cusps", json_integer(path->cusps));
    json_object_set_new(result, "expansions", json_integer((json_int_t)path->expansions));
    json_object_set_new(result, "prepare_ms", json_real(path->prepare_ms));
    json_object_set_new(result, "search_ms", json_real(path->search_ms));
    json_object_set_new(result, "memory_bytes", json_integer((json_int_t)path->memory_bytes));
    return result;
}

static relief_status print_outcome(const arguments *args, const relief_path *path, const char *message,
                                   relief_error *error) {

    const relief_path_pose *last = path->count ? &path->poses[path->count - 1] : NULL;
    if (args->json) return print_json(describe_outcome(path, last, message), error);
    if (last)
        printf("Found a path of %.1f m, with %d change%s of direction, in %.1f ms. Driving it takes %.1f s.\n",
               last->distance, path->cusps, path->cusps == 1 ? "" : "s", path->prepare_ms + path->search_ms,
               last->time);
    return RELIEF_OK;
}

/* `places` has room for every pose of the path. */
static void fill_playback(relief_playback *page, const plan_job *job, const relief_path *path,
                          relief_placement *places) {
    const relief_path_pose *last = &path->poses[path->count - 1];
    relief_playback_fact(page, "Length", "%.1f m", last->distance);
    relief_playback_fact(page, "Driving time", "%.1f s", last->time);
    relief_playback_fact(page, "Changes of direction", "%d", path->cusps);
    relief_playback_map(page, 0, &job->view->cost);
    const double *footprint = job->setup.config.robot.footprint;
    int robot =
        relief_playback_actor(page, "robot", (relief_outline){footprint[0], footprint[1], 0}, &job->request.goal);
    int speed = relief_playback_line(page, "Speed", "m/s", "planned");
    int cost = relief_playback_line(page, "Cost", "", "worst under the footprint");
    for (const relief_path_pose *pose = path->poses; pose <= last; pose++) {
        relief_placement at = {pose->x, pose->y, pose->yaw};
        places[pose - path->poses] = at;
        relief_playback_move(page, robot, pose->time, placement_ahead(at, job->setup.config.robot.footprint_offset),
                             pose == last ? RELIEF_ACTIVITY_ARRIVED : RELIEF_ACTIVITY_MOVING);
        relief_playback_sample(page, speed, pose->time, pose->direction * pose->speed);
        relief_playback_sample(page, cost, pose->time, pose->cost);
    }
    relief_playback_path(page, robot, 0, RELIEF_PATH_PLANNED, places, path->count);
}

static relief_status write_page(const arguments *args, const plan_job *job, const relief_path *path, const char *file,
                                relief_error *error) {
    relief_playback *page;
    TRY(relief_playback_create("Plan", title_of(args->input), &page, error));
    relief_placement *places = malloc(sizeof *places * path->count);
    if (places) fill_playback(page, job, path, places);
    relief_status status = places ? relief_playback_save(page, file, error) : OUT_OF_MEMORY(error);
    free(places);
    relief_playback_destroy(page);
    return status;
}

/* Without a path there is still a picture, which shows why. */
static relief_status plan(const arguments *args, plan_job *job, relief_planner *planner, relief_error *error) {
    TRY(relief_plan_map_load(args->input, &job->setup.terrain, &job->setup.config, job->request.start, &job->map,
                             error));
    relief_path path;
    relief_status status = relief_plan_on_map(planner, job->map, &job->request, &path, error);
    if (path.outcome == RELIEF_PLAN_FAILED) return status;

    const char *picture = flag_text(args, "picture");
    const char *page = flag_text(args, "html");
    if (path.count && args->output) TRY(relief_path_save_csv(&path, args->output, error));
    if (picture || page) TRY(relief_plan_map_view(job->map, &path, &job->view, error));
    if (picture) TRY(relief_path_save_picture(&path, job->view, &job->request, &job->setup.config, picture, error));
    if (path.count && page) TRY(write_page(args, job, &path, page, error));
    TRY(print_outcome(args, &path, error->message, error));
    return status;
}

static relief_status run(const arguments *args, relief_error *error) {
    plan_job job = {.setup = {relief_plan_default_config(), relief_terrain_default_options()}};
    const char *primitives = flag_text(args, "write-primitives");
    if (!args->input && !primitives) return refuse_no_input(args->command, error);
    TRY(configure(args, &job, error));
    if (args->input) TRY(read_request(args, &job, error));
    if (primitives) TRY(write_primitives(args, &job, primitives, error));
    if (!args->input) return RELIEF_OK;

    relief_planner *planner;
    TRY(relief_planner_create(&job.setup.config, &planner, error));
    relief_status status = plan(args, &job, planner, error);
    relief_planner_destroy(planner);
    relief_plan_map_destroy(job.map);
    return status;
}

const subcommand plan_command = {
    .name = "plan",
    .summary = "Plan a robot's path on a map folder, a Nav2 map.yaml or a GeoTIFF of heights",
    .usage = "MAP --start=X,Y,YAW --goal=X,Y[,YAW] -o FILE.csv [flags]",
    .example = "relief plan relief-demo --start=0,0,0 --goal=8,0,0 --footprint 1.2,0.8 -o path.csv --picture path.png",
    .flags =
        (const flag[]){
            {"start", "X,Y,YAW", "where the robot is, in metres and radians", NULL},
            {"goal", "X,Y[,YAW]", "where it should end; without a yaw it may face any way", NULL},
            {"tolerance", "M", "how far from the goal it may end; the default is 0", "goal.tolerance"},
            {"planner", "hybrid|lattice", "the default is hybrid", "planner"},
            {"turning-radius", "R", "in metres, or 0 to turn on the spot; the default is 3.9", "robot.turning_radius"},
            {"footprint", "LENGTH,WIDTH", "in metres; the default is the map's robot, or else 2,1.2", NULL},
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
