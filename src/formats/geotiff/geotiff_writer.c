/* Compresses the tiles of a GeoTIFF, and then writes its tags. */
#include "formats/geotiff/geotiff_writer.h"

#include <libdeflate.h>
#include <stdlib.h>

#include "base/portable.h"
#include "formats/geotiff/run_deflate.h"
#include "formats/geotiff/tiff_file.h"

enum {
    SIDE = GEOTIFF_TILE_SIDE,
    MAX_TILE_BYTES = 4 * SIDE * SIDE,
    COMPRESSION_LEVEL = 1, /* the fastest */
};

typedef struct compressed_tile {
    size_t size;
    uint8_t data[MAX_TILE_BYTES + MAX_TILE_BYTES / 8]; /* noise grows a little when it is compressed */
} compressed_tile;

typedef struct geotiff_writer {
    const geotiff_image *image;
    geotiff_tile_source *read_tile;
    const void *context;
    struct libdeflate_compressor *compressor;

    /* Where each tile lies in the file. The two lists hold 64-bit numbers in a BigTIFF, and else 32-bit ones. */
    bool is_big;
    size_t tile_count;
    void *offsets;
    void *sizes;

    uint8_t values[MAX_TILE_BYTES];
    uint32_t north_up[MAX_TILE_BYTES / sizeof(uint32_t)];
    compressed_tile current;
    compressed_tile empty; /* all tiles without data are alike, so this one is compressed once */
} geotiff_writer;

static void set_list_entry(const geotiff_writer *writer, void *list, size_t tile, uint64_t value) {
    if (writer->is_big)
        ((uint64_t *)list)[tile] = value;
    else
        ((uint32_t *)list)[tile] = (uint32_t)value;
}

// clang-format off
#define SHORT_TAG(number, value) {number, TIFF_SHORT, 1, &(uint16_t){(uint16_t)(value)}}
#define LONG_TAG(number, value) {number, TIFF_LONG, 1, &(uint32_t){(uint32_t)(value)}}
#define TEXT_TAG(number, text) {number, TIFF_ASCII, *(text) ? strlen(text) + 1 : 0, text}
// clang-format on

static void write_tags(FILE *file, const geotiff_writer *writer) {
    const geotiff_image *image = writer->image;
    const geo_keys *keys = image->keys;
    double scale[] = {image->pixel_size, image->pixel_size, 0};
    double tie_point[] = {0, 0, 0, image->west, image->north, 0};
    bool is_float = image->value_bytes == sizeof(float) && !image->is_colour;
    size_t bands = image->is_colour ? 4 : 1;
    uint16_t bit_count = (uint16_t)(8 * image->value_bytes / bands);
    uint16_t format = is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT;
    const char *no_data = is_float ? "nan" : "255";
    TIFFDataType list_type = writer->is_big ? TIFF_LONG8 : TIFF_LONG;
    const tiff_tag tags[] = {
        LONG_TAG(TIFFTAG_IMAGEWIDTH, image->width),
        LONG_TAG(TIFFTAG_IMAGELENGTH, image->height),
        {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, bands, (uint16_t[]){bit_count, bit_count, bit_count, bit_count}},
        SHORT_TAG(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE),
        SHORT_TAG(TIFFTAG_PHOTOMETRIC, image->is_colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK),
        TEXT_TAG(TIFFTAG_IMAGEDESCRIPTION, image->description),
        SHORT_TAG(TIFFTAG_SAMPLESPERPIXEL, bands),
        SHORT_TAG(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG),
        SHORT_TAG(TIFFTAG_TILEWIDTH, SIDE),
        SHORT_TAG(TIFFTAG_TILELENGTH, SIDE),
        {TIFFTAG_TILEOFFSETS, list_type, writer->tile_count, writer->offsets},
        {TIFFTAG_TILEBYTECOUNTS, list_type, writer->tile_count, writer->sizes},
        {TIFFTAG_EXTRASAMPLES, TIFF_SHORT, image->is_colour, &(uint16_t){EXTRASAMPLE_UNASSALPHA}},
        {TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, bands, (uint16_t[]){format, format, format, format}},
        {PIXEL_SCALE_TAG, TIFF_DOUBLE, LENGTH(scale), scale},
        {TIE_POINT_TAG, TIFF_DOUBLE, LENGTH(tie_point), tie_point},
        {GEO_KEYS_TAG, TIFF_SHORT, geo_key_directory_length(keys), &keys->header},
        {GEO_NUMBERS_TAG, TIFF_DOUBLE, keys->number_count, keys->numbers},
        TEXT_TAG(GEO_TEXT_TAG, keys->text),
        TEXT_TAG(GDAL_NO_DATA_TAG, image->is_colour ? "" : no_data)};
    relief_tiff_finish(file, writer->is_big, tags, LENGTH(tags));
}

