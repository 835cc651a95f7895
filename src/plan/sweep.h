/* Whether the robot can stand somewhere or drive a curve, and what driving it costs. */
#ifndef RELIEF_PLAN_SWEEP_H
#define RELIEF_PLAN_SWEEP_H

#include "plan/ground.h"

/* Whether the footprint, grown by `margin`, touches no blocked cell. */
bool relief_stance_is_clear(const ground *g, stance at, double margin);

/* The sine of the robot's roll: the greater of that at its centre, and the mean of those at its two sides. */
float relief_roll_at(const ground *g, stance at);

/* Holds for all the ground that the footprint sweeps, and for the roll at each pose that the path will have. */
bool relief_curve_is_drivable(const ground *g, stance from, const curve *c);

/* In metres of open ground. */
double relief_curve_cost(const ground *g, stance from, const curve *c, joints ends);

/* How many poses of the path an arc of a route gives. Two let the robot gain speed between two stops. */
static inline int poses_along(const ground *g, arc a) { return max_int(parts_of(a, g->pose_spacing), 2); }

#endif
