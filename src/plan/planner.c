/* The planner's public calls. A plan builds the costmap, checks both ends, searches, takes shortcuts, and samples the
 * path. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/setting.h"
#include "plan/collision.h"
#include "plan/connectivity.h"
#include "plan/goal.h"
#include "plan/lattice.h"
#include "plan/path.h"
#include "plan/shortcuts.h"

/* Metres. These lie far beyond any real map, and keep positions exact enough for collision checks. */
#define MIN_RESOLUTION 1e-4
#define MAX_RESOLUTION 1e4
#define MAX_ORIGIN 1e10

#define MIN_TURNING_RADIUS 0.01 /* Metres. A smaller one would need far too many poses. */

#define CAUSE_MARGIN 1e-4 /* Metres added to the footprint to find a collision's cause. It exceeds the check's own. */

enum {
    /* The search from the start runs alone at first, because most plans need no more. The other search must compute its
     * own heuristic, so it waits for one more iteration for every so many blocks. */
    FORWARD_ONLY_ITERATIONS = 500,
    BLOCKS_PER_ITERATION = 200,
    ITERATIONS_PER_SWITCH = 16, /* Taking turns less often keeps each search in the cache. */
    /* One search goes on for this long after the other is exhausted. A curve may fit where no primitive does. */
    ITERATIONS_AFTER_EXHAUSTION = 50000,
    ITERATIONS_PER_TIME_CHECK = 64 /* Reading the clock is slow beside an iteration. */
};

struct relief_planner {
    relief_plan_config config;
    relief_lattice lattice;
    plan_budget budget;
    costmap map;
    primitive_set primitives;
    search searches[2]; /* From the start, and from the goal. */
    buffer route, route_scratch, poses;
};

static relief_status choose_lattice(const relief_plan_config *config, relief_lattice *lattice, relief_error *error) {
    const relief_lattice *given = config->lattice.primitives;
    if (!given)
        return relief_lattice_generate(arc_radius(config), config->lattice.spacing, config->lattice.headings, lattice,
                                       error);
    TRY(relief_lattice_check(given, error));
    if (given->turning_radius < config->robot.turning_radius * (1 - RADIUS_TOLERANCE))
        return REFUSE(error, "the primitives turn on %g m, but robot.turning_radius is %g m", given->turning_radius,
                      config->robot.turning_radius);
    *lattice = *given;
    return RELIEF_OK;
}

static relief_status check_config(const relief_plan_config *config, relief_error *error) {
    relief_plan_config defaults = relief_plan_default_config();
    TRY(relief_check_limits(relief_plan_settings(), config, &defaults, error));
    if (config->robot.turning_radius > 0 && config->robot.turning_radius < MIN_TURNING_RADIUS)
        return REFUSE(error, "robot.turning_radius is %g, but must be at least %g m, or 0 to turn on the spot",
                      config->robot.turning_radius, MIN_TURNING_RADIUS);
    if (2 * fabs(config->robot.footprint_offset) > config->robot.footprint[0])
        return REFUSE(error,
                      "robot.footprint_offset is %g m, which puts the base outside a footprint that is %g m long",
                      config->robot.footprint_offset, config->robot.footprint[0]);
    return RELIEF_OK;
}

relief_status relief_planner_create(const relief_plan_config *config, relief_planner **planner, relief_error *error) {
    *planner = NULL;
    TRY(check_config(config, error));
    relief_planner *created = calloc(1, sizeof *created);
    if (!created) return OUT_OF_MEMORY(error);
    created->config = *config;
    created->map.config = &created->config;
    relief_status status = RELIEF_OK;
    if (config->planner == RELIEF_PLANNER_LATTICE) status = choose_lattice(config, &created->lattice, error);
    if (status == RELIEF_OK)
        *planner = created;
    else
        free(created);
    return status;
}

void relief_planner_destroy(relief_planner *planner) {
    if (planner) relief_budget_release(&planner->budget);
    free(planner);
}

static relief_status check_input(const terrain_source *terrain, const relief_plan_request *request,
                                 relief_error *error) {
    const relief_grid *grid = &terrain->whole.cost;
    if ((!grid->values && !terrain->tiles) || grid->width < 1 || grid->height < 1)
        return REFUSE(error, "the terrain has no cost grid");
    if (!(grid->resolution >= MIN_RESOLUTION && grid->resolution <= MAX_RESOLUTION &&
          fabs(grid->origin[0]) + fabs(grid->origin[1]) <= MAX_ORIGIN))
        return REFUSE(error, "the terrain needs an origin within %g m, and cells of %g to %g m", MAX_ORIGIN,
                      MIN_RESOLUTION, MAX_RESOLUTION);
    if (!terrain->whole.normal_x != !terrain->whole.normal_y)
        return REFUSE(error, "the terrain needs both normals or neither");
    relief_placement start = request->start;
    relief_placement goal = request->goal;
    if (!isfinite(start.x + start.y + start.yaw + goal.x + goal.y + goal.yaw + request->start_speed))
        return REFUSE(error, "the start, the goal and the speed must be finite");
    return RELIEF_OK;
}

