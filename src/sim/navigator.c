#include "sim/navigator.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/placement.h"
#include "base/portable.h"

#define PLANNING_MARGIN 16.0 /* metres around the start and the goal; enough for a detour round any hazard */
#define REVIEW_PERIOD 0.29   /* seconds; just under three frames */
#define STALL_TIME 2.0       /* seconds at rest before it replans */
#define STALL_SPEED 0.1      /* m/s; anything slower counts as rest */
#define MAX_PATH_OFFSET 1.0  /* metres from the path before it replans */
#define MOVER_TRAIL 1.2      /* metres around a mover in which the map may still show it */
#define BLIND_RANGE 2.0      /* metres ahead of the footprint; what is still unknown this close will stay unknown */
#define CAREFUL_MARGIN 0.4   /* metres that each planner adds to the controller's margin */
#define BOLD_MARGIN 0.15

/* These are fractions of the controller's limit on side slope. */
#define CAREFUL_SIDE_SLOPE 0.75
#define BOLD_SIDE_SLOPE 0.95
#define REPLAN_SIDE_SLOPE 0.9

/* The planner's limits are tighter than the robot's, which leaves the controller room to correct errors. Only the
 * controller slows down for rough ground, because most ground is still unknown when the path is planned. */
static relief_plan_config planner_config(const relief_control_config *control, bool is_bold) {
    relief_plan_config config = relief_plan_default_config();
    config.unknown = RELIEF_ALLOWED;
    config.cost.unknown = 10;
    memcpy(config.robot.footprint, control->robot.footprint, sizeof config.robot.footprint);
    config.robot.footprint_offset = control->robot.footprint_offset;
    config.robot.turning_radius = 1.1 * control->robot.turning_radius;
    config.robot.margin = control->robot.margin + (is_bold ? BOLD_MARGIN : CAREFUL_MARGIN);
    config.robot.max_side_slope_deg =
        fmax((is_bold ? BOLD_SIDE_SLOPE : CAREFUL_SIDE_SLOPE) * control->robot.max_side_slope_deg, 1);
    config.speed.max = control->speed.max;
    config.speed.rough = control->speed.max;
    config.speed.reverse = control->speed.reverse;
    config.speed.acceleration = control->speed.acceleration;
    config.speed.deceleration = control->speed.deceleration / 2;
    /* A time limit would make a seed's outcome depend on the machine. */
    config.search.max_expansions = 200000;
    config.search.max_seconds = 600;
    return config;
}

relief_status sim_start_navigator(sim_navigator *navigator, const relief_rig *rig, const relief_control_config *config,
                                  relief_placement goal, relief_error *error) {
    navigator->config = *config;
    navigator->goal = goal;
    navigator->reviewed_at = -INFINITY;
    navigator->planned_at = -INFINITY;
    TRY(relief_map_create_for_rig(rig, &navigator->map, error));
    TRY(relief_survey_create(navigator->map, &navigator->survey, error));
    TRY(relief_controller_create(config, &navigator->controller, error));
    for (int i = 0; i < SIM_PLANNERS; i++) {
        relief_plan_config plan = planner_config(config, i == SIM_BOLD);
        TRY(relief_planner_create(&plan, &navigator->planners[i], error));
    }
    double cell = rig->config.map.resolution;
    relief_region *region = &navigator->region;
    *region = (relief_region){
        llround((fmin(goal.x, 0) - PLANNING_MARGIN) / cell), llround((fmin(goal.y, 0) - PLANNING_MARGIN) / cell),
        llround((fabs(goal.x) + 2 * PLANNING_MARGIN) / cell), llround((fabs(goal.y) + 2 * PLANNING_MARGIN) / cell)};
    size_t cells = (size_t)(region->width * region->height);
    navigator->cost = malloc(cells);
    navigator->normal_x = malloc(cells * sizeof(float));
    navigator->normal_y = malloc(cells * sizeof(float));
    relief_grid grid = {navigator->cost,
                        (int)region->width,
                        (int)region->height,
                        cell,
                        {(double)region->column * cell, (double)region->row * cell}};
    navigator->terrain = (relief_terrain){grid, navigator->normal_x, navigator->normal_y};
    return navigator->cost && navigator->normal_x && navigator->normal_y ? RELIEF_OK : OUT_OF_MEMORY(error);
}

