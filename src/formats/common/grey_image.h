/* Pictures of maps, as shades of grey. The decoders' messages leave out the file's name. */
#ifndef RELIEF_FORMATS_COMMON_GREY_IMAGE_H
#define RELIEF_FORMATS_COMMON_GREY_IMAGE_H

#include "formats/common/bytes.h"
#include "formats/common/map_size.h"

typedef struct grey_image {
    int width, height;
    const uint8_t *shades;  /* rows from the top; they may lie in the file's own bytes */
    const uint8_t *opacity; /* NULL if the picture is opaque */
    buffer memory;          /* to free afterwards, also after a failure */
} grey_image;

relief_status relief_decode_pgm(bytes file, grey_image *image, relief_error *error);
relief_status relief_decode_grey_png(bytes file, grey_image *image, relief_error *error);

#endif
