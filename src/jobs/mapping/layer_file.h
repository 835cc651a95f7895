/* Exporting one layer of a survey as a GeoTIFF. */
#ifndef RELIEF_JOBS_MAPPING_LAYER_FILE_H
#define RELIEF_JOBS_MAPPING_LAYER_FILE_H

#include "formats/crs/coordinate_system.h"
#include "jobs/mapping/tiling.h"

typedef struct layer_file {
    const tiling *tiles;
    const coordinate_system *system;
    relief_layer layer;
} layer_file;

/* A file_writer, whose context is a layer_file. */
relief_status relief_write_layer_file(FILE *file, const void *context, relief_error *error);

#endif
