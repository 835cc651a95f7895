/* Keeps a path that may cross unknown cells from changing its level there, as it would to get onto a hedge or
 * a roof. */
#ifndef RELIEF_JOBS_PLANNING_LEVELS_H
#define RELIEF_JOBS_PLANNING_LEVELS_H

#include <relief/plan_io.h>

#include "jobs/planning/tile_map.h"

/* Makes cells lethal, so that the robot cannot reach another level than that of `start` by way of unknown cells.
 * `elevation` is a plane of the map. */
relief_status relief_separate_levels(tile_map *map, const float *elevation, const relief_terrain_limits *limits,
                                     relief_placement start, relief_error *error);

#endif
