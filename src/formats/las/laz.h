/* LAZ's points, through LASzip 3. The library is loaded only when such a file is read, so nothing else needs it. */
#ifndef RELIEF_FORMATS_LAS_LAZ_H
#define RELIEF_FORMATS_LAS_LAZ_H

#include "base/error.h"

/* All zeros is closed. */
typedef struct laz_reader {
    void *library, *reader;
    const uint8_t *point;
    int (*read_point)(void *reader);
} laz_reader;

relief_status relief_laz_open(laz_reader *laz, const char *path, relief_error *error);

/* Writes the next point's position and class where a LAS record has them. */
relief_status relief_laz_read(laz_reader *laz, bool has_wide_classes, uint8_t *record, relief_error *error);
void relief_laz_close(laz_reader *laz);

#endif
