/* The method RELIEF_FLEET_ROUTES, for one robot. The robot follows its route, leaves room for its neighbours, and stays
 * in its buffered Voronoi cell. It also measures its own progress, which deadlock.h uses. */
#ifndef RELIEF_FLEET_ROUTE_FOLLOWING_H
#define RELIEF_FLEET_ROUTE_FOLLOWING_H

#include "fleet/state.h"

/* The method's settings are stated for a robot of this size and speed, and are scaled for other robots. */
#define NOMINAL_RADIUS 0.5 /* metres */
#define NOMINAL_SPEED 2.0  /* m/s */

/* The length of one step, in units of the robot's patience. */
float relief_route_stall_per_step(const relief_fleet_config *config, const robot *self);

/* Gives the robot a new target. It forgets its route, its progress, and its role in a swap. */
void relief_route_set_target(robot *self, vec2 target);

/* Updates the robot's waypoint. Returns RELIEF_NO_RESULT if there is no route to its target. */
relief_status relief_route_replan(const relief_fleet *fleet, robot *self, relief_error *error);

/* The velocity with which the robot would follow its route if it were alone. */
vec2 relief_route_preferred_velocity(const robot *self, double dt);

/* Sets the robot's `command` and `is_waiting`. */
relief_status relief_route_steer(const relief_fleet *fleet, robot *self, neighbours others, relief_error *error);

#endif
