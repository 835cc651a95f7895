/* Reads the rows of a TIFF through libtiff, from strips or from tiles. Errors leave out the file's name. */
#ifndef RELIEF_FORMATS_GEOTIFF_TIFF_READER_H
#define RELIEF_FORMATS_GEOTIFF_TIFF_READER_H

#include <tiffio.h>

#include "base/buffer.h"

/* The sizes describe the current image of the file. */
typedef struct tiff_reader {
    TIFF *tiff;
    relief_error first_error; /* from libtiff, which keeps a pointer to it */
    uint32_t width;
    uint32_t height;
    uint16_t bands;
    uint16_t sample_format; /* one of libtiff's SAMPLEFORMAT_ values */
    uint16_t sample_bits;
    buffer block;
} tiff_reader;

/* Opens the file at its first image. Close the reader even if this fails. */
relief_status relief_tiff_open(tiff_reader *reader, const char *path, relief_error *error);
void relief_tiff_close(tiff_reader *reader);

/* Moves on to the file's mask, if it has one for the current image. In a mask, 0 marks a pixel that has no data. */
relief_status relief_tiff_seek_mask(tiff_reader *reader, bool *is_found, relief_error *error);

/* A part of one row. */
typedef struct tiff_segment {
    uint32_t row; /* from the top */
    uint32_t column;
    size_t count;
    const void *samples; /* NULL in a block that a sparse file leaves out */
} tiff_segment;

typedef void segment_callback(const tiff_segment *segment, void *context);

/* Passes every pixel of the current image to `callback`. The image must have one band.
 * Blocks that a sparse file leaves out are passed only with `reports_absent`. */
relief_status relief_tiff_read_pixels(tiff_reader *reader, bool reports_absent, segment_callback *callback,
                                      void *context, relief_error *error);

#endif
