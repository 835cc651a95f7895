/* Converts the samples of a GeoTIFF to the cells of a grid. */
#include "formats/geotiff/raster_file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/portable.h"
#include "formats/common/map_size.h"
#include "formats/geotiff/geotiff_tags.h"
#include "formats/geotiff/tiff_reader.h"

/* Larger values count as no data. Files that name no nodata value often fill their gaps with the lowest float. */
#define MAX_MAGNITUDE 1e30

typedef struct raster_reader {
    tiff_reader file;
    raster_kind kind;
    raster_meaning meaning;
    relief_grid extent;
    const raster_sink *sink;
    buffer row; /* the converted values of one segment */
} raster_reader;

static size_t value_bytes(raster_kind kind) { return kind == RASTER_OF_COSTS ? sizeof(uint8_t) : sizeof(float); }

/* Passes on `count` cells of a segment, from its cell `first` on. */
static void store_run(const raster_reader *reader, const tiff_segment *segment, size_t first, size_t count,
                      const void *values) {
    int row = reader->meaning.is_north_up ? reader->extent.height - 1 - (int)segment->row : (int)segment->row;
    reader->sink->store(reader->sink->context, &(raster_run){(int)(segment->column + first), row, (int)count, values});
}

static void convert_costs(const tiff_segment *segment, void *context) {
    const raster_reader *reader = context;
    size_t count = segment->count;
    uint8_t *costs = memcpy(reader->row.data, segment->samples, count);
    /* A nodata value may never turn a lethal cell into an unknown one. */
    for (int k = 0; k < LENGTH(reader->meaning.no_data); k++) {
        double no_data = reader->meaning.no_data[k];
        if (!(no_data < RELIEF_COST_LETHAL)) continue;
        for (size_t i = 0; i < count; i++)
            if (costs[i] == no_data) costs[i] = RELIEF_COST_UNKNOWN;
    }
    store_run(reader, segment, 0, count, costs);
}

static double sample_at(const tiff_reader *file, const void *samples, size_t i) {
    if (file->sample_format == SAMPLEFORMAT_IEEEFP)
        return file->sample_bits == 32 ? ((const float *)samples)[i] : ((const double *)samples)[i];
    bool is_signed = file->sample_format == SAMPLEFORMAT_INT;
    if (file->sample_bits == 16) return is_signed ? ((const int16_t *)samples)[i] : ((const uint16_t *)samples)[i];
    return is_signed ? (double)((const int32_t *)samples)[i] : ((const uint32_t *)samples)[i];
}

static void convert_numbers(const tiff_segment *segment, void *context) {
    const raster_reader *reader = context;
    raster_meaning meaning = reader->meaning;
    float *numbers = reader->row.data;
    for (size_t i = 0; i < segment->count; i++) {
        double sample = sample_at(&reader->file, segment->samples, i);
        double value = sample * meaning.scale + meaning.offset;
        bool has_data = sample != meaning.no_data[0] && sample != meaning.no_data[1] && fabs(value) < MAX_MAGNITUDE;
        numbers[i] = has_data ? (float)value : NAN;
    }
    store_run(reader, segment, 0, segment->count, numbers);
}

/* ---- Masks. GDAL keeps one as a further image in the file, or as NAME.msk beside it. ---- */

static bool is_masked(const tiff_segment *segment, int sample_bits, size_t i) {
    const uint8_t *samples = segment->samples;
    if (!samples) return true;
    return sample_bits == 1 ? !(samples[i / 8] & 0x80 >> i % 8) : !samples[i];
}

static void clear_masked_cells(const tiff_segment *segment, void *context) {
    const raster_reader *reader = context;
    for (size_t first = 0; first < segment->count;) {
        size_t end = first;
        while (end < segment->count && is_masked(segment, reader->file.sample_bits, end))
            end++;
        if (end > first) store_run(reader, segment, first, end - first, NULL);
        first = end + 1;
    }
}

/* The reader's current image is the mask. */
static relief_status read_mask(raster_reader *reader, relief_error *error) {
    tiff_reader *mask = &reader->file;
    if (mask->width != (uint32_t)reader->extent.width || mask->height != (uint32_t)reader->extent.height)
        return REFUSE(error, "it has %u x %u cells, unlike the raster; is it left from an older one?", mask->width,
                      mask->height);
    if (mask->bands != 1 || (mask->sample_bits != 1 && mask->sample_bits != 8))
        return REFUSE(error, "it must have one band of 1 or 8 bits");
    return relief_tiff_read_pixels(mask, true, clear_masked_cells, reader, error);
}

static relief_status apply_masks(raster_reader *reader, const char *path, relief_error *error) {
    bool has_mask;
    TRY(relief_tiff_seek_mask(&reader->file, &has_mask, error));
    if (has_mask) TRY_AT(read_mask(reader, error), error, "its mask");

    char side_file[PATH_MAX + sizeof ".msk"];
    snprintf(side_file, sizeof side_file, "%s.msk", path);
    if (access(side_file, F_OK) != 0) return RELIEF_OK;
    relief_tiff_close(&reader->file);
    TRY_AT(relief_tiff_open(&reader->file, side_file, error), error, "%s", basename(side_file));
    TRY_AT(read_mask(reader, error), error, "%s", basename(side_file));
    return RELIEF_OK;
}

