/* The frame of a TIFF with one image: a header, and after the caller's pixels, the directory of tags. libtiff is for
 * reading only: short of memory, its writer crashes or leaves tags out. The stream remembers a failed write. */
#ifndef RELIEF_FORMATS_GEOTIFF_TIFF_FILE_H
#define RELIEF_FORMATS_GEOTIFF_TIFF_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <tiff.h>

/* One with no values is left out. */
typedef struct tiff_tag {
    int number;
    TIFFDataType type; /* ASCII, SHORT, LONG, DOUBLE or LONG8 */
    size_t count;
    const void *values;
} tiff_tag;

/* A BigTIFF may pass 4 GB. */
void relief_tiff_begin(FILE *file, bool is_big);

/* The tags go in order of their numbers. */
void relief_tiff_finish(FILE *file, bool is_big, const tiff_tag *tags, int count);

#endif