void sim_free_navigator(sim_navigator *navigator) {
    for (int i = 0; i < SIM_PLANNERS; i++)
        relief_planner_destroy(navigator->planners[i]);
    relief_controller_destroy(navigator->controller);
    relief_survey_destroy(navigator->survey);
    relief_map_destroy(navigator->map);
    sim_free_mover_detector(&navigator->detector);
    free(navigator->cost);
    free(navigator->normal_x);
    free(navigator->normal_y);
    free(navigator->path);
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

static void replace_cost_within(sim_navigator *navigator, double x, double y, double radius, uint8_t old_cost,
                                uint8_t new_cost) {
    const relief_grid *grid = &navigator->terrain.cost;
    double u = (x - grid->origin[0]) / grid->resolution;
    double v = (y - grid->origin[1]) / grid->resolution;
    double reach = radius / grid->resolution;
    for (int row = max_int((int)(v - reach), 0); row < grid->height && row < v + reach; row++)
        for (int column = max_int((int)(u - reach), 0); column < grid->width && column < u + reach; column++) {
            uint8_t *cost = &navigator->cost[row * grid->width + column];
            if (*cost == old_cost && hypot(column + 0.5 - u, row + 0.5 - v) < reach) *cost = new_cost;
        }
}

static bool exceeds_side_slope(const sim_navigator *navigator, const relief_path_pose *pose) {
    const relief_grid *grid = &navigator->terrain.cost;
    double u = (pose->x - grid->origin[0]) / grid->resolution;
    double v = (pose->y - grid->origin[1]) / grid->resolution;
    if (u < 0 || u >= grid->width || v < 0 || v >= grid->height) return false;
    int cell = (int)v * grid->width + (int)u;
    double sin_roll = navigator->normal_y[cell] * cos(pose->yaw) - navigator->normal_x[cell] * sin(pose->yaw);
    return fabs(sin_roll) > sin(REPLAN_SIDE_SLOPE * navigator->config.robot.max_side_slope_deg * DEGREE);
}

static bool path_is_blocked(const sim_navigator *navigator) {
    const double *footprint = navigator->config.robot.footprint;
    double padding = 2 * (navigator->config.robot.margin + BOLD_MARGIN);
    for (size_t i = navigator->command.path_index; i < navigator->path_count; i += 2) {
        const relief_path_pose *pose = &navigator->path[i];
        relief_placement at =
            placement_ahead((relief_placement){pose->x, pose->y, pose->yaw}, navigator->config.robot.footprint_offset);
        uint8_t cost =
            relief_footprint_cost(&navigator->terrain.cost, footprint[0] + padding, footprint[1] + padding, at);
        if (cost == RELIEF_COST_LETHAL || exceeds_side_slope(navigator, pose)) return true;
    }
    return false;
}

/* If no path is found, the old one stays. The controller follows it only as far as is safe. */
static relief_status replan(sim_navigator *navigator, const relief_vehicle_state *state, relief_error *error) {
    relief_plan_request request = {state->at, navigator->goal, state->speed};
    relief_path path;
    relief_status status = RELIEF_NO_RESULT;
    for (int i = 0; i < SIM_PLANNERS && status == RELIEF_NO_RESULT; i++)
        status = relief_plan(navigator->planners[i], &navigator->terrain, &request, &path, error);
    navigator->planned_at = state->time;
    if (status != RELIEF_OK) return status == RELIEF_NO_RESULT ? RELIEF_OK : status;

    free(navigator->path);
    navigator->path_count = 0;
    navigator->path = malloc(path.count * sizeof *path.poses);
    if (!navigator->path) return OUT_OF_MEMORY(error);
    memcpy(navigator->path, path.poses, path.count * sizeof *path.poses);
    navigator->path_count = path.count;
    navigator->plans++;
    navigator->command.path_index = 0;
    return relief_controller_set_path(navigator->controller, navigator->path, navigator->path_count, error);
}

static relief_status review_path(sim_navigator *navigator, const relief_vehicle_state *state, relief_error *error) {
    navigator->reviewed_at = state->time;
    TRY(sim_navigator_read_survey(navigator, error));
    /* A mover will be gone when the robot gets there, so only the controller avoids it. */
    for (const relief_mover *mover = navigator->detector.movers;
         mover < navigator->detector.movers + navigator->detector.mover_count; mover++)
        replace_cost_within(navigator, mover->x, mover->y, MOVER_TRAIL, RELIEF_COST_LETHAL, RELIEF_COST_UNKNOWN);

    bool is_stalled = state->time - fmax(navigator->moved_at, navigator->planned_at) > STALL_TIME;
    if (is_stalled && navigator->path_count > 0) {
        /* The controller does not enter unknown ground. Mark it lethal, so that the new path goes round it. */
        const double *footprint = navigator->config.robot.footprint;
        double ahead = navigator->path[navigator->command.path_index].direction * (footprint[0] + BLIND_RANGE) / 2;
        ahead += navigator->config.robot.footprint_offset;
        replace_cost_within(navigator, state->at.x + ahead * cos(state->at.yaw),
                            state->at.y + ahead * sin(state->at.yaw), BLIND_RANGE / 2, RELIEF_COST_UNKNOWN,
                            RELIEF_COST_LETHAL);
    }
    bool is_off_path = navigator->command.offset > MAX_PATH_OFFSET && navigator->detector.mover_count == 0;
    bool is_lost = navigator->path_count == 0 || navigator->command.mode == RELIEF_CONTROL_MISSED || is_off_path;
    if (is_stalled || is_lost || path_is_blocked(navigator)) return replan(navigator, state, error);
    return RELIEF_OK;
}

relief_status sim_navigator_update(sim_navigator *navigator, const relief_vehicle_state *state, relief_error *error) {
    relief_terrain window = {relief_map_layer(navigator->map, RELIEF_LAYER_COST),
                             relief_map_layer(navigator->map, RELIEF_LAYER_NORMAL_X).values,
                             relief_map_layer(navigator->map, RELIEF_LAYER_NORMAL_Y).values};
    TRY(relief_controller_set_terrain(navigator->controller, &window, state->at, error));
    TRY(sim_detect_movers(&navigator->detector, navigator->map, state, error));
    TRY(relief_controller_set_movers(navigator->controller, navigator->detector.movers, navigator->detector.mover_count,
                                     error));
    if (fabs(state->speed) > STALL_SPEED) navigator->moved_at = state->time;
    return state->time - navigator->reviewed_at > REVIEW_PERIOD ? review_path(navigator, state, error) : RELIEF_OK;
}
