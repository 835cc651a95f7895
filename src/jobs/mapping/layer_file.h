/* Exporting one layer of a survey as a GeoTIFF. */
#ifndef RELIEF_JOBS_MAPPING_LAYER_FILE_H
#define RELIEF_JOBS_MAPPING_LAYER_FILE_H

#include <relief/attributes.h>

#include "formats/crs/coordinate_system.h"
#include "jobs/mapping/tiling.h"

#define ATTRIBUTE_MEANING "a layer that the rig asked for" /* describes the file of any attribute */

typedef struct layer_file {
    const tiling *tiles;
    const coordinate_system *system;
    relief_layer layer;
    const relief_attribute_layer *attribute; /* if this is not NULL, it is written instead */
} layer_file;

/* A file_writer, whose context is a layer_file. */
relief_status relief_write_layer_file(FILE *file, const void *context, relief_error *error);

#endif