/* ---- The whole file ---- */

static relief_status check_samples(const tiff_reader *file, raster_kind kind, relief_error *error) {
    int format = file->sample_format;
    int bits = file->sample_bits;
    if (file->bands != 1) return REFUSE(error, "it has %d bands, but must have one", file->bands);
    if (kind == RASTER_OF_COSTS)
        return format == SAMPLEFORMAT_UINT && bits == 8 ? RELIEF_OK : REFUSE(error, "costs must be unsigned bytes");
    if (format == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64)) return RELIEF_OK;
    if (format <= SAMPLEFORMAT_INT && (bits == 16 || bits == 32)) return RELIEF_OK;
    return REFUSE(error, "its samples have %d bits, but must be integers of 16 or 32, or floats of 32 or 64%s", bits,
                  bits == 8 ? "; for a cost.tif, name its folder" : "");
}

static relief_status read_runs(raster_reader *reader, const char *path, relief_error *error) {
    tiff_reader *file = &reader->file;
    relief_grid *grid = &reader->extent;
    TRY(relief_tiff_open(file, path, error));
    TRY(check_samples(file, reader->kind, error));
    grid->width = (int)file->width;
    grid->height = (int)file->height;
    TRY(relief_read_geotiff_tags(file->tiff, path, reader->kind == RASTER_OF_HEIGHTS, grid, &reader->meaning, error));
    /* The nodata value is stored as text. It only equals a sample after the same rounding. */
    bool has_floats = file->sample_format == SAMPLEFORMAT_IEEEFP && file->sample_bits == 32;
    double *no_data = reader->meaning.no_data;
    for (int k = 0; k < LENGTH(reader->meaning.no_data); k++)
        if (has_floats && fabs(no_data[k]) < MAX_MAGNITUDE) no_data[k] = (float)no_data[k];

    TRY(reader->sink->begin(reader->sink->context, grid, error));
    TRY(relief_buffer_resize(&reader->row, file->width * value_bytes(reader->kind), error));
    TRY(relief_tiff_read_pixels(file, false, reader->kind == RASTER_OF_COSTS ? convert_costs : convert_numbers, reader,
                                error));
    return apply_masks(reader, path, error);
}

relief_status relief_stream_raster(const char *path, raster_kind kind, const raster_sink *sink, relief_error *error) {
    raster_reader reader = {.kind = kind, .sink = sink};
    relief_status status = read_runs(&reader, path, error);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", path);
    relief_tiff_close(&reader.file);
    relief_buffer_free(&reader.row);
    return status;
}

relief_status relief_read_raster_description(const char *path, char *text, size_t size, relief_error *error) {
    tiff_reader file;
    const char *description = "";
    relief_status status = relief_tiff_open(&file, path, error);
    if (status == RELIEF_OK)
        TIFFGetField(file.tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    else
        relief_error_prefix(error, "%s", path);
    snprintf(text, size, "%s", description);
    relief_tiff_close(&file);
    return status;
}

/* ---- Into one grid ---- */

void relief_store_cells(raster_kind kind, void *cells, const void *values, int count) {
    if (values) {
        memcpy(cells, values, (size_t)count * value_bytes(kind));
        return;
    }
    uint8_t *costs = cells;
    float *numbers = cells;
    for (int i = 0; i < count; i++)
        if (kind != RASTER_OF_COSTS)
            numbers[i] = NAN;
        else if (costs[i] != RELIEF_COST_LETHAL)
            costs[i] = RELIEF_COST_UNKNOWN;
}

typedef struct grid_sink {
    raster_kind kind;
    relief_grid *grid;
} grid_sink;

static relief_status begin_grid(void *context, const relief_grid *extent, relief_error *error) {
    const grid_sink *sink = context;
    TRY(check_map_size((uint32_t)extent->width, (uint32_t)extent->height, error));
    int count = extent->width * extent->height;
    void *values = calloc((size_t)count, value_bytes(sink->kind));
    if (!values) return OUT_OF_MEMORY(error);
    relief_store_cells(sink->kind, values, NULL, count);
    *sink->grid = *extent;
    sink->grid->values = values;
    return RELIEF_OK;
}

static void store_in_grid(void *context, const raster_run *run) {
    const grid_sink *sink = context;
    size_t first = (size_t)run->row * sink->grid->width + run->column;
    relief_store_cells(sink->kind, (char *)sink->grid->values + first * value_bytes(sink->kind), run->values,
                       run->count);
}

relief_status relief_read_raster(const char *path, raster_kind kind, relief_grid *grid, relief_error *error) {
    grid_sink sink = {kind, grid};
    return relief_stream_raster(path, kind, &(raster_sink){begin_grid, store_in_grid, &sink}, error);
}
