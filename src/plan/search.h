/* Weighted A* from one end of the path towards the other, a step at a time.
 * The footprint is centred, so a search from the goal is the same search with both ends turned about. */
#ifndef RELIEF_PLAN_SEARCH_H
#define RELIEF_PLAN_SEARCH_H

#include "plan/heuristic.h"
#include "plan/moves.h"
#include "plan/visited.h"

typedef enum search_state { SEARCHING, FINISHED, EXHAUSTED } search_state;

typedef struct search {
    const ground *ground;
    const move_set *set;
    budget *budget;
    bool from_goal;
    stance target;
    int last_direction; /* in which the robot moves at the target; 0 if it stands */

    heuristic heuristic;
    visited visited;
    buffer nodes, queues[LEVELS];
    size_t turns, expansions;
    double credit; /* for trying endings from afar */

    /* The best curve so far from a node to the target. */
    struct {
        double priority; /* infinite while there is none */
        int node;
        curve curve;
    } ending;
} search;

/* `first_direction` is the robot's at the start of the path. Failures stay in the budget. */
void relief_search_begin(search *s, const ground *g, const move_set *set, bool from_goal, int first_direction,
                         budget *b);
search_state relief_search_step(search *s);

static inline bool has_ending(const search *s) { return s->ending.priority < INFINITY; }

/* The route by way of the ending, from the start to the goal. */
bool relief_search_route(const search *s, buffer *route);

#endif
