/* The shortest ways between two poses on open ground: Dubins's curves forwards, and Reeds and Shepp's with reversing.
 */
#ifndef RELIEF_PLAN_CURVES_H
#define RELIEF_PLAN_CURVES_H

#include "plan/arc.h"

typedef struct steering {
    double radius;
    bool reverses;
    double reverse_cost, cusp_cost; /* as in relief_plan_config */
} steering;

/* The directions in which the robot drives before and after a curve: 1, -1, or 0 where it stands. */
typedef struct joints {
    int before, after;
} joints;

/* What an arc counts as on open ground, after driving in the direction `before`. */
static inline double open_cost(const steering *s, arc a, int before) {
    return (a.length < 0 ? -a.length * s->reverse_cost : a.length) + (a.length * before < 0 ? s->cusp_cost : 0);
}

/* Of the curves that can be the shortest, the one that costs least. Returns its cost on open ground. */
double relief_cheapest_curve(const steering *s, stance from, stance to, joints ends, curve *cheapest);

#endif
