/* One layer of a survey as a tiled, compressed, north-up GeoTIFF in the odometry's or the cloud's frame. */
#include <libdeflate.h>
#include <stdlib.h>
#include <tiffio.h>

#include "base/portable.h"
#include "io/mapping.h"

enum { SIDE = TILING_SIDE, PIXEL_SCALE = 33550, TIE_POINT = 33922, NO_DATA = 42113 };
#define LARGEST_TILE_BYTES ((size_t)4 * SIDE * SIDE)

/* libtiff prints its errors, so it is never told of one: the stream remembers them for the caller. */
static tmsize_t read_bytes(thandle_t file, void *data, tmsize_t count) {
    return (tmsize_t)fread(data, 1, (size_t)count, file);
}
static tmsize_t write_bytes(thandle_t file, void *data, tmsize_t count) {
    return fwrite(data, 1, (size_t)count, file), count;
}
static toff_t seek_to(thandle_t file, toff_t offset, int from) {
    fseeko(file, (off_t)offset, from);
    return from == SEEK_SET ? offset : (toff_t)ftello(file);
}
static toff_t size_of(thandle_t file) { return seek_to(file, 0, SEEK_END); }
static int leave_open(thandle_t file) { return (void)file, 0; }

static void describe(TIFF *tiff, relief_layer_info layer, const relief_mapping *mapping) {
    static const TIFFFieldInfo tags[] = {
        {PIXEL_SCALE, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "ModelPixelScale"},
        {TIE_POINT, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "ModelTiepoint"},
        {GEO_NUMBERS_TAG, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "GeoDoubleParams"},
        {GEO_TEXT_TAG, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, true, false, "GeoAsciiParams"},
        {GEO_KEYS_TAG, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_SHORT, FIELD_CUSTOM, true, true, "GeoKeyDirectory"},
        {NO_DATA, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, true, false, "GDALNoDataValue"}};
    const geo_keys *system = &mapping->system;
    relief_region extent = mapping->tiles.extent;
    double resolution = relief_survey_resolution(mapping->survey) / system->metres[0];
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
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, layer.meaning);
    TIFFSetField(tiff, PIXEL_SCALE, LENGTH(scale), scale);
    TIFFSetField(tiff, TIE_POINT, LENGTH(tie), tie);
    TIFFSetField(tiff, GEO_KEYS_TAG, 4 * (1 + system->heading.value), &system->heading);
    if (system->number_count) TIFFSetField(tiff, GEO_NUMBERS_TAG, (int)system->number_count, system->numbers);
    if (*system->text) TIFFSetField(tiff, GEO_TEXT_TAG, system->text);
    TIFFSetField(tiff, NO_DATA, is_float ? "nan" : "255");
}

typedef struct tile_packer {
    struct libdeflate_compressor *compressor;
    uint8_t values[LARGEST_TILE_BYTES], flipped[LARGEST_TILE_BYTES];
    struct packed_tile {
        size_t size;
        uint8_t data[LARGEST_TILE_BYTES + LARGEST_TILE_BYTES / 8];
    } seen, empty;
} tile_packer;

static relief_status pack_tile(tile_packer *p, const relief_survey *survey, relief_layer layer, relief_region region,
                               struct packed_tile *out, relief_error *error) {
    size_t row_bytes = SIDE * relief_layer_describe(layer).value_bytes;
    TRY(relief_survey_read(survey, layer, region, p->values, error));
    for (size_t row = 0; row < SIDE; row++)
        memcpy(p->flipped + row * row_bytes, p->values + (SIDE - 1 - row) * row_bytes, row_bytes);
    out->size = libdeflate_zlib_compress(p->compressor, p->flipped, SIDE * row_bytes, out->data, sizeof out->data);
    return RELIEF_OK;
}

/* Empty tiles are all alike, so they are packed once. */
static relief_status write_tiles(TIFF *tiff, const relief_mapping *mapping, relief_layer layer, tile_packer *p,
                                 relief_error *error) {
    const tiling *t = &mapping->tiles;
    bool dense = (double)t->extent.width * (double)t->extent.height <= MOST_DENSE_CELLS;
    relief_region beyond = region_of_tile(t, -3, -3); /* further out than any inflation reaches */
    for (int64_t i = 0; i < t->across * t->down; i++) {
        if (!dense && !t->is_seen[i]) continue;
        struct packed_tile *tile = t->is_seen[i] ? &p->seen : &p->empty;
        if (t->is_seen[i] || !tile->size) {
            relief_region region = t->is_seen[i] ? region_of_tile(t, i % t->across, i / t->across) : beyond;
            TRY(pack_tile(p, mapping->survey, layer, region, tile, error));
        }
        if (TIFFWriteRawTile(tiff, (uint32_t)i, tile->data, (tmsize_t)tile->size) < 0) return OUT_OF_MEMORY(error);
    }
    return TIFFFlush(tiff) ? RELIEF_OK : OUT_OF_MEMORY(error);
}

relief_status relief_write_geotiff(const relief_mapping *mapping, relief_layer layer, FILE *file, relief_error *error) {
    bool may_pass_4_gb = mapping->tiles.seen_count * LARGEST_TILE_BYTES > INT32_MAX;
    tile_packer *packer = calloc(1, sizeof *packer);
    if (!packer) return OUT_OF_MEMORY(error);
    TIFF *tiff = NULL;
    if ((packer->compressor = libdeflate_alloc_compressor(1)))
        tiff = TIFFClientOpen("layer", may_pass_4_gb ? "w8" : "w", file, read_bytes, write_bytes, seek_to, leave_open,
                              size_of, NULL, NULL);
    relief_status status;
    if (tiff) {
        describe(tiff, relief_layer_describe(layer), mapping);
        status = write_tiles(tiff, mapping, layer, packer, error);
        TIFFClose(tiff);
    } else status = OUT_OF_MEMORY(error);
    libdeflate_free_compressor(packer->compressor), free(packer);
    return status;
}
