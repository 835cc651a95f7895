/* A picture of a map, in shades of grey. */
#ifndef RELIEF_FORMATS_COMMON_GREY_IMAGE_H
#define RELIEF_FORMATS_COMMON_GREY_IMAGE_H

#include "base/buffer.h"

typedef struct grey_image {
    int width;
    int height;
    const uint8_t *shades;  /* rows from the top; they may point into the file's own bytes */
    const uint8_t *opacity; /* NULL if the picture is opaque */
    buffer memory;          /* the caller frees this, also after a failure */
} grey_image;

#endif
