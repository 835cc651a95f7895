/* Chooses the grid of a route field, extends the field to where the robot is, and reads the next waypoint from it.
 * The search runs backwards, so its origin is the robot's goal, and its target is the robot's position. */
#include "fleet/route_field.h"

#include <stdlib.h>

#include "fleet/barrier.h"
#include "fleet/theta_star.h"

enum {
    FIRST_BUDGET = 1 << 14,     /* nodes; most searches need fewer, and so never start a second search from the robot */
    REVERSE_BUDGET_RATIO = 4,   /* that second search gets this many times fewer nodes, because it seldom decides */
    NODES_PER_TRIP = 256,       /* the first grid has at most this many nodes along the straight line to the goal */
    FIRST_NODES_PER_RADIUS = 2, /* the first grid is no finer than this */
    MAX_NODES_PER_RADIUS = 8,   /* grids are refined to this, so only a passage with almost no spare width is missed */
    DETOUR_COARSENING = 16      /* when a search runs out of nodes, it is tried once more on a grid this much coarser */
};

/* Overestimating the remaining distance makes the searched area several times narrower, and routes hardly longer. */
#define HEURISTIC_WEIGHT 1.05

/* In radii. A robot this near a corner heads for the next one, and slides round the obstacle. */
#define CORNER_REACHED 0.5

/* In radii. A robot this near a leg can slide onto it, because no obstacle fits in between. */
#define ON_LEG 0.75

/* The plane has no edge, so a search from the goal never ends if the robot is walled in. A search from the robot does
 * end then. So the two take turns, with budgets that double. */
static search_result search_from_both_ends(path_search *search) {
    search_result result = relief_theta_star_run(search, FIRST_BUDGET);
    if (result != SEARCH_UNFINISHED) return result;

    search_grid reverse_grid = {0};
    path_search reverse = {.grid = &reverse_grid,
                           .obstacles = search->obstacles,
                           .radius = search->radius,
                           .target = search->grid->origin,
                           .heuristic_weight = HEURISTIC_WEIGHT};
    search_result reverse_result = SEARCH_UNFINISHED;
    if (!relief_theta_star_start(&reverse_grid, search->target, search->grid->spacing)) result = SEARCH_NO_MEMORY;
    for (size_t budget = FIRST_BUDGET; result == SEARCH_UNFINISHED && budget < MAX_SEARCH_NODES; budget *= 2) {
        if (reverse_result == SEARCH_UNFINISHED)
            reverse_result = relief_theta_star_run(&reverse, budget / REVERSE_BUDGET_RATIO);
        bool has_failed = reverse_result == SEARCH_NO_PATH || reverse_result == SEARCH_NO_MEMORY;
        result = has_failed ? reverse_result : relief_theta_star_run(search, budget);
    }
    relief_search_grid_free(&reverse_grid);
    return result;
}

static search_result search_new_grid(path_search *search, vec2 goal, double spacing) {
    return relief_theta_star_start(search->grid, goal, spacing) ? search_from_both_ends(search) : SEARCH_NO_MEMORY;
}

/* Searches finer and finer grids, until one has a path. */
static search_result search_with_refinement(path_search *search, vec2 goal) {
    double radius = search->radius;
    double spacing =
        max_double(radius / FIRST_NODES_PER_RADIUS, distance_between(search->target, goal) / NODES_PER_TRIP);
    search_result result = search_new_grid(search, goal, spacing);
    if (result == SEARCH_UNFINISHED) {
        spacing *= DETOUR_COARSENING;
        result = search_new_grid(search, goal, spacing);
    }

    bool has_sought_barrier = false;
    while (result == SEARCH_NO_PATH && spacing > radius / MAX_NODES_PER_RADIUS) {
        /* In a large area, looking for a closed barrier is much quicker than searching finer grids. */
        bool is_large = search->grid->tiles.size >= FIRST_BUDGET * sizeof(search_node);
        if (is_large && !has_sought_barrier) {
            bool is_separated;
            segment trip = {search->target, goal};
            if (relief_barrier_separates(search->obstacles, trip, radius, &is_separated) != RELIEF_OK)
                return SEARCH_NO_MEMORY;
            if (is_separated) break;
            has_sought_barrier = true;
        }
        spacing /= 2;
        result = search_new_grid(search, goal, spacing);
    }
    return result;
}

