/* One layer of a survey as a tiled, compressed, north-up GeoTIFF in the odometry's or the cloud's frame. */
#include <libdeflate.h>
#include <stdlib.h>

#include "base/portable.h"
#include "formats/geotiff/tiff_file.h"
#include "jobs/mapping/mapping.h"

enum { SIDE = TILING_SIDE };
#define LARGEST_TILE_BYTES ((size_t)4 * SIDE * SIDE)

/* Where each tile lies in the file. Both lists hold 64-bit numbers in a BigTIFF, and else 32-bit ones. */
typedef struct tile_index {
    bool is_big;
    size_t count;
    void *offsets, *sizes;
} tile_index;

static void enter(const tile_index *index, void *list, int64_t tile, uint64_t value) {
    if (index->is_big)
        ((uint64_t *)list)[tile] = value;
    else
        ((uint32_t *)list)[tile] = (uint32_t)value;
}

// clang-format off
#define SHORT_TAG(number, value) {number, TIFF_SHORT, 1, &(uint16_t){(uint16_t)(value)}}
#define LONG_TAG(number, value) {number, TIFF_LONG, 1, &(uint32_t){(uint32_t)(value)}}
#define TEXT_TAG(number, text) {number, TIFF_ASCII, *(text) ? strlen(text) + 1 : 0, text}
// clang-format on

static void describe(FILE *file, relief_layer_info layer, const relief_mapping *mapping, const tile_index *index) {
    const geo_keys *system = &mapping->system;
    relief_region extent = mapping->tiles.extent;
    double resolution = relief_survey_resolution(mapping->survey) / system->metres[0];
    double scale[] = {resolution, resolution, 0};
    double tie[] = {0, 0, 0, (double)extent.column * resolution, (double)(extent.row + extent.height) * resolution, 0};
    bool is_float = layer.value_bytes == sizeof(float);
    TIFFDataType place = index->is_big ? TIFF_LONG8 : TIFF_LONG;
    const tiff_tag tags[] = {LONG_TAG(TIFFTAG_IMAGEWIDTH, extent.width),
                             LONG_TAG(TIFFTAG_IMAGELENGTH, extent.height),
                             SHORT_TAG(TIFFTAG_BITSPERSAMPLE, 8 * layer.value_bytes),
                             SHORT_TAG(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE),
                             SHORT_TAG(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
                             TEXT_TAG(TIFFTAG_IMAGEDESCRIPTION, layer.meaning),
                             SHORT_TAG(TIFFTAG_SAMPLESPERPIXEL, 1),
                             SHORT_TAG(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG),
                             SHORT_TAG(TIFFTAG_TILEWIDTH, SIDE),
                             SHORT_TAG(TIFFTAG_TILELENGTH, SIDE),
                             {TIFFTAG_TILEOFFSETS, place, index->count, index->offsets},
                             {TIFFTAG_TILEBYTECOUNTS, place, index->count, index->sizes},
                             SHORT_TAG(TIFFTAG_SAMPLEFORMAT, is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT),
                             {SCALE_TAG, TIFF_DOUBLE, LENGTH(scale), scale},
                             {TIE_TAG, TIFF_DOUBLE, LENGTH(tie), tie},
                             {GEO_KEYS_TAG, TIFF_SHORT, 4 * ((size_t)1 + system->heading.value), &system->heading},
                             {GEO_NUMBERS_TAG, TIFF_DOUBLE, system->number_count, system->numbers},
                             TEXT_TAG(GEO_TEXT_TAG, system->text),
                             TEXT_TAG(NO_DATA_TAG, is_float ? "nan" : "255")};
    relief_tiff_finish(file, index->is_big, tags, LENGTH(tags));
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
static relief_status write_tiles(FILE *file, const relief_mapping *mapping, relief_layer layer, tile_packer *p,
                                 const tile_index *index, relief_error *error) {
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
        enter(index, index->offsets, i, (uint64_t)ftello(file)), enter(index, index->sizes, i, tile->size);
        fwrite(tile->data, 1, tile->size, file);
    }
    return RELIEF_OK;
}

relief_status relief_write_geotiff(const relief_mapping *mapping, relief_layer layer, FILE *file, relief_error *error) {
    tile_index index = {.is_big = mapping->tiles.seen_count * LARGEST_TILE_BYTES > INT32_MAX,
                        .count = (size_t)(mapping->tiles.across * mapping->tiles.down)};
    tile_packer *packer = calloc(1, sizeof *packer);
    if (!packer) return OUT_OF_MEMORY(error);
    packer->compressor = libdeflate_alloc_compressor(1);
    index.offsets = calloc(index.count, sizeof(uint64_t)), index.sizes = calloc(index.count, sizeof(uint64_t));
    relief_tiff_begin(file, index.is_big);
    relief_status status = packer->compressor && index.offsets && index.sizes
                               ? write_tiles(file, mapping, layer, packer, &index, error)
                               : OUT_OF_MEMORY(error);
    if (status == RELIEF_OK) describe(file, relief_layer_describe(layer), mapping, &index);
    libdeflate_free_compressor(packer->compressor), free(packer), free(index.offsets), free(index.sizes);
    return status;
}
