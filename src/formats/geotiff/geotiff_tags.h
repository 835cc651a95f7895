/* Finds where a GeoTIFF lies and what its samples mean, from its tags and from GDAL's NAME.aux.xml beside it. */
#ifndef RELIEF_FORMATS_GEOTIFF_GEOTIFF_TAGS_H
#define RELIEF_FORMATS_GEOTIFF_GEOTIFF_TAGS_H

#include <relief/grid.h>
#include <tiffio.h>

typedef struct raster_meaning {
    bool is_north_up;
    double no_data[2]; /* from the tag and from the side file; NaN where there is none */
    double scale;      /* a value is sample * scale + offset; heights are then in metres */
    double offset;
} raster_meaning;

/* The grid's size must be set. This sets its resolution and origin, in metres. */
relief_status relief_read_geotiff_tags(TIFF *tiff, const char *path, bool is_heights, relief_grid *grid,
                                       raster_meaning *meaning, relief_error *error);

#endif
