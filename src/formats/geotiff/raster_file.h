/* A grid's values are the caller's to free, also after a failure. */
#ifndef RELIEF_FORMATS_GEOTIFF_RASTER_FILE_H
#define RELIEF_FORMATS_GEOTIFF_RASTER_FILE_H

#include <relief/grid.h>

typedef enum raster_kind {
    RASTER_OF_COSTS,   /* uint8_t, RELIEF_COST_UNKNOWN where there is no data */
    RASTER_OF_NUMBERS, /* float, NaN there */
    RASTER_OF_HEIGHTS  /* likewise, in metres whatever the file's unit */
} raster_kind;

/* A GeoTIFF of one band, with square cells in metres or feet, and rows along x. */
relief_status relief_read_raster(const char *path, raster_kind kind, relief_grid *grid, relief_error *error);

#endif
