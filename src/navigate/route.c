#include "navigate/route.h"

#include "base/placement.h"
#include "navigate/cells.h"

/* What a plan adds to the controller's margin. The controller knows a footprint only to a cell or so. */
#define BOLD_MARGIN_CELLS 1.25
#define CAREFUL_MARGIN_WIDTHS 0.25 /* Of the robot. */

/* Shares of the limit on side slope. */
#define CAREFUL_SIDE_SLOPE 0.75
#define BOLD_SIDE_SLOPE 0.95

#define RADIUS_FACTOR 1.15   /* On the turning radius. At full lock, an error to the outside could not be corrected. */
#define TOLERANCE_SHARE 0.4  /* Of the goal's tolerances, that a plan may use. The rest is left for driving. */
#define UNKNOWN_GRADE 20     /* About that of fair ground, so that a route neither seeks nor shuns the unknown. */
#define ROLL_ALLOWANCE 2.0   /* Degrees over the present roll, for a robot that is already past its limit. */
#define MIN_SAVING 2.0       /* Seconds that a bold route must gain on a careful one. */
#define MAX_EXPANSIONS 60000 /* About a tenth of a second. A time limit would make a drive depend on the machine. */

/* A route is kept until it has lost this share of its margin. That keeps noise in the map from changing it. */
#define MARGIN_HYSTERESIS 0.6
#define BLIND_HYSTERESIS 0.85 /* Likewise, a share of the blind radius. */
#define DARING_LENGTHS 3      /* Lengths of the robot after which a careful route is sought again. */

static double margin_of(const navigator_model *model, route_daring daring, double cell) {
    const relief_control_config *control = &model->config.control;
    double extra = BOLD_MARGIN_CELLS * cell;
    if (daring == ROUTE_CAREFUL) extra = fmax(extra, CAREFUL_MARGIN_WIDTHS * control->robot.footprint[1]);
    if (daring == ROUTE_HOPEFUL) extra /= 2;
    return fmin(control->robot.margin + extra, 10);
}

/* Only the controller slows down for rough ground, because most ground is still unknown when the route is planned. */
static relief_plan_config planner_config(const navigator_model *model, const route_request *request,
                                         route_daring daring, double cell) {
    const relief_control_config *control = &model->config.control;
    relief_plan_config config = relief_plan_default_config();
    config.unknown = RELIEF_ALLOWED;
    config.cost.unknown = UNKNOWN_GRADE;
    memcpy(config.robot.footprint, control->robot.footprint, sizeof config.robot.footprint);
    config.robot.footprint_offset = control->robot.footprint_offset;
    config.robot.turning_radius = model->can_spin ? 0 : RADIUS_FACTOR * control->robot.turning_radius;
    config.robot.margin = margin_of(model, daring, cell);
    double slope = (daring == ROUTE_CAREFUL ? CAREFUL_SIDE_SLOPE : BOLD_SIDE_SLOPE) * control->robot.max_side_slope_deg;
    if (daring == ROUTE_HOPEFUL) slope = fmax(slope, asin(fmin(request->start_roll, 1)) / DEGREE + ROLL_ALLOWANCE);
    config.robot.max_side_slope_deg = clamp_double(slope, 1, 90);
    config.speed.max = control->speed.max;
    config.speed.rough = control->speed.max;
    config.speed.reverse = control->speed.reverse;
    config.speed.acceleration = control->speed.acceleration;
    config.speed.deceleration = control->speed.deceleration / 2;
    config.speed.lateral_acceleration = model->config.lateral_acceleration;
    config.speed.rotation = model->config.rotation_speed;
    config.search.max_expansions = MAX_EXPANSIONS;
    config.search.max_seconds = 600;
    if (daring != ROUTE_CAREFUL) {
        config.goal.tolerance = TOLERANCE_SHARE * control->goal_tolerance;
        config.goal.yaw_tolerance_deg = TOLERANCE_SHARE * model->config.navigation.yaw_tolerance_deg;
    }
    return config;
}

static double duration_of(const relief_path_pose *poses, size_t count) { return poses[count - 1].time; }

