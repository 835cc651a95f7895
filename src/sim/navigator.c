#include "sim/navigator.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/portable.h"

#define ROOM 16.0         /* metres around the start and the goal that it plans in */
#define REVIEW_EVERY 0.29 /* seconds */
#define STALLED_AFTER 2.0 /* seconds at rest */
#define ASTRAY 1.0        /* metres off the path */
#define MOVER_TRAIL 1.2   /* metres around a mover that the map may still hold it in */
#define SEEN_WITHIN 2.0   /* metres beyond the footprint: what is still unknown there will stay so */

/* The planner is held to less than the robot can do, which leaves the controller room to correct. It does not slow for
 * terrain, most of which is unknown when it plans; the controller does. */
static relief_plan_config planning(const relief_control_config *control, bool is_bold) {
    relief_plan_config config = relief_plan_default_config();
    config.unknown = RELIEF_ALLOWED, config.cost.unknown = 10;
    memcpy(config.robot.footprint, control->robot.footprint, sizeof config.robot.footprint);
    config.robot.turning_radius = 1.1 * control->robot.turning_radius;
    config.robot.margin = control->robot.margin + (is_bold ? 0.15 : 0.4);
    config.robot.max_side_slope_deg = fmax((is_bold ? 0.95 : 0.75) * control->robot.max_side_slope_deg, 1);
    config.speed.max = config.speed.rough = control->speed.max, config.speed.reverse = control->speed.reverse;
    config.speed.acceleration = control->speed.acceleration,
    config.speed.deceleration = control->speed.deceleration / 2;
    /* A limit on the clock would make a seed's outcome depend on the machine. */
    config.search.max_expansions = 200000, config.search.max_seconds = 600;
    return config;
}

relief_status sim_start_navigator(sim_navigator *navigator, const relief_rig *rig, const relief_control_config *config,
                                  relief_placement goal, relief_error *error) {
    navigator->config = *config, navigator->goal = goal, navigator->reviewed_at = navigator->planned_at = -INFINITY;
    TRY(relief_map_create_for_rig(rig, &navigator->map, error));
    TRY(relief_survey_create(navigator->map, &navigator->survey, error));
    TRY(relief_controller_create(config, &navigator->controller, error));
    for (int i = 0; i < SIM_PLANNERS; i++) {
        relief_plan_config plan = planning(config, i == SIM_BOLD);
        TRY(relief_planner_create(&plan, &navigator->planners[i], error));
    }
    double cell = rig->config.map.resolution;
    relief_region *r = &navigator->region;
    *r = (relief_region){llround((fmin(goal.x, 0) - ROOM) / cell), llround((fmin(goal.y, 0) - ROOM) / cell),
                         llround((fabs(goal.x) + 2 * ROOM) / cell), llround((fabs(goal.y) + 2 * ROOM) / cell)};
    size_t cells = (size_t)(r->width * r->height);
    navigator->cost = malloc(cells), navigator->normal_x = malloc(cells * sizeof(float)),
    navigator->normal_y = malloc(cells * sizeof(float));
    relief_grid grid = {
        navigator->cost, (int)r->width, (int)r->height, cell, {(double)r->column * cell, (double)r->row * cell}};
    navigator->terrain = (relief_terrain){grid, navigator->normal_x, navigator->normal_y};
    return navigator->cost && navigator->normal_x && navigator->normal_y ? RELIEF_OK : OUT_OF_MEMORY(error);
}

void sim_free_navigator(sim_navigator *navigator) {
    for (int i = 0; i < SIM_PLANNERS; i++)
        relief_planner_destroy(navigator->planners[i]);
    relief_controller_destroy(navigator->controller), relief_survey_destroy(navigator->survey),
        relief_map_destroy(navigator->map);
    sim_free_mover_detector(&navigator->detector);
    free(navigator->cost), free(navigator->normal_x), free(navigator->normal_y), free(navigator->path);
}

relief_status sim_navigator_add_frame(sim_navigator *navigator, const relief_frame *frame, relief_error *error) {
    TRY(relief_map_add_frame(navigator->map, frame, error));
    return relief_survey_drain(navigator->survey, error);
}

relief_status sim_navigator_read_survey(sim_navigator *navigator, relief_error *error) {
    TRY(relief_survey_capture(navigator->survey, error));
    TRY(relief_survey_read(navigator->survey, RELIEF_LAYER_COST, navigator->region, navigator->cost, error));
    TRY(relief_survey_read(navigator->survey, RELIEF_LAYER_NORMAL_X, navigator->region, navigator->normal_x, error));
    return relief_survey_read(navigator->survey, RELIEF_LAYER_NORMAL_Y, navigator->region, navigator->normal_y, error);
}

static void replace_within(sim_navigator *navigator, double x, double y, double radius, uint8_t old, uint8_t new) {
    const relief_grid *grid = &navigator->terrain.cost;
    double u = (x - grid->origin[0]) / grid->resolution, v = (y - grid->origin[1]) / grid->resolution,
           reach = radius / grid->resolution;
    for (int row = max_int((int)(v - reach), 0); row < grid->height && row < v + reach; row++)
        for (int column = max_int((int)(u - reach), 0); column < grid->width && column < u + reach; column++) {
            uint8_t *cost = &navigator->cost[row * grid->width + column];
            if (*cost == old && hypot(column + 0.5 - u, row + 0.5 - v) < reach) *cost = new;
        }
}

