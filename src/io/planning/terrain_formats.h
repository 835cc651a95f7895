/* The readers behind relief_terrain_load. A grid's values are the caller's to free, also after a failure. */
#ifndef RELIEF_IO_PLANNING_TERRAIN_FORMATS_H
#define RELIEF_IO_PLANNING_TERRAIN_FORMATS_H

#include <relief/plan_io.h>

#include "io/rasters/map_size.h"

relief_status relief_read_nav2_map(const char *path, relief_grid *cost, relief_error *error);

/* Makes the cost and the normals of a grid of heights. */
relief_status relief_grade_heights(const relief_grid *heights, const relief_terrain_options *options,
                                   relief_terrain *terrain, relief_error *error);

#endif
