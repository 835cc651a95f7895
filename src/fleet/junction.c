/* A search spreads evenly from the robot. In a passage its frontier stays narrow. Where two places on the frontier lie
 * far apart, the passage has branched or widened. */
#include "fleet/junction.h"

#include "fleet/theta_star.h"

enum {
    NODES_PER_RADIUS = 3,         /* fine enough to follow a passage that is only a little wider than the robot */
    MAX_JUNCTION_NODES = 1 << 14, /* a junction that is further away is not worth backing up to */
    BRANCH_SEPARATION = 4         /* radii; two robots this far apart leave room for one more between them */
};

/* The fraction of the blocker's distance that the search keeps from it. It is below 1 so that the start is outside. */
#define KEEP_OUT_FRACTION 0.99

/* Looks on the frontier for a free place that is far enough from the node that was just closed. */
static bool frontier_has_split(const path_search *search, uint32_t closed, junction *found) {
    const search_grid *grid = search->grid;
    const heap_entry *frontier = grid->open_list.data;
    for (size_t i = 0; i < open_count(grid); i++) {
        *found = (junction){position_of(grid, closed), position_of(grid, (uint32_t)frontier[i].node)};
        bool is_far = distance_between(found->first, found->second) >= BRANCH_SEPARATION * search->radius;
        if (is_far && clearance_at(search, found->second) >= search->radius) return true;
    }
    return false;
}

relief_status relief_junction_find(const obstacle_grid *obstacles, vec2 start, vec2 blocker, double radius,
                                   junction *found, relief_error *error) {
    search_grid grid = {0};
    path_search search = {.grid = &grid,
                          .obstacles = obstacles,
                          .radius = radius,
                          .keep_out = blocker,
                          .keep_out_radius = KEEP_OUT_FRACTION * distance_between(start, blocker)};
    bool has_started = relief_theta_star_start(&grid, start, radius / NODES_PER_RADIUS);
    search_result result = has_started ? SEARCH_UNFINISHED : SEARCH_NO_MEMORY;
    for (int closed = 0; result == SEARCH_UNFINISHED && closed < MAX_JUNCTION_NODES; closed++) {
        uint32_t id;
        result = relief_theta_star_step(&search, &id);
        if (result == SEARCH_UNFINISHED && has_path(node_at(&grid, id)) && frontier_has_split(&search, id, found))
            result = SEARCH_FOUND;
    }
    relief_search_grid_free(&grid);
    return relief_theta_star_status(result, error);
}
