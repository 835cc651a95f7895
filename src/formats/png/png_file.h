#ifndef RELIEF_FORMATS_PNG_PNG_FILE_H
#define RELIEF_FORMATS_PNG_PNG_FILE_H

#include <stdio.h>

#include "base/error.h"

/* Gives each row of a picture in turn, from the top. */
typedef const uint8_t *row_source(int row, const void *context);

relief_status relief_write_png(FILE *file, int width, int height, bool colour, row_source *row_at, const void *context,
                               relief_error *error);

#endif
