#include "sim/pilot.h"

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

relief_status sim_start_pilot(sim_pilot *pilot, const relief_rig *rig, const relief_control_config *config,
                              relief_placement goal, relief_error *error) {
    pilot->config = *config, pilot->goal = goal, pilot->reviewed_at = pilot->planned_at = -INFINITY;
    TRY(relief_map_create_for_rig(rig, &pilot->map, error));
    TRY(relief_survey_create(pilot->map, &pilot->survey, error));
    TRY(relief_controller_create(config, &pilot->controller, error));
    for (int i = 0; i < SIM_PLANNERS; i++) {
        relief_plan_config plan = planning(config, i == SIM_BOLD);
        TRY(relief_planner_create(&plan, &pilot->planners[i], error));
    }
    double cell = rig->config.map.resolution;
    relief_region *r = &pilot->region;
    *r = (relief_region){llround((fmin(goal.x, 0) - ROOM) / cell), llround((fmin(goal.y, 0) - ROOM) / cell),
                         llround((fabs(goal.x) + 2 * ROOM) / cell), llround((fabs(goal.y) + 2 * ROOM) / cell)};
    size_t cells = (size_t)(r->width * r->height);
    pilot->cost = malloc(cells), pilot->normal_x = malloc(cells * sizeof(float)),
    pilot->normal_y = malloc(cells * sizeof(float));
    relief_grid grid = {
        pilot->cost, (int)r->width, (int)r->height, cell, {(double)r->column * cell, (double)r->row * cell}};
    pilot->terrain = (relief_terrain){grid, pilot->normal_x, pilot->normal_y};
    return pilot->cost && pilot->normal_x && pilot->normal_y ? RELIEF_OK : OUT_OF_MEMORY(error);
}

void sim_free_pilot(sim_pilot *pilot) {
    for (int i = 0; i < SIM_PLANNERS; i++)
        relief_planner_destroy(pilot->planners[i]);
    relief_controller_destroy(pilot->controller), relief_survey_destroy(pilot->survey), relief_map_destroy(pilot->map);
    sim_free_lookout(&pilot->lookout);
    free(pilot->cost), free(pilot->normal_x), free(pilot->normal_y), free(pilot->path);
}

relief_status sim_pilot_map(sim_pilot *pilot, const relief_frame *frame, relief_error *error) {
    TRY(relief_map_add_frame(pilot->map, frame, error));
    return relief_survey_drain(pilot->survey, error);
}

relief_status sim_pilot_recall(sim_pilot *pilot, relief_error *error) {
    TRY(relief_survey_capture(pilot->survey, error));
    TRY(relief_survey_read(pilot->survey, RELIEF_LAYER_COST, pilot->region, pilot->cost, error));
    TRY(relief_survey_read(pilot->survey, RELIEF_LAYER_NORMAL_X, pilot->region, pilot->normal_x, error));
    return relief_survey_read(pilot->survey, RELIEF_LAYER_NORMAL_Y, pilot->region, pilot->normal_y, error);
}

static void replace_within(sim_pilot *pilot, double x, double y, double radius, uint8_t old, uint8_t new) {
    const relief_grid *grid = &pilot->terrain.cost;
    double u = (x - grid->origin[0]) / grid->resolution, v = (y - grid->origin[1]) / grid->resolution,
           reach = radius / grid->resolution;
    for (int row = max_int((int)(v - reach), 0); row < grid->height && row < v + reach; row++)
        for (int column = max_int((int)(u - reach), 0); column < grid->width && column < u + reach; column++) {
            uint8_t *cost = &pilot->cost[row * grid->width + column];
            if (*cost == old && hypot(column + 0.5 - u, row + 0.5 - v) < reach) *cost = new;
        }
}

static bool leans_too_far(const sim_pilot *pilot, const relief_path_pose *pose) {
    const relief_grid *grid = &pilot->terrain.cost;
    double u = (pose->x - grid->origin[0]) / grid->resolution, v = (pose->y - grid->origin[1]) / grid->resolution;
    if (u < 0 || u >= grid->width || v < 0 || v >= grid->height) return false;
    int cell = (int)v * grid->width + (int)u;
    double lean = pilot->normal_y[cell] * cos(pose->yaw) - pilot->normal_x[cell] * sin(pose->yaw);
    return fabs(lean) > sin(0.9 * pilot->config.robot.max_side_slope_deg * DEGREE);
}

