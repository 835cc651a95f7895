/* Writes footholds as a GeoJSON FeatureCollection: a Polygon for each outline, and one for each inset. */
#ifndef RELIEF_FORMATS_GEOJSON_FOOTHOLD_WRITER_H
#define RELIEF_FORMATS_GEOJSON_FOOTHOLD_WRITER_H

#include <relief/footholds.h>
#include <stdio.h>

#include "formats/crs/coordinate_system.h"

typedef struct foothold_writer {
    FILE *file;
    const coordinate_system *system;
    size_t regions; /* written so far */
} foothold_writer;

relief_status relief_geojson_begin(const foothold_writer *writer, relief_error *error);
void relief_geojson_add(foothold_writer *writer, const relief_foothold_set *found);
void relief_geojson_end(const foothold_writer *writer);

#endif
