/* The shortest curves between two poses in free space: Dubins curves, or Reeds-Shepp curves if the robot reverses. */
#ifndef RELIEF_PLAN_CURVES_H
#define RELIEF_PLAN_CURVES_H

#include "plan/geometry.h"

typedef struct motion_model {
    double turning_radius; /* Metres. A robot that can spin also drives arcs of this radius. */
    bool can_reverse;
    bool can_spin;
    double reverse_cost, cusp_cost; /* As in relief_plan_config. */
} motion_model;

/* The directions in which the robot drives before and after a curve. It is 0 where it stands still. */
typedef struct end_directions {
    int before, after;
} end_directions;

/* A change between forwards and backwards is a cusp. Stopping to spin and setting off again each cost half of one. */
static inline double direction_change_cost(const motion_model *model, int before, int after) {
    if (before == after || before == 0 || after == 0) return 0;
    return before == SPINNING || after == SPINNING ? model->cusp_cost / 2 : model->cusp_cost;
}

/* The cost of an arc in free space, in metres, after driving in the direction `before`. */
static inline double free_space_cost(const motion_model *model, arc a, int before) {
    double driving = a.length < 0 ? -a.length * model->reverse_cost : a.length;
    return driving + direction_change_cost(model, before, arc_direction(a));
}

/* Finds the cheapest of the curves that can be the shortest, and returns its cost in free space. */
double relief_cheapest_curve(const motion_model *model, pose2d from, pose2d to, end_directions ends, curve *cheapest);

#endif
