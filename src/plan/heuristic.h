/* The cost of the cheapest way over the patches to a target, in eight directions and cutting no corner.
 * It spreads from the target only as far as it is asked about. */
#ifndef RELIEF_PLAN_HEURISTIC_H
#define RELIEF_PLAN_HEURISTIC_H

#include "plan/ground.h"

enum { BUCKETS = 256 }; /* more than the dearest step between two patches */

typedef struct heuristic {
    const ground *ground;
    budget *budget;
    buffer costs;   /* float, in patches */
    buffer entries; /* of the lists below */
    int buckets[BUCKETS], spare, waiting;
    int frontier; /* costs under this are final */
} heuristic;

bool relief_heuristic_begin(heuristic *h, const ground *g, stance target, budget *b);

/* In metres of open ground, from a place on the ground. Infinite where there is no way, or the budget has run out.
 * Once it is sure that the cost is over `enough`, it may answer with less than the cost. */
double relief_heuristic_at(heuristic *h, double x, double y, double enough);

#endif
