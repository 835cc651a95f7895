/* Reads a GeoTIFF's one band, from strips or tiles. */
#include "formats/geotiff/raster_file.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/portable.h"
#include "formats/common/map_size.h"
#include "formats/geotiff/geotiff_tags.h"

#define WILDEST 1e30 /* files that name no nodata value often fill with the lowest float */

typedef struct reading {
    TIFF *tiff;
    relief_error trouble; /* libtiff's first complaint */
    raster_kind kind;
    raster_meaning meaning;
    uint16_t format, bits;
    uint32_t block_width, block_height;
    buffer block;
    relief_grid *grid;
} reading;

/* Before 4.5, libtiff's handlers belong to the whole process. They are left alone, and it prints its complaints. */
#if TIFFLIB_VERSION >= 20221213
static int remember(TIFF *tiff, void *trouble, const char *module, const char *format, va_list values) {
    relief_error *first = trouble;
    (void)tiff, (void)module;
    if (first && !*first->message) vsnprintf(first->message, sizeof first->message / 2, format, values);
    return true;
}

static TIFF *open_tiff(const char *path, relief_error *trouble) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, remember, trouble);
    TIFFOpenOptionsSetWarningHandlerExtR(options, remember, NULL);
    TIFF *tiff = TIFFOpenExt(path, "rm", options);
    TIFFOpenOptionsFree(options);
    return tiff;
}
#else
static TIFF *open_tiff(const char *path, relief_error *trouble) { return (void)trouble, TIFFOpen(path, "rm"); }
#endif

static double sample_at(const reading *r, const void *samples, size_t i) {
    bool is_signed = r->format == SAMPLEFORMAT_INT;
    if (r->format == SAMPLEFORMAT_IEEEFP)
        return r->bits == 32 ? ((const float *)samples)[i] : ((const double *)samples)[i];
    if (r->bits == 16) return is_signed ? ((const int16_t *)samples)[i] : ((const uint16_t *)samples)[i];
    return is_signed ? (double)((const int32_t *)samples)[i] : ((const uint32_t *)samples)[i];
}

/* `samples` is NULL for a block that a sparse file leaves out. */
static void store_samples(const reading *r, const void *samples, size_t count, size_t first) {
    raster_meaning meaning = r->meaning;
    if (r->kind == RASTER_OF_COSTS) {
        uint8_t *costs = (uint8_t *)r->grid->values + first;
        if (samples)
            memcpy(costs, samples, count);
        else
            memset(costs, RELIEF_COST_UNKNOWN, count);
        for (size_t i = 0; meaning.no_data < RELIEF_COST_LETHAL && i < count; i++)
            if (costs[i] == meaning.no_data) costs[i] = RELIEF_COST_UNKNOWN;
        return;
    }
    float *numbers = (float *)r->grid->values + first;
    for (size_t i = 0; i < count; i++) {
        double sample = samples ? sample_at(r, samples, i) : NAN, value = sample * meaning.scale + meaning.offset;
        numbers[i] = sample != meaning.no_data && fabs(value) < WILDEST ? (float)value : NAN;
    }
}

static relief_status read_blocks(reading *r, relief_error *error) {
    uint32_t width = (uint32_t)r->grid->width, height = (uint32_t)r->grid->height, index = 0;
    size_t row_bytes = (size_t)r->block_width * r->bits / 8;
    for (uint32_t top = 0; top < height; top += r->block_height)
        for (uint32_t left = 0; left < width; left += r->block_width, index++) {
            size_t rows = (size_t)min_int((int)r->block_height, (int)(height - top));
            tmsize_t size = (tmsize_t)(rows * row_bytes);
            bool is_there = TIFFGetStrileByteCount(r->tiff, index) > 0;
            if (is_there && (TIFFIsTiled(r->tiff) ? TIFFReadEncodedTile
                                                  : TIFFReadEncodedStrip)(r->tiff, index, r->block.data, size) != size)
                return REFUSE_IF_NOT_MEMORY(error, "it cannot be read from row %u: %s", top + 1, r->trouble.message);
            for (size_t i = 0; i < rows; i++) {
                size_t row = r->meaning.is_north_up ? height - 1 - top - i : top + i;
                store_samples(r, is_there ? (const char *)r->block.data + i * row_bytes : NULL,
                              (size_t)min_int((int)r->block_width, (int)(width - left)), row * width + left);
            }
        }
    return RELIEF_OK;
}

