/* Reads a GeoTIFF as a grid. */
#ifndef RELIEF_FORMATS_GEOTIFF_RASTER_FILE_H
#define RELIEF_FORMATS_GEOTIFF_RASTER_FILE_H

#include <relief/grid.h>

typedef enum raster_kind {
    RASTER_OF_COSTS,   /* uint8_t, with RELIEF_COST_UNKNOWN for no data */
    RASTER_OF_NUMBERS, /* float, with NaN for no data */
    RASTER_OF_HEIGHTS  /* float, with NaN for no data, converted to metres */
} raster_kind;

/* The file must have one band, square cells, and rows along x. Cells that its mask hides have no data.
 * The caller frees the values, also after a failure. */
relief_status relief_read_raster(const char *path, raster_kind kind, relief_grid *grid, relief_error *error);

#endif
