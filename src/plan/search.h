/* Weighted A* from one end of the path towards the other, one iteration at a time.
 * The search from the goal is the same search, with both ends and the footprint's offset flipped. */
#ifndef RELIEF_PLAN_SEARCH_H
#define RELIEF_PLAN_SEARCH_H

#include "plan/closed_set.h"
#include "plan/heuristic.h"
#include "plan/primitives.h"

enum { NO_NODE = -1 };

typedef struct search_node {
    pose2d pose;
    float cost;       /* From the root. */
    float cost_to_go; /* By the obstacle heuristic. */
    int parent;
    int primitive; /* The one that led here from the parent. */
    int group;     /* The primitives that may follow. */
    int direction;
} search_node;

/* An analytic expansion: a curve from a node to the target, or to a node of the opposite search.
 * The curve is empty if the node itself lies in the goal region. */
typedef struct solution {
    double cost; /* Of the whole path. It is infinite while there is no solution. */
    double priority;
    int node;
    int opposite_node; /* NO_NODE if the curve ends at the target. */
    curve curve;
} solution;

typedef struct search {
    const costmap *map;
    const primitive_set *primitives;
    plan_budget *budget;
    const struct search *opposite; /* The search from the other end. */
    bool is_from_goal;
    double footprint_offset;
    pose2d target;
    int target_direction; /* In which the robot moves at the target, or 0 if it stands still there. */

    obstacle_heuristic heuristic;
    closed_set closed;
    buffer nodes;
    buffer open_lists[LEVEL_COUNT];
    size_t iterations;
    double analytic_credit; /* Metres. An analytic expansion far from the target is tried only when this is positive. */
    solution best;
} search;

typedef enum search_state { SEARCH_RUNNING, SEARCH_SOLVED, SEARCH_EXHAUSTED } search_state;

/* Empties the search from the start and the one from the goal. `start_direction` is the robot's at the start. */
void relief_searches_reset(search pair[2], const costmap *map, const primitive_set *primitives, int start_direction,
                           plan_budget *budget);

/* If a search has no node after its first iteration, nothing leads to its target. A failure stays in the budget. */
search_state relief_search_iterate(search *s);

static inline bool has_solution(const search *s) { return s->best.cost < INFINITY; }
static inline size_t node_count(const search *s) { return s->nodes.size / sizeof(search_node); }
static inline const search_node *node_at(const search *s, int index) {
    return (const search_node *)s->nodes.data + index;
}

#endif
