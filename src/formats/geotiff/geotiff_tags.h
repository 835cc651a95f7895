/* Where a GeoTIFF lies, and what its numbers mean. */
#ifndef RELIEF_FORMATS_GEOTIFF_GEOTIFF_TAGS_H
#define RELIEF_FORMATS_GEOTIFF_GEOTIFF_TAGS_H

#include <relief/grid.h>
#include <tiffio.h>

typedef struct raster_meaning {
    bool is_north_up;
    double no_data;       /* NaN if none is named */
    double scale, offset; /* that turn a sample into metres */
} raster_meaning;

/* The grid's size must be set. This adds its resolution and origin, in metres. */
relief_status relief_read_geotiff_tags(TIFF *tiff, bool is_heights, relief_grid *grid, raster_meaning *meaning,
                                       relief_error *error);

#endif