/* The path becomes the route if there is none yet, or if it is much quicker. */
static relief_status plan_once(const relief_plan_config *config, const known_ground *ground,
                               const relief_plan_request *ends, route_daring daring, planned_route *route) {
    relief_planner *planner;
    TRY(relief_planner_create(config, &planner, &route->problem));
    relief_path path;
    relief_status status = relief_plan_tiled(planner, &ground->terrain, ends, &path, &route->problem);
    if (path.outcome == RELIEF_PLAN_START_BLOCKED)
        relief_error_set(&route->problem, "the map has an obstacle or too steep a slope right at the robot");
    route->is_goal_blocked = path.outcome == RELIEF_PLAN_GOAL_BLOCKED;
    double to_beat = route_length(route) ? duration_of(route->poses.data, route_length(route)) - MIN_SAVING : INFINITY;
    if (status == RELIEF_OK && duration_of(path.poses, path.count) < to_beat) {
        route->daring = daring;
        route->poses.size = 0;
        status = relief_buffer_append(&route->poses, path.poses, path.count * sizeof *path.poses, &route->problem);
    }
    relief_planner_destroy(planner);
    return status;
}

/* A careful route may go a long way round a gap that is wide enough. */
static bool is_direct(const navigator_model *model, const planned_route *route) {
    if (route_length(route) == 0) return false;
    const relief_path_pose *first = route->poses.data;
    const relief_path_pose *last = first + route_length(route) - 1;
    double detour = last->distance - distance_between(placement_of(first), placement_of(last));
    return detour < MIN_SAVING * model->config.control.speed.max;
}

static void close_dead_ends(const navigator_model *model, known_ground *ground, const route_request *request) {
    relief_placement centre = placement_ahead(request->start.at, model->config.control.robot.footprint_offset);
    relief_known_ground_close(ground, (disc){centre.x, centre.y, model->blind_radius}, false);
    for (int i = 0; i < request->dead_end_count; i++)
        relief_known_ground_close(ground, request->dead_ends[i].area, request->dead_ends[i].closes_all);
    relief_known_ground_clear_under(ground, model, request->start.at);
}

void relief_route_find(const navigator_model *model, known_ground *ground, const route_request *request,
                       planned_route *route) {
    const relief_grid *extent = &ground->terrain.extent;
    relief_plan_request ends = {request->start.at, request->goal, request->start.speed};
    double bearing = atan2(ends.goal.y - ends.start.y, ends.goal.x - ends.start.x);
    /* Nothing is known this far away, so the robot can aim at any point there. */
    double horizon = extent->width * extent->resolution + 2 * model->body_radius;
    route->is_partial = distance_between(ends.start, ends.goal) > horizon;
    if (route->is_partial)
        ends.goal = placement_ahead((relief_placement){ends.start.x, ends.start.y, bearing}, horizon);
    bool takes_any_yaw = route->is_partial || isnan(ends.goal.yaw) || model->config.navigation.yaw_tolerance_deg >= 180;
    if (takes_any_yaw) ends.goal.yaw = bearing;

    route->serial = request->serial;
    route->poses.size = 0;
    close_dead_ends(model, ground, request);
    for (route_daring daring = request->is_cramped ? ROUTE_BOLD : ROUTE_CAREFUL; daring < ROUTE_DARINGS; daring++) {
        if (daring == ROUTE_HOPEFUL) relief_known_ground_reopen(ground);
        relief_plan_config config = planner_config(model, request, daring, extent->resolution);
        if (takes_any_yaw) config.goal.yaw_tolerance_deg = 180;
        relief_status status = plan_once(&config, ground, &ends, daring, route);
        route->status = status == RELIEF_NO_RESULT ? RELIEF_OK : status;
        if (route->status != RELIEF_OK) return;
        if (is_direct(model, route) || (daring == ROUTE_BOLD && route_length(route))) return;
    }
}

static uint8_t cost_with_margin(const navigator_model *model, const local_map *map, relief_placement base,
                                double margin) {
    const relief_control_config *control = &model->config.control;
    relief_grid grid = map->terrain.cost;
    grid.values = map->lasting_cost;
    return relief_footprint_cost(&grid, control->robot.footprint[0] + 2 * margin,
                                 control->robot.footprint[1] + 2 * margin,
                                 placement_ahead(base, control->robot.footprint_offset));
}

