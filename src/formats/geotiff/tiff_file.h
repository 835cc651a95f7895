/* Writes the structure of a TIFF with one image: the header, and after the caller's pixels, the directory of tags.
 * libtiff is used for reading only, because its writer crashes or drops tags when memory runs out.
 * Failed writes are not reported here. The caller checks the stream at the end. */
#ifndef RELIEF_FORMATS_GEOTIFF_TIFF_FILE_H
#define RELIEF_FORMATS_GEOTIFF_TIFF_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <tiff.h>

typedef struct tiff_tag {
    int number;
    TIFFDataType type; /* ASCII, SHORT, LONG, DOUBLE or LONG8 */
    size_t count;      /* of values; a tag with none is left out */
    const void *values;
} tiff_tag;

/* `is_big` selects BigTIFF, which may be larger than 4 GB. */
void relief_tiff_begin(FILE *file, bool is_big);

/* The tags must be sorted by their numbers. */
void relief_tiff_finish(FILE *file, bool is_big, const tiff_tag *tags, int count);

#endif
