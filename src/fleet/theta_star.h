/* An any-angle search for a disc: Lazy Theta* (Nash, Koenig and Tovey, 2010). It grows outwards from the origin of its
 * grid. It can be resumed later towards another target, and it then keeps the nodes that it has already closed. */
#ifndef RELIEF_FLEET_THETA_STAR_H
#define RELIEF_FLEET_THETA_STAR_H

#include "fleet/obstacles.h"
#include "fleet/search_grid.h"

enum {
    ORIGIN_NODE = 0,
    MAX_SEARCH_NODES = 1 << 22, /* this bounds the time and the memory of one search */
    MAX_ACCESS_NODES = 16       /* the 4 x 4 nodes around the target */
};

typedef enum search_result { SEARCH_FOUND, SEARCH_UNFINISHED, SEARCH_NO_PATH, SEARCH_NO_MEMORY } search_result;

typedef struct path_search {
    search_grid *grid;
    const obstacle_grid *obstacles;
    double radius; /* metres, of the disc */
    vec2 target;
    double heuristic_weight; /* 1 is A*, and 0 spreads evenly, like Dijkstra's algorithm */
    vec2 keep_out;           /* the centre of a circle that the search does not enter */
    double keep_out_radius;
    uint32_t access[MAX_ACCESS_NODES]; /* the nodes near the target to which it can move in a straight line */
    int access_count;
} path_search;

static inline bool has_line_of_sight(const path_search *search, vec2 from, vec2 to) {
    return relief_obstacles_path_is_clear(search->obstacles, (segment){from, to}, search->radius);
}

static inline double clearance_at(const path_search *search, vec2 position) {
    return relief_obstacles_clearance(search->obstacles, position, NULL);
}

/* Empties the grid, and opens its origin. Returns false if memory runs out. */
bool relief_theta_star_start(search_grid *grid, vec2 origin, double spacing);

/* Closes the best open node, and gives its id. The result is SEARCH_UNFINISHED if that worked. */
search_result relief_theta_star_step(const path_search *search, uint32_t *id);

/* Continues the search until it reaches the target, or has closed `budget` more nodes. */
search_result relief_theta_star_run(path_search *search, size_t budget);

/* The access node that gives the target its shortest path, or NO_NODE if none has a path yet. */
uint32_t relief_theta_star_best_access(const path_search *search);

relief_status relief_theta_star_status(search_result result, relief_error *error);

#endif