static bool path_is_barred(const sim_pilot *pilot) {
    const double *footprint = pilot->config.robot.footprint;
    double grown = 2 * (pilot->config.robot.margin + 0.15);
    for (size_t i = pilot->command.path_index; i < pilot->path_count; i += 2) {
        const relief_path_pose *pose = &pilot->path[i];
        relief_placement at = {pose->x, pose->y, pose->yaw};
        uint8_t cost = relief_footprint_cost(&pilot->terrain.cost, footprint[0] + grown, footprint[1] + grown, at);
        if (cost == RELIEF_COST_LETHAL || leans_too_far(pilot, pose)) return true;
    }
    return false;
}

/* If there is no way, the old path stays: the controller will follow it only as far as is safe. */
static relief_status plan_again(sim_pilot *pilot, const relief_vehicle_state *state, relief_error *error) {
    relief_plan_request request = {state->at, pilot->goal, state->speed};
    relief_path path;
    relief_status status = RELIEF_NO_RESULT;
    for (int i = 0; i < SIM_PLANNERS && status == RELIEF_NO_RESULT; i++)
        status = relief_plan(pilot->planners[i], &pilot->terrain, &request, &path, error);
    pilot->planned_at = state->time;
    if (status != RELIEF_OK) return status == RELIEF_NO_RESULT ? RELIEF_OK : status;

    free(pilot->path), pilot->path_count = 0;
    if (!(pilot->path = malloc(path.count * sizeof *path.poses))) return OUT_OF_MEMORY(error);
    memcpy(pilot->path, path.poses, path.count * sizeof *path.poses);
    pilot->path_count = path.count, pilot->plans++, pilot->command.path_index = 0;
    return relief_controller_set_path(pilot->controller, pilot->path, pilot->path_count, error);
}

static relief_status review_path(sim_pilot *pilot, const relief_vehicle_state *state, relief_error *error) {
    pilot->reviewed_at = state->time;
    TRY(sim_pilot_recall(pilot, error));
    /* Movers will have gone by the time that it gets there, and are left to the controller. */
    for (const relief_mover *m = pilot->lookout.movers; m < pilot->lookout.movers + pilot->lookout.mover_count; m++)
        replace_within(pilot, m->x, m->y, MOVER_TRAIL, RELIEF_COST_LETHAL, RELIEF_COST_UNKNOWN);

    bool is_stalled = state->time - fmax(pilot->moved_at, pilot->planned_at) > STALLED_AFTER;
    if (is_stalled && pilot->path_count > 0) {
        const double *footprint = pilot->config.robot.footprint;
        double ahead = pilot->path[pilot->command.path_index].direction * (footprint[0] + SEEN_WITHIN) / 2;
        replace_within(pilot, state->at.x + ahead * cos(state->at.yaw), state->at.y + ahead * sin(state->at.yaw),
                       SEEN_WITHIN / 2, RELIEF_COST_UNKNOWN, RELIEF_COST_LETHAL);
    }
    bool is_astray = pilot->command.offset > ASTRAY && pilot->lookout.mover_count == 0;
    bool is_lost = pilot->path_count == 0 || pilot->command.mode == RELIEF_CONTROL_MISSED || is_astray;
    return is_stalled || is_lost || path_is_barred(pilot) ? plan_again(pilot, state, error) : RELIEF_OK;
}

relief_status sim_pilot_think(sim_pilot *pilot, const relief_vehicle_state *state, relief_error *error) {
    relief_terrain window = {relief_map_layer(pilot->map, RELIEF_LAYER_COST),
                             relief_map_layer(pilot->map, RELIEF_LAYER_NORMAL_X).values,
                             relief_map_layer(pilot->map, RELIEF_LAYER_NORMAL_Y).values};
    TRY(relief_controller_set_terrain(pilot->controller, &window, state->at, error));
    TRY(sim_look_out(&pilot->lookout, pilot->map, state, error));
    TRY(relief_controller_set_movers(pilot->controller, pilot->lookout.movers, pilot->lookout.mover_count, error));
    if (fabs(state->speed) > 0.1) pilot->moved_at = state->time;
    return state->time - pilot->reviewed_at > REVIEW_EVERY ? review_path(pilot, state, error) : RELIEF_OK;
}
