/* Writing one band, or colours, as a tiled, compressed, north-up GeoTIFF. */
#ifndef RELIEF_FORMATS_GEOTIFF_GEOTIFF_WRITER_H
#define RELIEF_FORMATS_GEOTIFF_GEOTIFF_WRITER_H

#include <stdio.h>

#include "formats/geotiff/geo_keys.h"

enum { GEOTIFF_TILE_SIDE = 256 }; /* pixels */

typedef struct geotiff_image {
    int64_t width; /* pixels */
    int64_t height;
    size_t value_bytes; /* 4 for floats, whose no-data value is NaN; 1 for bytes, whose no-data value is 255 */
    bool is_colour;     /* the 4 bytes are red, green, blue and opacity instead */
    double pixel_size;  /* in the coordinate system's unit, like the corner */
    double west;        /* the outer corner of the first pixel */
    double north;
    const geo_keys *keys;
    const char *description;
    const bool *has_data; /* for each tile, row by row from the north-west */
    bool is_sparse;       /* tiles without data are left out of the file, which not every reader supports */
} geotiff_image;

/* Fills a tile's values, with the southern row first. Of the tiles without data, only the first is asked for. */
typedef relief_status geotiff_tile_source(int64_t tile, void *values, const void *context, relief_error *error);

/* The caller checks the file for failed writes. */
relief_status relief_write_geotiff(FILE *file, const geotiff_image *image, geotiff_tile_source *read_tile,
                                   const void *context, relief_error *error);

#endif