/* Near a start that lacks its margin, the planner keeps none at all. A smaller margin is then the safer one. */
bool relief_route_is_cramped(const navigator_model *model, const local_map *map, relief_placement base) {
    double cell = map->terrain.cost.resolution;
    return cost_with_margin(model, map, base, margin_of(model, ROUTE_CAREFUL, cell) + cell / 2) == RELIEF_COST_LETHAL;
}

/* Whether the robot at `pose` would be on unknown ground that it should have seen by now. */
static bool is_on_hidden_ground(const navigator_model *model, const local_map *map, relief_placement pose,
                                relief_placement base) {
    const relief_grid *grid = &map->terrain.cost;
    const relief_control_config *control = &model->config.control;
    double offset = control->robot.footprint_offset;
    cell_footprint there = footprint_on_cells(control->robot.footprint, offset, pose, grid->resolution);
    cell_footprint here = footprint_on_cells(control->robot.footprint, offset, base, grid->resolution);
    cell_box box = cells_near_footprint(grid, &there, 0);
    EACH_CELL(box, column, row) {
        if (map->cost[row * grid->width + column] != RELIEF_COST_UNKNOWN) continue;
        double x = cell_x(grid, column);
        double y = cell_y(grid, row);
        if (gap_to_cell(&there, x, y) <= 0 && gap_to_cell(&here, x, y) > grid->resolution &&
            cell_is_within(grid, column, row, here.x, here.y, BLIND_HYSTERESIS * model->blind_radius))
            return true;
    }
    return false;
}

bool relief_route_is_outdated(const navigator_model *model, const local_map *map, const planned_route *route,
                              size_t index, relief_placement base) {
    const relief_control_config *control = &model->config.control;
    const relief_path_pose *poses = route->poses.data;
    const relief_path_pose *last = &poses[route_length(route) - 1];
    const double *footprint = control->robot.footprint;
    if (route->is_partial && poses[index].distance > model->config.navigation.range / 2) return true;
    bool has_dared_enough = route->daring != ROUTE_CAREFUL && poses[index].distance > DARING_LENGTHS * footprint[0];
    if (has_dared_enough && last->distance - poses[index].distance > DARING_LENGTHS * footprint[0]) return true;

    double planned_margin = margin_of(model, route->daring, map->terrain.cost.resolution);
    double margin = (1 - MARGIN_HYSTERESIS) * planned_margin;
    double ample_margin = planned_margin + map->terrain.cost.resolution / 2;
    bool start_is_tight = cost_with_margin(model, map, placement_of(poses), ample_margin) >= RELIEF_COST_LETHAL;
    bool end_is_tight = cost_with_margin(model, map, placement_of(last), ample_margin) == RELIEF_COST_LETHAL;
    double near = footprint[0] + footprint[1] + model->body_radius;
    double slope_share = route->daring == ROUTE_CAREFUL ? (CAREFUL_SIDE_SLOPE + 1) / 2 : 1;
    double max_roll = sin(slope_share * control->robot.max_side_slope_deg * DEGREE);
    for (const relief_path_pose *pose = &poses[index]; pose <= last; pose++) {
        relief_placement at = placement_of(pose);
        /* The planner drops the margin near an end that lacks it. */
        bool may_lack_margin = (start_is_tight && distance_between(at, placement_of(poses)) < near) ||
                               (end_is_tight && distance_between(at, placement_of(last)) < near);
        if (cost_with_margin(model, map, at, may_lack_margin ? 0 : margin) == RELIEF_COST_LETHAL) return true;
        if (route->daring != ROUTE_HOPEFUL && relief_local_map_roll(map, model, at) > max_roll) return true;
        bool is_close = distance_between(at, base) < model->blind_radius + 2 * model->body_radius;
        if (is_close && route->daring != ROUTE_HOPEFUL && is_on_hidden_ground(model, map, at, base)) return true;
    }
    return false;
}
