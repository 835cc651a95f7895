/* Hides the difference between strips and tiles, which are both called blocks here. */
#include "formats/geotiff/tiff_reader.h"

#include <stdio.h>

#include "formats/common/bytes.h"
#include "formats/common/map_size.h"

/* The mode "m" turns off memory mapping, with which a file that shrinks would crash the process. */
#define OPEN_MODE "rm"

enum { MAX_SIDE = 1000000 }; /* pixels; the most that a map of Relief's has */

#if TIFFLIB_VERSION >= 20221213
static int keep_first_error(TIFF *tiff, void *context, const char *module, const char *format, va_list values) {
    (void)tiff;
    (void)module;
    relief_error *first = context;
    /* Half of the message is left for the text that goes around it. */
    if (first && !*first->message) vsnprintf(first->message, sizeof first->message / 2, format, values);
    return true;
}

static TIFF *open_file(const char *path, relief_error *first_error) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_first_error, first_error);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_first_error, NULL);
    TIFF *tiff = TIFFOpenExt(path, OPEN_MODE, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}
#else
/* Before libtiff 4.5, the handlers belong to the whole process. They are left alone, so libtiff prints its errors. */
static TIFF *open_file(const char *path, relief_error *first_error) {
    (void)first_error;
    return TIFFOpen(path, OPEN_MODE);
}
#endif

static relief_status describe_image(tiff_reader *reader, relief_error *error) {
    TIFFGetField(reader->tiff, TIFFTAG_IMAGEWIDTH, &reader->width);
    TIFFGetField(reader->tiff, TIFFTAG_IMAGELENGTH, &reader->height);
    TIFFGetFieldDefaulted(reader->tiff, TIFFTAG_SAMPLESPERPIXEL, &reader->bands);
    TIFFGetFieldDefaulted(reader->tiff, TIFFTAG_SAMPLEFORMAT, &reader->sample_format);
    TIFFGetFieldDefaulted(reader->tiff, TIFFTAG_BITSPERSAMPLE, &reader->sample_bits);
    bool sides_fit = reader->width && reader->height && reader->width <= MAX_SIDE && reader->height <= MAX_SIDE;
    if (sides_fit) return RELIEF_OK;
    return REFUSE(error, "it is %u x %u cells, but must have 1 to %d a side", reader->width, reader->height, MAX_SIDE);
}

relief_status relief_tiff_open(tiff_reader *reader, const char *path, relief_error *error) {
    *reader = (tiff_reader){0};
    errno = 0;
    reader->tiff = open_file(path, &reader->first_error);
    /* When memory runs out, libtiff may open a file without some of its tags, such as the one for no data. */
    if (!reader->tiff || errno == ENOMEM)
        return REFUSE_IF_NOT_MEMORY(error, "it cannot be read as a TIFF: %s", reader->first_error.message);
    return describe_image(reader, error);
}

void relief_tiff_close(tiff_reader *reader) {
    if (reader->tiff) TIFFClose(reader->tiff);
    relief_buffer_free(&reader->block);
}

relief_status relief_tiff_seek_mask(tiff_reader *reader, bool *is_found, relief_error *error) {
    *is_found = false;
    while (!*is_found && !TIFFLastDirectory(reader->tiff)) {
        /* An image that cannot be read could be the mask, so it may not be skipped. */
        if (!TIFFReadDirectory(reader->tiff))
            return REFUSE_IF_NOT_MEMORY(error, "its mask or overviews cannot be read: %s", reader->first_error.message);
        uint32_t kind = 0;
        TIFFGetField(reader->tiff, TIFFTAG_SUBFILETYPE, &kind);
        *is_found = (kind & FILETYPE_MASK) && !(kind & FILETYPE_REDUCEDIMAGE);
    }
    return *is_found ? describe_image(reader, error) : RELIEF_OK;
}

typedef struct block_size {
    uint32_t width;
    uint32_t height;
} block_size;

static block_size block_size_of(const tiff_reader *reader) {
    block_size size = {0};
    if (TIFFIsTiled(reader->tiff)) {
        TIFFGetField(reader->tiff, TIFFTAG_TILEWIDTH, &size.width);
        TIFFGetField(reader->tiff, TIFFTAG_TILELENGTH, &size.height);
    } else {
        TIFFGetFieldDefaulted(reader->tiff, TIFFTAG_ROWSPERSTRIP, &size.height);
        size.width = reader->width;
        if (size.height > reader->height) size.height = reader->height;
    }
    return size;
}

static bool read_block(tiff_reader *reader, uint32_t index, size_t size) {
    tmsize_t wanted = (tmsize_t)size;
    if (TIFFIsTiled(reader->tiff))
        return TIFFReadEncodedTile(reader->tiff, index, reader->block.data, wanted) == wanted;
    return TIFFReadEncodedStrip(reader->tiff, index, reader->block.data, wanted) == wanted;
}

relief_status relief_tiff_read_pixels(tiff_reader *reader, bool reports_absent, segment_callback *callback,
                                      void *context, relief_error *error) {
    block_size block = block_size_of(reader);
    TRY_AT(check_map_size(block.width, block.height, error), error, "a tile");
    size_t row_bytes = ((size_t)block.width * reader->sample_bits + 7) / 8;
    TRY(relief_buffer_resize(&reader->block, row_bytes * block.height, error));

    uint32_t index = 0;
    for (uint32_t top = 0; top < reader->height; top += block.height)
        for (uint32_t left = 0; left < reader->width; left += block.width) {
            size_t rows = min_size(block.height, reader->height - top);
            bool is_stored = TIFFGetStrileByteCount(reader->tiff, index) > 0;
            if (is_stored && !read_block(reader, index, rows * row_bytes))
                return REFUSE_IF_NOT_MEMORY(error, "it cannot be read from row %u: %s", top + 1,
                                            reader->first_error.message);
            if (!is_stored && !reports_absent) rows = 0;
            for (uint32_t i = 0; i < rows; i++) {
                tiff_segment segment = {top + i, left, min_size(block.width, reader->width - left), NULL};
                if (is_stored) segment.samples = (const char *)reader->block.data + i * row_bytes;
                callback(&segment, context);
            }
            index++;
        }
    return RELIEF_OK;
}
