/* Weighted A* from one end of the path towards the other, a step at a time.
 * The footprint is centred, so a search from the goal is the same search with both ends turned about. */
#ifndef RELIEF_PLAN_SEARCH_H
#define RELIEF_PLAN_SEARCH_H

#include "plan/heuristic.h"
#include "plan/moves.h"
#include "plan/visited.h"

enum { NO_NODE = -1 };

typedef struct node {
    stance at;
    float cost, remaining; /* from the root, and by the heuristic */
    int parent, move;
    int group, direction;
} node;

/* A curve from a node to the target, or to a node of the search from the other end. */
typedef struct ending {
    double cost; /* of the whole path; infinite while there is none */
    double priority;
    int node, partner_node;
    curve curve;
} ending;

typedef struct search {
    const ground *ground;
    const move_set *set;
    budget *budget;
    const struct search *partner;
    bool from_goal;
    stance target;
    int last_direction; /* in which the robot moves at the target; 0 if it stands */

    heuristic heuristic;
    visited visited;
    buffer nodes, queues[LEVELS];
    size_t turns;
    double credit; /* for trying endings from afar */
    ending ending; /* the cheapest so far */
} search;

typedef enum search_state { SEARCHING, FINISHED, EXHAUSTED } search_state;

/* Empties the search from the start and the one from the goal. `first_direction` is the robot's at the start. */
void relief_searches_reset(search pair[2], const ground *g, const move_set *set, int first_direction, budget *b);

/* A search that has not a single node after its first step cannot reach its target. Failures stay in the budget. */
search_state relief_search_step(search *s);

static inline bool has_ending(const search *s) { return s->ending.cost < INFINITY; }
static inline size_t node_count(const search *s) { return s->nodes.size / sizeof(node); }
static inline const node *node_at(const search *s, int index) { return (const node *)s->nodes.data + index; }
static inline const move *move_at(const search *s, int index) { return (const move *)s->set->moves.data + index; }

#endif