static relief_status check_samples(reading *r, relief_error *error) {
    uint16_t bands = 1;
    TIFFGetFieldDefaulted(r->tiff, TIFFTAG_SAMPLESPERPIXEL, &bands);
    TIFFGetFieldDefaulted(r->tiff, TIFFTAG_SAMPLEFORMAT, &r->format);
    TIFFGetFieldDefaulted(r->tiff, TIFFTAG_BITSPERSAMPLE, &r->bits);
    if (bands != 1) return REFUSE(error, "it has %d bands, but must have one", bands);
    if (r->kind == RASTER_OF_COSTS)
        return r->format == SAMPLEFORMAT_UINT && r->bits == 8 ? RELIEF_OK
                                                              : REFUSE(error, "costs must be unsigned bytes");
    if (r->format == SAMPLEFORMAT_IEEEFP ? r->bits == 32 || r->bits == 64
                                         : r->format <= SAMPLEFORMAT_INT && (r->bits == 16 || r->bits == 32))
        return RELIEF_OK;
    return REFUSE(error, "its samples have %d bits, but must be integers of 16 or 32, or floats of 32 or 64%s", r->bits,
                  r->bits == 8 ? "; for a cost.tif, name its folder" : "");
}

static relief_status read_opened(reading *r, relief_error *error) {
    uint32_t width = 0, height = 0;
    TIFFGetField(r->tiff, TIFFTAG_IMAGEWIDTH, &width), TIFFGetField(r->tiff, TIFFTAG_IMAGELENGTH, &height);
    TRY(check_map_size(width, height, error));
    TRY(check_samples(r, error));
    r->grid->width = (int)width, r->grid->height = (int)height;
    TRY(relief_read_geotiff_tags(r->tiff, r->kind == RASTER_OF_HEIGHTS, r->grid, &r->meaning, error));
    if (r->format == SAMPLEFORMAT_IEEEFP && r->bits == 32 && fabs(r->meaning.no_data) < WILDEST)
        r->meaning.no_data = (float)r->meaning.no_data;

    if (TIFFIsTiled(r->tiff)) {
        TIFFGetField(r->tiff, TIFFTAG_TILEWIDTH, &r->block_width);
        TIFFGetField(r->tiff, TIFFTAG_TILELENGTH, &r->block_height);
    } else {
        TIFFGetFieldDefaulted(r->tiff, TIFFTAG_ROWSPERSTRIP, &r->block_height);
        r->block_width = width, r->block_height = r->block_height < height ? r->block_height : height;
    }
    TRY_AT(check_map_size(r->block_width, r->block_height, error), error, "a tile");
    TRY(relief_buffer_resize(&r->block, (size_t)r->block_width * r->block_height * r->bits / 8, error));
    r->grid->values = malloc((size_t)width * height * (r->kind == RASTER_OF_COSTS ? 1 : sizeof(float)));
    return r->grid->values ? read_blocks(r, error) : OUT_OF_MEMORY(error);
}

relief_status relief_read_raster(const char *path, raster_kind kind, relief_grid *grid, relief_error *error) {
    reading r = {.kind = kind, .grid = grid};
    /* Short of memory, libtiff may open a file without some of its tags, such as the one for no data. */
    errno = 0, r.tiff = open_tiff(path, &r.trouble);
    relief_status status = r.tiff && errno != ENOMEM
                               ? read_opened(&r, error)
                               : REFUSE_IF_NOT_MEMORY(error, "it cannot be read as a TIFF: %s", r.trouble.message);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", path);
    if (r.tiff) TIFFClose(r.tiff);
    relief_buffer_free(&r.block);
    return status;
}