static void explain_collision(const costmap *map, pose2d pose, relief_placement place, relief_error *error) {
    const relief_grid *grid = &map->terrain.whole.cost;
    uint8_t cost = relief_costmap_footprint_cost(map, place, CAUSE_MARGIN);
    if (cost != RELIEF_COST_UNKNOWN)
        relief_error_set(error, "the footprint touches a lethal cell");
    else if (costmap_contains(map, pose.x, pose.y))
        relief_error_set(error, "the footprint touches unknown ground, or the map's edge");
    else
        relief_error_set(error, "it is outside the map, which spans x %.10g to %.10g and y %.10g to %.10g",
                         grid->origin[0], grid->origin[0] + grid->width * grid->resolution, grid->origin[1],
                         grid->origin[1] + grid->height * grid->resolution);
}

/* Whether the robot can stand at the start or the goal. It also notes whether that end lacks the margin. */
static bool check_end(costmap *map, int end, relief_error *error) {
    const relief_plan_config *config = map->config;
    pose2d pose = map->ends[end];
    relief_placement place = {pose.x + map->origin[0], pose.y + map->origin[1], pose.yaw};
    map->end_lacks_margin[end] = !relief_end_has_margin(map, pose);
    if (relief_pose_is_free(map, pose, 0)) {
        float roll_sine = relief_roll_sine_at(map, pose);
        if (roll_sine <= map->max_roll_sine) return true;
        relief_error_set(error, "the robot would roll by %.1f degrees, past robot.max_side_slope_deg (%g)",
                         asin(min_double(roll_sine, 1)) / DEGREE, config->robot.max_side_slope_deg);
    } else {
        explain_collision(map, pose, place, error);
    }
    relief_error_prefix(error, "the %s (%.10g, %.10g) is blocked", end == GOAL ? "goal" : "start", place.x, place.y);
    return false;
}

static size_t expansion_count(const relief_planner *planner) {
    return node_count(&planner->searches[START]) + node_count(&planner->searches[GOAL]);
}

static bool is_within_limits(relief_planner *planner, size_t iteration) {
    plan_budget *budget = &planner->budget;
    int limit = planner->config.search.max_expansions;
    if (budget->status == RELIEF_OK && limit && expansion_count(planner) >= (size_t)limit)
        budget->status = FAIL(budget->error, RELIEF_NO_RESULT,
                              "the search reached its limit of %d states (search.max_expansions)", limit);
    if (iteration % ITERATIONS_PER_TIME_CHECK == 0) return relief_budget_has_time(budget);
    return budget->status == RELIEF_OK;
}

/* A tight spot is easier to leave than to enter, and a search that cannot leave one is soon exhausted. So the search is
 * bidirectional. Returns the search with the best solution, or else the one that was exhausted first. */
static const search *run_searches(relief_planner *planner, int start_direction) {
    search *forward = &planner->searches[START];
    search *backward = &planner->searches[GOAL];
    search *exhausted = NULL;
    size_t forward_only = FORWARD_ONLY_ITERATIONS + planner->map.grades.size / BLOCKS_PER_ITERATION;
    size_t end = SIZE_MAX;
    relief_searches_reset(planner->searches, &planner->map, &planner->primitives, start_direction, &planner->budget);
    for (size_t iteration = 0; iteration < end && is_within_limits(planner, iteration); iteration++) {
        bool runs_backward = iteration > forward_only && iteration / ITERATIONS_PER_SWITCH % 2;
        if (exhausted) runs_backward = exhausted == forward;
        search *s = runs_backward ? backward : forward;
        search_state state = relief_search_iterate(s);
        if (state == SEARCH_SOLVED) return s;
        if (state != SEARCH_EXHAUSTED) continue;
        if (exhausted || node_count(s) == 0) break;
        exhausted = s;
        /* The search from the goal covers only one pose of a region, so its failure says little. */
        if (s == forward || goal_is_exact(&planner->map)) end = iteration + ITERATIONS_AFTER_EXHAUSTION;
    }
    if (has_solution(forward) || has_solution(backward))
        return forward->best.cost < backward->best.cost ? forward : backward;
    return exhausted && goal_is_exact(&planner->map) ? exhausted : forward;
}

static relief_status explain_no_path(const search *s, relief_error *error) {
    if (node_count(s) == 0)
        return FAIL(error, RELIEF_NO_RESULT,
                    "there is no path: no way as wide as the robot joins the start to the goal");
    return FAIL(error, RELIEF_NO_RESULT, "there is no path%s: the robot cannot %s within its limits of turning%s",
                s->primitives->lattice_headings ? " on this lattice" : "",
                s->is_from_goal ? "come to the goal" : "get from the start to the goal",
                s->map->terrain.has_normals ? " and side slope" : "");
}

