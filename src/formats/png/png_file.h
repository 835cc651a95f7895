/* Reads depth images and pictures of maps from PNG, and writes 8-bit pictures. Errors leave out the file's name. */
#ifndef RELIEF_FORMATS_PNG_PNG_FILE_H
#define RELIEF_FORMATS_PNG_PNG_FILE_H

#include <stdio.h>

#include "formats/common/bytes.h"
#include "formats/common/frame_decoding.h"
#include "formats/common/grey_image.h"

/* Reads a depth image, which must have one 16-bit channel. */
relief_status relief_decode_png(decoding *depth, relief_error *error);

/* Reads a PNG of any kind as shades of grey. */
relief_status relief_decode_grey_png(bytes file, grey_image *image, relief_error *error);

/* Reads a camera's picture into `memory`. With `as_colours` a palette is looked up, and values get 8 bits. Without it
 * each pixel keeps its number, which may be an index into the palette. */
relief_status relief_decode_png_picture(bytes file, bool as_colours, relief_picture *picture, buffer *memory,
                                        relief_error *error);

/* Is called for each row of a picture in turn, from the top. */
typedef const uint8_t *row_source(int row, const void *context);

relief_status relief_write_png(FILE *file, int width, int height, bool colour, row_source *row_at, const void *context,
                               relief_error *error);

#endif
