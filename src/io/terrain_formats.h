/* The readers behind relief_terrain_load. A grid's values are the caller's to free, also after a failure. */
#ifndef RELIEF_IO_TERRAIN_FORMATS_H
#define RELIEF_IO_TERRAIN_FORMATS_H

#include <relief/plan_io.h>

#include "io/map_size.h"

relief_status relief_read_nav2_map(const char *path, relief_grid *cost, relief_error *error);

typedef enum raster_kind {
    RASTER_OF_COSTS,   /* uint8_t, RELIEF_COST_UNKNOWN where there is no data */
    RASTER_OF_NUMBERS, /* float, NaN there */
    RASTER_OF_HEIGHTS  /* likewise, in metres whatever the file's unit */
} raster_kind;

/* A GeoTIFF of one band, with square cells in metres or feet, and rows along x. */
relief_status relief_read_raster(const char *path, raster_kind kind, relief_grid *grid, relief_error *error);

/* Makes the cost and the normals of a grid of heights. */
relief_status relief_grade_heights(const relief_grid *heights, const relief_terrain_options *options,
                                   relief_terrain *terrain, relief_error *error);

#endif
