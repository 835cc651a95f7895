/* The shortest curves between two poses in free space: Dubins curves, or Reeds-Shepp curves if the robot reverses. */
#ifndef RELIEF_PLAN_CURVES_H
#define RELIEF_PLAN_CURVES_H

#include "plan/geometry.h"

typedef struct motion_model {
    double turning_radius; /* Metres. */
    bool can_reverse;
    double reverse_cost, cusp_cost; /* As in relief_plan_config. */
} motion_model;

/* The directions in which the robot drives before and after a curve: 1, -1, or 0 where it stands still. */
typedef struct end_directions {
    int before, after;
} end_directions;

/* The cost of an arc in free space, in metres, after driving in the direction `before`. */
static inline double free_space_cost(const motion_model *model, arc a, int before) {
    double driving = a.length < 0 ? -a.length * model->reverse_cost : a.length;
    double cusp = a.length * before < 0 ? model->cusp_cost : 0;
    return driving + cusp;
}

/* Finds the cheapest of the curves that can be the shortest, and returns its cost in free space. */
double relief_cheapest_curve(const motion_model *model, pose2d from, pose2d to, end_directions ends, curve *cheapest);

#endif