static bool leans_too_far(const sim_navigator *navigator, const relief_path_pose *pose) {
    const relief_grid *grid = &navigator->terrain.cost;
    double u = (pose->x - grid->origin[0]) / grid->resolution, v = (pose->y - grid->origin[1]) / grid->resolution;
    if (u < 0 || u >= grid->width || v < 0 || v >= grid->height) return false;
    int cell = (int)v * grid->width + (int)u;
    double lean = navigator->normal_y[cell] * cos(pose->yaw) - navigator->normal_x[cell] * sin(pose->yaw);
    return fabs(lean) > sin(0.9 * navigator->config.robot.max_side_slope_deg * DEGREE);
}

static bool path_is_barred(const sim_navigator *navigator) {
    const double *footprint = navigator->config.robot.footprint;
    double grown = 2 * (navigator->config.robot.margin + 0.15);
    for (size_t i = navigator->command.path_index; i < navigator->path_count; i += 2) {
        const relief_path_pose *pose = &navigator->path[i];
        relief_placement at = {pose->x, pose->y, pose->yaw};
        uint8_t cost = relief_footprint_cost(&navigator->terrain.cost, footprint[0] + grown, footprint[1] + grown, at);
        if (cost == RELIEF_COST_LETHAL || leans_too_far(navigator, pose)) return true;
    }
    return false;
}

/* If there is no way, the old path stays: the controller will follow it only as far as is safe. */
static relief_status plan_again(sim_navigator *navigator, const relief_vehicle_state *state, relief_error *error) {
    relief_plan_request request = {state->at, navigator->goal, state->speed};
    relief_path path;
    relief_status status = RELIEF_NO_RESULT;
    for (int i = 0; i < SIM_PLANNERS && status == RELIEF_NO_RESULT; i++)
        status = relief_plan(navigator->planners[i], &navigator->terrain, &request, &path, error);
    navigator->planned_at = state->time;
    if (status != RELIEF_OK) return status == RELIEF_NO_RESULT ? RELIEF_OK : status;

    free(navigator->path), navigator->path_count = 0;
    if (!(navigator->path = malloc(path.count * sizeof *path.poses))) return OUT_OF_MEMORY(error);
    memcpy(navigator->path, path.poses, path.count * sizeof *path.poses);
    navigator->path_count = path.count, navigator->plans++, navigator->command.path_index = 0;
    return relief_controller_set_path(navigator->controller, navigator->path, navigator->path_count, error);
}

static relief_status review_path(sim_navigator *navigator, const relief_vehicle_state *state, relief_error *error) {
    navigator->reviewed_at = state->time;
    TRY(sim_navigator_read_survey(navigator, error));
    /* Movers will have gone by the time that it gets there, and are left to the controller. */
    for (const relief_mover *m = navigator->detector.movers;
         m < navigator->detector.movers + navigator->detector.mover_count; m++)
        replace_within(navigator, m->x, m->y, MOVER_TRAIL, RELIEF_COST_LETHAL, RELIEF_COST_UNKNOWN);

    bool is_stalled = state->time - fmax(navigator->moved_at, navigator->planned_at) > STALLED_AFTER;
    if (is_stalled && navigator->path_count > 0) {
        const double *footprint = navigator->config.robot.footprint;
        double ahead = navigator->path[navigator->command.path_index].direction * (footprint[0] + SEEN_WITHIN) / 2;
        replace_within(navigator, state->at.x + ahead * cos(state->at.yaw), state->at.y + ahead * sin(state->at.yaw),
                       SEEN_WITHIN / 2, RELIEF_COST_UNKNOWN, RELIEF_COST_LETHAL);
    }
    bool is_astray = navigator->command.offset > ASTRAY && navigator->detector.mover_count == 0;
    bool is_lost = navigator->path_count == 0 || navigator->command.mode == RELIEF_CONTROL_MISSED || is_astray;
    return is_stalled || is_lost || path_is_barred(navigator) ? plan_again(navigator, state, error) : RELIEF_OK;
}

relief_status sim_navigator_update(sim_navigator *navigator, const relief_vehicle_state *state, relief_error *error) {
    relief_terrain window = {relief_map_layer(navigator->map, RELIEF_LAYER_COST),
                             relief_map_layer(navigator->map, RELIEF_LAYER_NORMAL_X).values,
                             relief_map_layer(navigator->map, RELIEF_LAYER_NORMAL_Y).values};
    TRY(relief_controller_set_terrain(navigator->controller, &window, state->at, error));
    TRY(sim_detect_movers(&navigator->detector, navigator->map, state, error));
    TRY(relief_controller_set_movers(navigator->controller, navigator->detector.movers, navigator->detector.mover_count,
                                     error));
    if (fabs(state->speed) > 0.1) navigator->moved_at = state->time;
    return state->time - navigator->reviewed_at > REVIEW_EVERY ? review_path(navigator, state, error) : RELIEF_OK;
}
