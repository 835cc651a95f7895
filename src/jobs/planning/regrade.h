/* Grades a map folder again from its measured layers, for other limits than it was made with. */
#ifndef RELIEF_JOBS_PLANNING_REGRADE_H
#define RELIEF_JOBS_PLANNING_REGRADE_H

#include <relief/plan_io.h>

#include "jobs/planning/tile_map.h"

/* Finds the limits that a map was graded with. They are all NaN if the folder does not say. `path` is the folder, or
 * one of its files. */
relief_status relief_read_graded_limits(const char *path, relief_terrain_limits *graded, relief_error *error);

/* Whether a limit is given in `wanted` that the map was not graded with. */
bool relief_limits_differ(const relief_terrain_limits *wanted, const relief_terrain_limits *graded);

/* Fills in the limits that are not given: from `graded`, or else from the mapper's defaults. */
relief_terrain_limits relief_resolve_limits(const relief_terrain_limits *wanted, const relief_terrain_limits *graded);

relief_status relief_regrade_folder(tile_map *map, const char *folder, const relief_terrain_limits *wanted,
                                    const relief_terrain_limits *graded, relief_error *error);

#endif
