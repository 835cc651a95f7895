/* The obstacle heuristic: the cost of the cheapest way over the blocks to a target, in eight directions and without
 * cutting corners. It ignores the heading. It is computed outwards from the target, only as far as queries need. */
#ifndef RELIEF_PLAN_HEURISTIC_H
#define RELIEF_PLAN_HEURISTIC_H

#include "plan/costmap.h"

enum { BUCKET_COUNT = 256 }; /* A power of two that exceeds the highest cost of a step between two blocks. */

typedef struct obstacle_heuristic {
    const costmap *map;
    plan_budget *budget;
    buffer costs;              /* A float for each block, in block sizes. */
    buffer entries;            /* The storage of the linked lists below. */
    int buckets[BUCKET_COUNT]; /* The open blocks, by the whole part of their cost. */
    int free_list;
    int open_count;
    int frontier; /* Costs below this are final. */
} obstacle_heuristic;

bool relief_heuristic_begin(obstacle_heuristic *heuristic, const costmap *map, pose2d target, plan_budget *budget);

/* The cost in metres from a position in the costmap. It is infinite if there is no way, or if the budget runs out.
 * Once the cost is known to exceed `cutoff`, the result may be only a lower bound. */
double relief_heuristic_at(obstacle_heuristic *heuristic, double x, double y, double cutoff);

#endif