/* This and find_path leave the outcome alone when the budget stops them. */
static relief_status prepare_costmap(relief_planner *planner, const terrain_source *terrain,
                                     const relief_plan_request *request, relief_path *path, relief_error *error) {
    costmap *map = &planner->map;
    plan_budget *budget = &planner->budget;
    if (!relief_costmap_build(map, terrain, request, budget)) return budget->status;
    if (!check_end(map, START, error)) {
        path->outcome = RELIEF_PLAN_START_BLOCKED;
        return RELIEF_NO_RESULT;
    }
    if (!goal_is_exact(map)) {
        /* The aim depends on the blocks, so they cannot count on it having the margin. */
        relief_costmap_connect(map, 0, budget);
        if (budget->status == RELIEF_OK) relief_goal_choose_aim(map, &planner->searches[GOAL].heuristic, budget);
        if (budget->status != RELIEF_OK) return budget->status;
    }
    if (!check_end(map, GOAL, error)) {
        if (!goal_is_exact(map)) relief_error_append(error, "; no other pose within the goal's tolerance is free");
        path->outcome = RELIEF_PLAN_GOAL_BLOCKED;
        return RELIEF_NO_RESULT;
    }
    bool always_keeps_margin = !map->end_lacks_margin[START] && !map->end_lacks_margin[GOAL];
    if (goal_is_exact(map)) relief_costmap_connect(map, always_keeps_margin ? planner->config.robot.margin : 0, budget);
    return budget->status;
}

static relief_status find_path(relief_planner *planner, const relief_plan_request *request, relief_path *path,
                               relief_error *error) {
    const costmap *map = &planner->map;
    plan_budget *budget = &planner->budget;
    const relief_lattice *lattice = planner->config.planner == RELIEF_PLANNER_LATTICE ? &planner->lattice : NULL;
    if (!relief_primitives_build(&planner->primitives, map, lattice, budget)) return budget->status;

    int start_direction = (request->start_speed > 0) - (request->start_speed < 0);
    const search *s = run_searches(planner, start_direction);
    path->expansions = expansion_count(planner);
    if (!has_solution(s)) {
        if (budget->status != RELIEF_OK) return budget->status;
        path->outcome = RELIEF_PLAN_NO_PATH;
        return explain_no_path(s, error);
    }

    if (!relief_route_backtrack(&planner->route, s)) return budget->status;
    if (planner->config.search.shortcuts == RELIEF_ALLOWED &&
        !relief_route_shortcut(&planner->route, &planner->route_scratch, map, start_direction, budget))
        return budget->status;
    if (!relief_route_to_path(&planner->route, map, request, &planner->poses, path, budget)) return budget->status;
    path->outcome = RELIEF_PLAN_FOUND;
    return RELIEF_OK;
}

static relief_status plan_on(relief_planner *planner, const terrain_source *terrain, const relief_plan_request *request,
                             relief_path *path, relief_error *error) {
    *path = (relief_path){.outcome = RELIEF_PLAN_FAILED};
    TRY(check_input(terrain, request, error));
    relief_budget_start(&planner->budget, planner->config.search.max_seconds, planner->config.search.max_memory_mb,
                        error);
    double start_time = cpu_seconds();
    relief_status status = prepare_costmap(planner, terrain, request, path, error);
    double prepared_time = cpu_seconds();
    if (status == RELIEF_OK) status = find_path(planner, request, path, error);
    path->prepare_ms = 1e3 * (prepared_time - start_time);
    path->search_ms = 1e3 * (cpu_seconds() - prepared_time);
    if (status == RELIEF_NO_RESULT && path->outcome == RELIEF_PLAN_FAILED) path->outcome = RELIEF_PLAN_LIMIT_REACHED;
    path->memory_bytes = sizeof *planner + planner->budget.allocated_bytes;
    return status;
}

relief_status relief_plan(relief_planner *planner, const relief_terrain *terrain, const relief_plan_request *request,
                          relief_path *path, relief_error *error) {
    terrain_source source = {.whole = *terrain, .has_normals = terrain->normal_x != NULL};
    return plan_on(planner, &source, request, path, error);
}

relief_status relief_plan_tiled(relief_planner *planner, const relief_tiled_terrain *terrain,
                                const relief_plan_request *request, relief_path *path, relief_error *error) {
    terrain_source source = {.whole.cost = terrain->extent,
                             .tiles = terrain->tiles,
                             .tile_columns = (terrain->extent.width - 1) / RELIEF_TILE_CELLS + 1,
                             .has_normals = true};
    source.whole.cost.values = NULL;
    return plan_on(planner, &source, request, path, error);
}
