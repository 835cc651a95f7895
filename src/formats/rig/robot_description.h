/* Builds and writes a robot's description. Its keys are those under `robot` and `speed` in the settings of the mapper,
 * the planner and the controller, so a setting that is added to one of those needs nothing here. */
#ifndef RELIEF_FORMATS_RIG_ROBOT_DESCRIPTION_H
#define RELIEF_FORMATS_RIG_ROBOT_DESCRIPTION_H

#include <relief/map.h>
#include <relief/robot.h>
#include <stdio.h>

#define MAP_ROBOT_FILE "map_robot.yaml"

/* Lists one row for each key, and returns their number. */
int relief_robot_keys(const relief_setting *keys[RELIEF_MAX_ROBOT_SETTINGS]);

/* Returns NULL if the table lacks the setting. */
const relief_setting *relief_setting_named(const relief_setting *table, const char *name);

/* `name` must be one of the keys. A footprint of no size, which the mapper takes for none, unsets the footprint. */
void relief_robot_set(relief_robot_description *robot, const char *name, const double values[2]);

/* The mapper's footprint is centred on the base. This shortens it to the part that surely lies under the robot. */
void relief_robot_centre_footprint(const relief_robot_description *robot, relief_map_config *config);

/* Writes the description as YAML, with whatever else the mapper's robot has that differs from its defaults. */
void relief_write_robot(FILE *file, const relief_robot_description *given, const relief_map_config *config);

#endif
