/* The readers behind relief_terrain_load. A grid's values are the caller's to free, also after a failure. */
#ifndef RELIEF_JOBS_PLANNING_ELEVATION_MODEL_H
#define RELIEF_JOBS_PLANNING_ELEVATION_MODEL_H

#include <relief/plan_io.h>

#include "formats/common/map_size.h"

/* Makes the cost and the normals of a grid of heights. */
relief_status relief_grade_heights(const relief_grid *heights, const relief_terrain_options *options,
                                   relief_terrain *terrain, relief_error *error);

#endif
