/* A plan's stages, in order. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/setting.h"
#include "plan/route.h"
#include "plan/search.h"
#include "plan/sweep.h"

enum {
    HEAD_START = 500,     /* turns that the search from the start has to itself */
    PATCHES_A_TURN = 200, /* and one more for so many, since the other search needs its own heuristic */
    LAST_CHANCE = 50000   /* turns that one has after the other ran dry, since an ending may fit where no move does */
};

struct relief_planner {
    relief_plan_config config;
    relief_lattice lattice;
    budget budget;
    ground ground;
    move_set moves;
    search searches[2]; /* from the start, and from the goal */
    buffer route, spare, poses;
};

static relief_status choose_lattice(const relief_plan_config *config, relief_lattice *lattice, relief_error *error) {
    const relief_lattice *given = config->lattice.primitives;
    if (!given)
        return relief_lattice_generate(config->robot.turning_radius, config->lattice.spacing, config->lattice.headings,
                                       lattice, error);
    TRY(relief_lattice_check(given, error));
    if (given->turning_radius < config->robot.turning_radius * (1 - 1e-6))
        return REFUSE(error, "the primitives turn on %g m, but robot.turning_radius is %g m", given->turning_radius,
                      config->robot.turning_radius);
    *lattice = *given;
    return RELIEF_OK;
}

relief_status relief_planner_create(const relief_plan_config *config, relief_planner **planner, relief_error *error) {
    *planner = NULL;
    relief_plan_config defaults = relief_plan_default_config();
    TRY(relief_check_limits(relief_plan_settings(), config, &defaults, error));
    relief_planner *made = calloc(1, sizeof *made);
    if (!made) return OUT_OF_MEMORY(error);
    made->config = *config, made->ground.config = &made->config;
    relief_status status =
        config->planner == RELIEF_PLANNER_LATTICE ? choose_lattice(config, &made->lattice, error) : RELIEF_OK;
    if (status == RELIEF_OK)
        *planner = made;
    else
        free(made);
    return status;
}

void relief_planner_destroy(relief_planner *planner) {
    if (planner) relief_budget_release(&planner->budget);
    free(planner);
}

static relief_status check_input(const relief_terrain *terrain, const relief_plan_request *r, relief_error *error) {
    const relief_grid *grid = &terrain->cost;
    if (!grid->values || grid->width < 1 || grid->height < 1) return REFUSE(error, "the terrain has no cost grid");
    if (!(grid->resolution >= 1e-4 && grid->resolution <= 1e4 && fabs(grid->origin[0]) + fabs(grid->origin[1]) <= 1e10))
        return REFUSE(error, "the terrain needs an origin within 1e+10 m, and cells of 0.0001 to 10000 m");
    if (!terrain->normal_x != !terrain->normal_y) return REFUSE(error, "the terrain needs both normals or neither");
    if (!isfinite(r->start.x + r->start.y + r->start.yaw + r->goal.x + r->goal.y + r->goal.yaw + r->start_speed))
        return REFUSE(error, "the start, the goal and the speed must be finite");
    return RELIEF_OK;
}

static relief_status check_end(ground *g, int end, relief_error *error) {
    const relief_grid *grid = &g->terrain->cost;
    const double *size = g->config->robot.footprint;
    stance at = g->ends[end];
    relief_placement place = {at.x + g->origin[0], at.y + g->origin[1], at.yaw};
    float roll = relief_roll_at(g, at);
    g->is_tight[end] = !relief_stance_is_clear(g, at, g->config->robot.margin + 0.01 * (size[0] + size[1]));
    if (relief_stance_is_clear(g, at, 0)) {
        if (roll <= g->most_roll) return RELIEF_OK;
        relief_error_set(error, "the robot would roll by %.1f degrees, past robot.max_side_slope_deg (%g)",
                         asin(min_double(roll, 1)) / DEGREE, g->config->robot.max_side_slope_deg);
    } else if (relief_footprint_cost(grid, size[0] + 1e-4, size[1] + 1e-4, place) != RELIEF_COST_UNKNOWN)
        relief_error_set(error, "the footprint touches a lethal cell");
    else if (is_on_ground(g, at.x, at.y))
        relief_error_set(error, "the footprint touches unknown ground, or the map's edge");
    else
        relief_error_set(error, "it is outside the map, which spans x %.10g to %.10g and y %.10g to %.10g",
                         grid->origin[0], grid->origin[0] + grid->width * grid->resolution, grid->origin[1],
                         grid->origin[1] + grid->height * grid->resolution);
    relief_error_prefix(error, "the %s (%.10g, %.10g) is blocked", end ? "goal" : "start", place.x, place.y);
    return RELIEF_NO_RESULT;
}

static size_t expansions(const relief_planner *p) { return node_count(&p->searches[0]) + node_count(&p->searches[1]); }

