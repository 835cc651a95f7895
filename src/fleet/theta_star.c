/* Lazy Theta*: opening, closing and repairing nodes, and connecting the target to the grid. */
#include "fleet/theta_star.h"

/* A new path to a node must be shorter by this fraction. Otherwise rounding alone would open the node again. */
#define MIN_IMPROVEMENT 1e-6f

static heap_entry open_entry(const path_search *search, uint32_t id) {
    const search_grid *grid = search->grid;
    float heuristic = (float)(search->heuristic_weight * distance_between(position_of(grid, id), search->target));
    return (heap_entry){.priority = node_at(grid, id)->distance + heuristic, .node = (int)id};
}

static bool push_open(search_grid *grid, heap_entry entry) {
    if (relief_buffer_resize(&grid->open_list, grid->open_list.size + sizeof entry, NULL) != RELIEF_OK) return false;
    heap_sift_up(grid->open_list.data, open_count(grid) - 1, entry);
    return true;
}

/* The origin is its own parent. */
bool relief_theta_star_start(search_grid *grid, vec2 origin, double spacing) {
    relief_search_grid_free(grid);
    *grid = (search_grid){.origin = origin, .spacing = spacing};
    if (relief_search_grid_node(grid, 0, 0) == NO_NODE) return false;
    node_at(grid, ORIGIN_NODE)->distance = 0;
    return push_open(grid, (heap_entry){.node = ORIGIN_NODE});
}

/* This is the lazy part. A node is opened on the assumption that it can see its neighbour's parent. If it cannot, the
 * best closed neighbour becomes its parent instead. */
static void verify_parent(const path_search *search, uint32_t id, const uint32_t adjacent[NODE_NEIGHBOURS]) {
    const search_grid *grid = search->grid;
    search_node *node = node_at(grid, id);
    vec2 position = position_of(grid, id);
    if (id == ORIGIN_NODE || has_line_of_sight(search, position, position_of(grid, node->parent))) return;
    node->distance = INFINITY;
    for (int i = 0; i < NODE_NEIGHBOURS; i++) {
        if (!has_path(node_at(grid, adjacent[i]))) continue;
        float distance = distance_through(grid, adjacent[i], position);
        if (distance < node->distance && has_line_of_sight(search, position, position_of(grid, adjacent[i]))) {
            node->distance = distance;
            node->parent = adjacent[i];
        }
    }
}

/* Closes a node, and opens its neighbours. Returns false if memory runs out. */
static bool expand(const path_search *search, uint32_t id) {
    search_grid *grid = search->grid;
    uint32_t adjacent[NODE_NEIGHBOURS];
    if (!relief_search_grid_neighbours(grid, id, adjacent)) return false;
    vec2 position = position_of(grid, id);
    double spare_clearance = clearance_at(search, position) - search->radius;
    search_node *node = node_at(grid, id);
    node->is_closed = true;
    bool is_kept_out = norm2(minus(position, search->keep_out)) < search->keep_out_radius * search->keep_out_radius;
    if ((spare_clearance < 0 || is_kept_out) && id != ORIGIN_NODE) {
        node->distance = INFINITY;
        return true;
    }
    verify_parent(search, id, adjacent);
    if (!has_path(node)) return true;

    bool all_edges_are_clear = spare_clearance >= M_SQRT2 * grid->spacing;
    for (int i = 0; i < NODE_NEIGHBOURS; i++) {
        search_node *next = node_at(grid, adjacent[i]);
        if (next->is_closed) continue;
        vec2 next_position = position_of(grid, adjacent[i]);
        float distance = distance_through(grid, node->parent, next_position);
        if (distance >= next->distance * (1 - MIN_IMPROVEMENT)) continue;
        if (!all_edges_are_clear && !has_line_of_sight(search, position, next_position)) continue;
        next->distance = distance;
        next->parent = node->parent;
        if (!push_open(grid, open_entry(search, adjacent[i]))) return false;
    }
    return true;
}

search_result relief_theta_star_step(const path_search *search, uint32_t *id) {
    search_grid *grid = search->grid;
    /* A node is pushed again whenever its path improves, so the heap also holds entries that are out of date. */
    do {
        if (!open_count(grid)) return SEARCH_NO_PATH;
        *id = (uint32_t)heap_pop(&grid->open_list).node;
    } while (node_at(grid, *id)->is_closed);
    return expand(search, *id) ? SEARCH_UNFINISHED : SEARCH_NO_MEMORY;
}

/* Tries the 2 x 2 nodes around the target. If it can reach none of them, tries the 4 x 4 nodes. */
static search_result find_access_nodes(path_search *search) {
    search_grid *grid = search->grid;
    vec2 cell = scaled(minus(search->target, grid->origin), 1 / grid->spacing);
    if (norm(cell) > MAX_SEARCH_NODES) return SEARCH_NO_PATH;
    int column = (int)floor(cell.x);
    int row = (int)floor(cell.y);
    search->access_count = 0;
    for (int ring = 0; ring < 2 && !search->access_count; ring++)
        for (int y = row - ring; y <= row + 1 + ring; y++)
            for (int x = column - ring; x <= column + 1 + ring; x++) {
                uint32_t id = relief_search_grid_node(grid, x, y);
                if (id == NO_NODE) return SEARCH_NO_MEMORY;
                vec2 position = position_of(grid, id);
                bool is_free = has_path(node_at(grid, id)) || clearance_at(search, position) >= search->radius;
                if (is_free && has_line_of_sight(search, search->target, position))
                    search->access[search->access_count++] = id;
            }
    return search->access_count ? SEARCH_UNFINISHED : SEARCH_NO_PATH;
}

uint32_t relief_theta_star_best_access(const path_search *search) {
    const search_grid *grid = search->grid;
    uint32_t best = NO_NODE;
    for (int i = 0; i < search->access_count; i++) {
        uint32_t id = search->access[i];
        if (!has_path(node_at(grid, id))) continue;
        if (best == NO_NODE ||
            distance_through(grid, id, search->target) < distance_through(grid, best, search->target))
            best = id;
    }
    return best;
}

/* The heuristic depends on the target, so a search that resumes must sort its open list again. */
static void reorder_open_list(const path_search *search) {
    heap_entry *heap = search->grid->open_list.data;
    for (size_t i = 0; i < open_count(search->grid); i++)
        heap_sift_up(heap, i, open_entry(search, (uint32_t)heap[i].node));
}

search_result relief_theta_star_run(path_search *search, size_t budget) {
    search_result result = find_access_nodes(search);
    if (result != SEARCH_UNFINISHED) return result;
    if (relief_theta_star_best_access(search) != NO_NODE) return SEARCH_FOUND;
    reorder_open_list(search);
    for (size_t closed = 0; closed < budget; closed++) {
        uint32_t id;
        result = relief_theta_star_step(search, &id);
        if (result != SEARCH_UNFINISHED) return result;
        if (relief_theta_star_best_access(search) != NO_NODE) return SEARCH_FOUND;
    }
    return SEARCH_UNFINISHED;
}

relief_status relief_theta_star_status(search_result result, relief_error *error) {
    if (result == SEARCH_NO_MEMORY) return OUT_OF_MEMORY(error);
    if (result == SEARCH_NO_PATH) return FAIL(error, RELIEF_NO_RESULT, "no way there is wide enough");
    if (result == SEARCH_UNFINISHED)
        return FAIL(error, RELIEF_NO_RESULT, "no way there was found in %d nodes", MAX_SEARCH_NODES);
    return RELIEF_OK;
}
