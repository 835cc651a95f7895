/* One layer of a survey as a tiled, compressed, north-up GeoTIFF in the odometry frame. */
#include <stdlib.h>
#include <tiffio.h>

#include "base/portable.h"
#include "io/mapping.h"

enum { SIDE = 256, PIXEL_SCALE = 33550, TIE_POINT = 33922, GEO_KEYS = 34735, NO_DATA = 42113 };
#define LARGEST_TILE_BYTES ((size_t)4 * SIDE * SIDE)
#define MOST_DENSE_CELLS 1e8 /* a larger raster leaves its empty tiles out */

/* libtiff prints its errors, so it is never told of one: the stream remembers them for the caller. */
static tmsize_t read_bytes(thandle_t file, void *bytes, tmsize_t count) {
    return (tmsize_t)fread(bytes, 1, (size_t)count, file);
}
static tmsize_t write_bytes(thandle_t file, void *bytes, tmsize_t count) {
    return fwrite(bytes, 1, (size_t)count, file), count;
}
static toff_t seek_to(thandle_t file, toff_t offset, int from) {
    fseeko(file, (off_t)offset, from);
    return from == SEEK_SET ? offset : (toff_t)ftello(file);
}
static toff_t size_of(thandle_t file) { return seek_to(file, 0, SEEK_END); }
static int leave_open(thandle_t file) { return (void)file, 0; }

typedef struct raster {
    relief_region extent;
    int64_t across, down; /* tiles */
    bool *needed;
    size_t needed_count;
} raster;

static void mark_tiles(relief_region region, void *context) {
    raster *r = context;
    for (int corner = 0; corner < 4; corner++) {
        int64_t x = region.column + corner % 2 * (region.width - 1) - r->extent.column;
        int64_t y = r->extent.row + r->extent.height - 1 - (region.row + corner / 2 * (region.height - 1));
        x = x < 0 ? 0 : x / SIDE, y = y < 0 ? 0 : y / SIDE;
        if (x >= r->across || y >= r->down) continue;
        r->needed_count += !r->needed[y * r->across + x];
        r->needed[y * r->across + x] = true;
    }
}

static void describe(TIFF *tiff, relief_layer_info layer, relief_region extent, double resolution) {
    static const TIFFFieldInfo tags[] = {
        {PIXEL_SCALE, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "ModelPixelScale"},
        {TIE_POINT, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "ModelTiepoint"},
        {GEO_KEYS, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_SHORT, FIELD_CUSTOM, true, true, "GeoKeyDirectory"},
        {NO_DATA, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, true, false, "GDALNoDataValue"}};
    /* Version 1.1.0 with two keys: a pixel is an area, and the unit is the metre. */
    static const uint16_t keys[] = {1, 1, 0, 2, 1025, 0, 1, 1, 3076, 0, 1, 9001};
    double scale[] = {resolution, resolution, 0};
    double tie[] = {0, 0, 0, (double)extent.column * resolution, (double)(extent.row + extent.height) * resolution, 0};
    bool is_float = layer.value_bytes == sizeof(float);

    TIFFMergeFieldInfo(tiff, tags, LENGTH(tags));
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)extent.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)extent.height);
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, SIDE);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, SIDE);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)layer.value_bytes);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 1);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, layer.meaning);
    TIFFSetField(tiff, PIXEL_SCALE, LENGTH(scale), scale);
    TIFFSetField(tiff, TIE_POINT, LENGTH(tie), tie);
    TIFFSetField(tiff, GEO_KEYS, LENGTH(keys), keys);
    TIFFSetField(tiff, NO_DATA, is_float ? "nan" : "255");
}

static relief_status write_tiles(TIFF *tiff, const relief_survey *survey, relief_layer layer, const raster *r,
                                 uint8_t *values, relief_error *error) {
    size_t row_bytes = SIDE * relief_layer_describe(layer).value_bytes;
    uint8_t *flipped = values + SIDE * row_bytes;
    bool dense = (double)r->extent.width * (double)r->extent.height <= MOST_DENSE_CELLS;
    for (int64_t i = 0; i < r->across * r->down; i++) {
        if (!dense && !r->needed[i]) continue;
        relief_region region = {r->extent.column + i % r->across * SIDE,
                                r->extent.row + r->extent.height - (i / r->across + 1) * SIDE, SIDE, SIDE};
        TRY(relief_survey_read(survey, layer, region, values, error));
        for (size_t row = 0; row < SIDE; row++)
            memcpy(flipped + row * row_bytes, values + (SIDE - 1 - row) * row_bytes, row_bytes);
        if (TIFFWriteEncodedTile(tiff, (uint32_t)i, flipped, (tmsize_t)(SIDE * row_bytes)) < 0)
            return OUT_OF_MEMORY(error);
    }
    return TIFFFlush(tiff) ? RELIEF_OK : OUT_OF_MEMORY(error);
}

relief_status relief_write_geotiff(const relief_survey *survey, relief_layer layer, FILE *file, relief_error *error) {
    raster r = {.extent = relief_survey_extent(survey)};
    r.across = (r.extent.width + SIDE - 1) / SIDE, r.down = (r.extent.height + SIDE - 1) / SIDE;
    r.needed = calloc((size_t)(r.across * r.down), sizeof *r.needed);
    uint8_t *values = malloc(2 * LARGEST_TILE_BYTES);
    TIFF *tiff = NULL;
    if (r.needed && values) {
        relief_survey_regions(survey, mark_tiles, &r);
        bool may_pass_4_gb = r.needed_count * LARGEST_TILE_BYTES > INT32_MAX;
        tiff = TIFFClientOpen("layer", may_pass_4_gb ? "w8" : "w", file, read_bytes, write_bytes, seek_to, leave_open,
                              size_of, NULL, NULL);
    }
    relief_status status;
    if (tiff) {
        describe(tiff, relief_layer_describe(layer), r.extent, relief_survey_resolution(survey));
        status = write_tiles(tiff, survey, layer, &r, values, error);
        TIFFClose(tiff);
    } else status = OUT_OF_MEMORY(error);
    free(values), free(r.needed);
    return status;
}