static bool may_go_on(relief_planner *p, size_t turn) {
    budget *b = &p->budget;
    int most = p->config.search.max_expansions;
    if (b->status == RELIEF_OK && most && expansions(p) >= (size_t)most)
        b->status =
            FAIL(b->error, RELIEF_NO_RESULT, "the search reached its limit of %d states (search.max_expansions)", most);
    return turn % 64 ? b->status == RELIEF_OK : relief_budget_has_time(b);
}

/* A tight spot is easier to leave than to enter, and one that cannot be left is soon searched through. So if the search
 * from the start does not finish at once, it takes turns with one from the goal. Returns the one with an ending, or
 * else the one that ran dry first. */
static const search *run_searches(relief_planner *p, int first_direction) {
    search *forth = &p->searches[0], *back = &p->searches[1], *dry = NULL;
    size_t head_start = HEAD_START + p->ground.grades.size / PATCHES_A_TURN;
    relief_searches_reset(p->searches, &p->ground, &p->moves, first_direction, &p->budget);
    for (size_t turn = 0, last = SIZE_MAX; turn < last && may_go_on(p, turn); turn++) {
        bool goes_back = dry ? dry == forth : turn > head_start && turn / 16 % 2;
        search *s = goes_back ? back : forth;
        search_state state = relief_search_step(s);
        if (state == FINISHED) return s;
        if (state == EXHAUSTED && (dry || node_count(s) == 0)) break;
        if (state == EXHAUSTED) dry = s, last = turn + LAST_CHANCE;
    }
    if (has_ending(forth) || has_ending(back)) return forth->ending.cost < back->ending.cost ? forth : back;
    return dry ? dry : forth;
}

static relief_status explain_no_path(const search *s, relief_error *error) {
    if (node_count(s) == 0)
        return FAIL(error, RELIEF_NO_RESULT,
                    "there is no path: no way as wide as the robot joins the start to the goal");
    return FAIL(error, RELIEF_NO_RESULT, "there is no path%s: the robot cannot %s within its limits of turning%s",
                s->set->headings ? " on this lattice" : "",
                s->from_goal ? "come to the goal" : "get from the start to the goal",
                s->ground->terrain->normal_x ? " and side slope" : "");
}

/* This and find_path set the outcome only where the budget has no part in it. */
static relief_status prepare(relief_planner *p, const relief_terrain *terrain, const relief_plan_request *request,
                             relief_path *path, relief_error *error) {
    ground *g = &p->ground;
    budget *b = &p->budget;
    if (!relief_ground_lay(g, terrain, request, b)) return b->status;
    if (check_end(g, 0, error) != RELIEF_OK) return path->outcome = RELIEF_PLAN_START_BLOCKED, RELIEF_NO_RESULT;
    if (check_end(g, 1, error) != RELIEF_OK) return path->outcome = RELIEF_PLAN_GOAL_BLOCKED, RELIEF_NO_RESULT;
    relief_ground_find_passages(g, g->is_tight[0] || g->is_tight[1] ? 0 : p->config.robot.margin, b);
    return b->status;
}

static relief_status find_path(relief_planner *p, const relief_plan_request *request, relief_path *path,
                               relief_error *error) {
    const ground *g = &p->ground;
    budget *b = &p->budget;
    if (!relief_moves_make(&p->moves, g, p->config.planner == RELIEF_PLANNER_LATTICE ? &p->lattice : NULL, b))
        return b->status;
    int direction = (request->start_speed > 0) - (request->start_speed < 0);
    const search *s = run_searches(p, direction);
    path->expansions = expansions(p);
    if (!has_ending(s) && b->status != RELIEF_OK) return b->status;
    if (!has_ending(s)) return path->outcome = RELIEF_PLAN_NO_PATH, explain_no_path(s, error);

    if (!relief_route_trace(&p->route, s) ||
        (p->config.search.shortcuts == RELIEF_ALLOWED &&
         !relief_route_shorten(&p->route, &p->spare, g, direction, b)) ||
        !relief_route_to_path(&p->route, g, request, &p->poses, path, b))
        return b->status;
    path->outcome = RELIEF_PLAN_FOUND;
    return RELIEF_OK;
}

relief_status relief_plan(relief_planner *planner, const relief_terrain *terrain, const relief_plan_request *request,
                          relief_path *path, relief_error *error) {
    *path = (relief_path){.outcome = RELIEF_PLAN_FAILED};
    TRY(check_input(terrain, request, error));
    relief_budget_start(&planner->budget, planner->config.search.max_seconds, planner->config.search.max_memory_mb,
                        error);
    double began = cpu_seconds();
    relief_status status = prepare(planner, terrain, request, path, error);
    double prepared = cpu_seconds();
    if (status == RELIEF_OK) status = find_path(planner, request, path, error);
    path->prepare_ms = 1e3 * (prepared - began), path->search_ms = 1e3 * (cpu_seconds() - prepared);
    if (status == RELIEF_NO_RESULT && path->outcome == RELIEF_PLAN_FAILED) path->outcome = RELIEF_PLAN_LIMIT_REACHED;
    path->memory_bytes = sizeof *planner + planner->budget.held;
    return status;
}
