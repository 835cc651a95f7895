/* Checks a scene and the arguments of the fleet's calls. Each message names the robot or obstacle that is wrong. */
#ifndef RELIEF_FLEET_CHECKS_H
#define RELIEF_FLEET_CHECKS_H

#include "fleet/state.h"

/* These check only that numbers are within their limits. */
relief_status relief_fleet_check_numbers(const relief_fleet_config *config, const relief_fleet_scene *scene,
                                         relief_error *error);
relief_status relief_fleet_check_index(const relief_fleet *fleet, size_t index, relief_error *error);
relief_status relief_fleet_check_vector(const char *name, const double xy[2], relief_error *error);
relief_status relief_fleet_check_body(const relief_fleet_body *given, relief_error *error);

/* No start may overlap another start or an obstacle, and the same holds for the goals. `map` may be NULL. */
relief_status relief_fleet_check_overlaps(relief_fleet *fleet, const relief_grid *map, relief_error *error);

/* The robot's goal must not overlap an obstacle. */
relief_status relief_fleet_check_goal(const relief_fleet *fleet, const robot *self, relief_error *error);

/* These plan the route of one robot, or of all. They return RELIEF_NO_RESULT if a goal cannot be reached. */
relief_status relief_fleet_check_route(const relief_fleet *fleet, robot *self, relief_error *error);
relief_status relief_fleet_check_routes(relief_fleet *fleet, relief_error *error);

#endif
