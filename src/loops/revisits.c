/* A search reads a bounded number of places from a grid, and climbs the tree in logarithmic time. */
#include "loops/revisits.h"

#include "base/pose.h"
#include "poses/pose_history.h"

/* Metres along the route. Over a shorter way the odometry's own map holds the place. */
#define MIN_LOOP_LENGTH 20.0

/* Metres between two places that share most of their view. */
#define NEAR_DISTANCE 6.0

/* Metres. The least covers the error of a match itself. The most is as far as registration searches. */
#define MIN_REACH 0.3
#define MAX_REACH 15.0

#define CELL_SIZE (NEAR_DISTANCE + MAX_REACH) /* metres, so that only neighbouring cells are searched */

/* A cell that the route has covered densely takes no more places. So laps of one yard do not slow the search. */
enum { MAX_PLACES_IN_CELL = 128 };

typedef struct tree_node {
    relief_pose estimate; /* composed along the tree, from the first place */
    double drift;         /* metres, summed along the tree from the first place */
    size_t depth;
    size_t parent;
    size_t jump;         /* an ancestor, at a distance by Myers' skew-binary rule */
    size_t next_in_cell; /* its index plus 1, or 0 */
    int rank_in_cell;    /* from 1 */
} tree_node;

static size_t node_count(const revisit_index *index) { return index->nodes.size / sizeof(tree_node); }
static tree_node *node_at(const revisit_index *index, size_t number) { return (tree_node *)index->nodes.data + number; }
static tree_node *newest_node(const revisit_index *index) { return node_at(index, node_count(index) - 1); }

/* ---- The tree ---- */

static void hang_newest(revisit_index *index, size_t parent_number, const relief_pose *step, double drift) {
    const tree_node *parent = node_at(index, parent_number);
    const tree_node *jump = node_at(index, parent->jump);
    bool jumps_are_equal = parent->depth - jump->depth == jump->depth - node_at(index, jump->jump)->depth;
    *newest_node(index) = (tree_node){.estimate = relief_pose_compose(&parent->estimate, step),
                                      .drift = parent->drift + drift,
                                      .depth = parent->depth + 1,
                                      .parent = parent_number,
                                      .jump = jumps_are_equal ? jump->jump : parent_number};
}

static const tree_node *ancestor_at(const revisit_index *index, const tree_node *node, size_t depth) {
    while (node->depth > depth)
        node = node_at(index, node_at(index, node->jump)->depth >= depth ? node->jump : node->parent);
    return node;
}

static double drift_between(const revisit_index *index, const tree_node *first, const tree_node *second) {
    const tree_node *a = ancestor_at(index, first, second->depth);
    const tree_node *b = ancestor_at(index, second, first->depth);
    while (a != b) {
        bool may_jump = a->jump != b->jump;
        a = node_at(index, may_jump ? a->jump : a->parent);
        b = node_at(index, may_jump ? b->jump : b->parent);
    }
    return first->drift + second->drift - 2 * a->drift;
}

relief_status relief_revisits_extend(revisit_index *index, const place_chain *chain, relief_error *error) {
    size_t number = node_count(index);
    TRY(relief_buffer_append(&index->nodes, &(tree_node){.estimate = IDENTITY_POSE}, sizeof(tree_node), error));
    if (!number) return RELIEF_OK;
    relief_pose step = relief_places_step(chain, number - 1, number);
    hang_newest(index, number - 1, &step, place_at(chain, number)->drift);
    return RELIEF_OK;
}

void relief_revisits_confirm(revisit_index *index, const revisit *match) {
    hang_newest(index, match->earlier, &match->pose, 0);
}

void relief_revisits_adjust(revisit_index *index, const revisit *match) {
    newest_node(index)->estimate = relief_pose_compose(&node_at(index, match->earlier)->estimate, &match->pose);
}

/* ---- The grid ---- */

static int64_t cell_of(const tree_node *node, int axis) { return llrint(node->estimate.position[axis] / CELL_SIZE); }

relief_status relief_revisits_remember(revisit_index *index, relief_error *error) {
    tree_node *node = newest_node(index);
    sparse_cell *cell;
    TRY(relief_sparse_grid_find_or_add(&index->grid, cell_of(node, 0), cell_of(node, 1), &cell, error));
    node->rank_in_cell = cell->value ? node_at(index, cell->value - 1)->rank_in_cell + 1 : 1;
    if (node->rank_in_cell > MAX_PLACES_IN_CELL) return RELIEF_OK;
    node->next_in_cell = cell->value;
    cell->value = node_count(index);
    return RELIEF_OK;
}

/* Replaces the proposal by any place of the cell that is nearer than `nearest` metres. */
static void search_cell(const revisit_index *index, const place_chain *chain, const sparse_cell *cell, double *nearest,
                        revisit *proposal) {
    const tree_node *later = newest_node(index);
    double route_metres = place_at(chain, proposal->later)->metres;
    for (size_t link = cell ? cell->value : 0; link; link = node_at(index, link - 1)->next_in_cell) {
        const tree_node *earlier = node_at(index, link - 1);
        double distance = metres_between(&earlier->estimate, &later->estimate);
        if (distance >= *nearest || route_metres - place_at(chain, link - 1)->metres < MIN_LOOP_LENGTH) continue;
        double reach = fmin(MIN_REACH + drift_between(index, earlier, later), MAX_REACH);
        if (distance > NEAR_DISTANCE + reach) continue;
        relief_pose back = relief_pose_invert(&earlier->estimate);
        *proposal = (revisit){link - 1, proposal->later, relief_pose_compose(&back, &later->estimate), reach};
        *nearest = distance;
    }
}

bool relief_revisits_propose(const revisit_index *index, const place_chain *chain, revisit *proposal) {
    int64_t column = cell_of(newest_node(index), 0);
    int64_t row = cell_of(newest_node(index), 1);
    double nearest = INFINITY;
    *proposal = (revisit){.later = node_count(index) - 1};
    for (int64_t y = row - 1; y <= row + 1; y++)
        for (int64_t x = column - 1; x <= column + 1; x++)
            search_cell(index, chain, relief_sparse_grid_find(&index->grid, x, y), &nearest, proposal);
    return isfinite(nearest);
}

void relief_revisits_free(revisit_index *index) {
    relief_buffer_free(&index->nodes);
    relief_sparse_grid_free(&index->grid);
}
