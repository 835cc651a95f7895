/* Decompresses the points of a LAZ file through LASzip 3.
 * The library is loaded only when such a file is read, so it is optional. */
#ifndef RELIEF_FORMATS_LAS_LAZ_H
#define RELIEF_FORMATS_LAS_LAZ_H

#include "formats/cloud/cloud_header.h"

/* All zeros is a closed reader. */
typedef struct laz_reader {
    void *library;
    void *handle;         /* LASzip's */
    const uint8_t *point; /* LASzip's current point */
    int (*read_point)(void *handle);
} laz_reader;

relief_status relief_laz_open(laz_reader *laz, const char *path, relief_error *error);

/* Writes the next point's position and named fields to the places that they have in a LAS record. */
relief_status relief_laz_read(laz_reader *laz, const cloud_file *cloud, uint8_t *record, relief_error *error);
void relief_laz_close(laz_reader *laz);

#endif
