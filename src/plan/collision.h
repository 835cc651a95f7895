/* Whether the robot can stand at a pose or drive along a curve, and what driving there costs. */
#ifndef RELIEF_PLAN_COLLISION_H
#define RELIEF_PLAN_COLLISION_H

#include "plan/costmap.h"

/* Whether the footprint, grown by `margin` metres, touches no occupied cell. */
bool relief_pose_is_free(const costmap *map, pose2d pose, double margin);

/* Whether a start or a goal has enough room that the margin can be kept on the way to it. */
bool relief_end_has_margin(const costmap *map, pose2d pose);

/* The sine of the robot's roll. It is the greater of the value at its centre and the mean of those at its two sides. */
float relief_roll_sine_at(const costmap *map, pose2d pose);

/* Checks all the cells that the footprint sweeps, and the roll at each pose that the path would have.
 * `offset` is the footprint's. It has the opposite sign for flipped poses. */
bool relief_curve_is_drivable(const costmap *map, double offset, pose2d from, const curve *c);

/* The cost in metres of free space. It is infinite if the curve enters a closed block. */
double relief_curve_cost(const costmap *map, double offset, pose2d from, const curve *c, end_directions ends);

/* The number of path poses along one segment. With at least two, the robot can gain speed between two stops. */
static inline int poses_per_arc(const costmap *map, arc a) { return max_int(arc_part_count(a, map->pose_spacing), 2); }

#endif