static relief_status compress_tile(geotiff_writer *writer, size_t tile, compressed_tile *out, relief_error *error) {
    size_t row_bytes = SIDE * writer->image->value_bytes;
    TRY(writer->read_tile((int64_t)tile, writer->values, writer->context, error));
    for (size_t row = 0; row < SIDE; row++)
        memcpy((uint8_t *)writer->north_up + row * row_bytes, writer->values + (SIDE - 1 - row) * row_bytes, row_bytes);
    if (writer->image->value_bytes == sizeof(float) && writer->image->has_data[tile])
        out->size = relief_deflate_runs(writer->north_up, LENGTH(writer->north_up), out->data);
    else
        out->size = libdeflate_zlib_compress(writer->compressor, writer->north_up, SIDE * row_bytes, out->data,
                                             sizeof out->data);
    return RELIEF_OK;
}

static relief_status write_image(FILE *file, geotiff_writer *writer, relief_error *error) {
    relief_tiff_begin(file, writer->is_big);
    for (size_t tile = 0; tile < writer->tile_count; tile++) {
        bool has_data = writer->image->has_data[tile];
        if (!has_data && writer->image->is_sparse) continue;
        compressed_tile *compressed = has_data ? &writer->current : &writer->empty;
        if (has_data || !compressed->size) TRY(compress_tile(writer, tile, compressed, error));
        set_list_entry(writer, writer->offsets, tile, (uint64_t)ftello(file));
        set_list_entry(writer, writer->sizes, tile, compressed->size);
        fwrite(compressed->data, 1, compressed->size, file);
    }
    write_tags(file, writer);
    return RELIEF_OK;
}

/* Plain TIFF has 32-bit offsets. The test is on the uncompressed size, since the header comes before the tiles. */
static bool needs_big_tiff(const geotiff_image *image, size_t tile_count) {
    size_t tiles_with_data = 0;
    for (size_t tile = 0; tile < tile_count; tile++)
        tiles_with_data += image->has_data[tile];
    return tiles_with_data * MAX_TILE_BYTES > INT32_MAX;
}

relief_status relief_write_geotiff(FILE *file, const geotiff_image *image, geotiff_tile_source *read_tile,
                                   const void *context, relief_error *error) {
    geotiff_writer *writer = calloc(1, sizeof *writer);
    if (!writer) return OUT_OF_MEMORY(error);
    writer->image = image;
    writer->read_tile = read_tile;
    writer->context = context;
    writer->tile_count = (size_t)((image->width + SIDE - 1) / SIDE * ((image->height + SIDE - 1) / SIDE));
    writer->is_big = needs_big_tiff(image, writer->tile_count);
    writer->compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    writer->offsets = calloc(writer->tile_count, sizeof(uint64_t));
    writer->sizes = calloc(writer->tile_count, sizeof(uint64_t));

    bool has_memory = writer->compressor && writer->offsets && writer->sizes;
    relief_status status = has_memory ? write_image(file, writer, error) : OUT_OF_MEMORY(error);
    libdeflate_free_compressor(writer->compressor);
    free(writer->offsets);
    free(writer->sizes);
    free(writer);
    return status;
}