/* Skips each corner that the robot can already see past, or has nearly reached. */
static route_leg skip_corners(const path_search *search, route_leg leg) {
    const search_grid *grid = search->grid;
    while (leg.to != ORIGIN_NODE) {
        uint32_t after = node_at(grid, leg.to)->parent;
        if (has_line_of_sight(search, search->target, position_of(grid, after)))
            leg = (route_leg){search->target, after};
        else if (distance_between(search->target, position_of(grid, leg.to)) < search->radius * CORNER_REACHED)
            leg = (route_leg){position_of(grid, leg.to), after};
        else
            break;
    }
    return leg;
}

static bool can_follow(const path_search *search, route_leg leg) {
    segment line = {leg.from, position_of(search->grid, leg.to)};
    return norm(point_to_segment(search->target, line)) < search->radius * ON_LEG ||
           has_line_of_sight(search, search->target, line.to);
}

static route_leg choose_leg(const path_search *search, route_leg previous) {
    const search_grid *grid = search->grid;
    uint32_t access = relief_theta_star_best_access(search);
    route_leg leg = {position_of(grid, access), node_at(grid, access)->parent};
    if (!can_follow(search, leg)) leg = (route_leg){search->target, access};
    leg = skip_corners(search, leg);

    /* Two adjacent nodes can lead opposite ways round an obstacle. So that the robot does not oscillate between them,
     * it keeps its previous leg while that is the shorter way. */
    if (previous.to == NO_NODE || previous.to == leg.to || !can_follow(search, previous)) return leg;
    previous = skip_corners(search, previous);
    bool is_shorter =
        distance_through(grid, previous.to, search->target) < distance_through(grid, leg.to, search->target);
    return is_shorter ? previous : leg;
}

/* Extends the field to the robot. If the field is new, or has no path from there, it is searched again from nothing. */
static relief_status update_field(route_field *field, const obstacle_grid *obstacles, segment trip, double radius,
                                  relief_error *error) {
    path_search search = {.grid = &field->grid,
                          .obstacles = obstacles,
                          .radius = field->radius,
                          .target = trip.from,
                          .heuristic_weight = HEURISTIC_WEIGHT};
    bool is_new = field->grid.tiles.size == 0;
    search_result result = is_new ? SEARCH_NO_PATH : search_from_both_ends(&search);
    if (result == SEARCH_NO_PATH) {
        field->radius = radius;
        field->leg = (route_leg){.to = NO_NODE};
        search.radius = radius;
        result = search_with_refinement(&search, trip.to);
    }
    if (result == SEARCH_FOUND) field->leg = choose_leg(&search, field->leg);
    return relief_theta_star_status(result, error);
}

relief_status relief_route_field_next(route_field **field, const obstacle_grid *obstacles, segment trip, double radius,
                                      waypoint *next, relief_error *error) {
    if (relief_obstacles_path_is_clear(obstacles, trip, radius)) {
        relief_route_field_drop(field);
        *next = (waypoint){trip.to, 0};
        return RELIEF_OK;
    }
    if (!*field) *field = calloc(1, sizeof **field);
    if (!*field) return OUT_OF_MEMORY(error);
    relief_status status = update_field(*field, obstacles, trip, radius, error);
    if (status != RELIEF_OK) {
        relief_route_field_drop(field);
        return status;
    }
    const search_grid *grid = &(*field)->grid;
    uint32_t corner = (*field)->leg.to;
    *next = (waypoint){position_of(grid, corner), node_at(grid, corner)->distance};
    return RELIEF_OK;
}

void relief_route_field_drop(route_field **field) {
    if (*field) relief_search_grid_free(&(*field)->grid);
    free(*field);
    *field = NULL;
}
