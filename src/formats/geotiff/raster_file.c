/* Converts the samples of a GeoTIFF to the cells of a grid. */
#include "formats/geotiff/raster_file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/portable.h"
#include "formats/geotiff/geotiff_tags.h"
#include "formats/geotiff/tiff_reader.h"

/* Larger values count as no data. Files that name no nodata value often fill their gaps with the lowest float. */
#define MAX_MAGNITUDE 1e30

typedef struct raster_reader {
    tiff_reader file;
    raster_kind kind;
    raster_meaning meaning;
    relief_grid *grid;
} raster_reader;

/* A grid's rows go from south to north. */
static size_t first_cell_of(const raster_reader *reader, const tiff_segment *segment) {
    size_t row = reader->meaning.is_north_up ? (size_t)reader->grid->height - 1 - segment->row : segment->row;
    return row * (size_t)reader->grid->width + segment->column;
}

static void store_costs(const tiff_segment *segment, void *context) {
    const raster_reader *reader = context;
    uint8_t *costs = (uint8_t *)reader->grid->values + first_cell_of(reader, segment);
    size_t count = segment->count;
    if (segment->samples)
        memcpy(costs, segment->samples, count);
    else
        memset(costs, RELIEF_COST_UNKNOWN, count);
    /* A nodata value may never turn a lethal cell into an unknown one. */
    for (int k = 0; k < LENGTH(reader->meaning.no_data); k++) {
        double no_data = reader->meaning.no_data[k];
        if (!(no_data < RELIEF_COST_LETHAL)) continue;
        for (size_t i = 0; i < count; i++)
            if (costs[i] == no_data) costs[i] = RELIEF_COST_UNKNOWN;
    }
}

static double sample_at(const tiff_reader *file, const void *samples, size_t i) {
    if (file->sample_format == SAMPLEFORMAT_IEEEFP)
        return file->sample_bits == 32 ? ((const float *)samples)[i] : ((const double *)samples)[i];
    bool is_signed = file->sample_format == SAMPLEFORMAT_INT;
    if (file->sample_bits == 16) return is_signed ? ((const int16_t *)samples)[i] : ((const uint16_t *)samples)[i];
    return is_signed ? (double)((const int32_t *)samples)[i] : ((const uint32_t *)samples)[i];
}

static void store_numbers(const tiff_segment *segment, void *context) {
    const raster_reader *reader = context;
    raster_meaning meaning = reader->meaning;
    float *numbers = (float *)reader->grid->values + first_cell_of(reader, segment);
    for (size_t i = 0; i < segment->count; i++) {
        double sample = segment->samples ? sample_at(&reader->file, segment->samples, i) : NAN;
        double value = sample * meaning.scale + meaning.offset;
        bool has_data = sample != meaning.no_data[0] && sample != meaning.no_data[1] && fabs(value) < MAX_MAGNITUDE;
        numbers[i] = has_data ? (float)value : NAN;
    }
}

/* ---- Masks. GDAL keeps one as a further image in the file, or as NAME.msk beside it. ---- */

static bool is_masked(const tiff_segment *segment, int sample_bits, size_t i) {
    const uint8_t *samples = segment->samples;
    if (!samples) return true;
    return sample_bits == 1 ? !(samples[i / 8] & 0x80 >> i % 8) : !samples[i];
}

static void clear_masked_cells(const tiff_segment *segment, void *context) {
    const raster_reader *reader = context;
    size_t first = first_cell_of(reader, segment);
    uint8_t *costs = (uint8_t *)reader->grid->values;
    float *numbers = (float *)reader->grid->values;
    for (size_t i = 0; i < segment->count; i++) {
        if (!is_masked(segment, reader->file.sample_bits, i)) continue;
        if (reader->kind != RASTER_OF_COSTS)
            numbers[first + i] = NAN;
        else if (costs[first + i] != RELIEF_COST_LETHAL)
            costs[first + i] = RELIEF_COST_UNKNOWN;
    }
}

/* The reader's current image is the mask. */
static relief_status read_mask(raster_reader *reader, relief_error *error) {
    tiff_reader *mask = &reader->file;
    if (mask->width != (uint32_t)reader->grid->width || mask->height != (uint32_t)reader->grid->height)
        return REFUSE(error, "it has %u x %u cells, unlike the raster; is it left from an older one?", mask->width,
                      mask->height);
    if (mask->bands != 1 || (mask->sample_bits != 1 && mask->sample_bits != 8))
        return REFUSE(error, "it must have one band of 1 or 8 bits");
    return relief_tiff_read_pixels(mask, clear_masked_cells, reader, error);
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

static relief_status read_grid(raster_reader *reader, const char *path, relief_error *error) {
    tiff_reader *file = &reader->file;
    relief_grid *grid = reader->grid;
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

    bool is_costs = reader->kind == RASTER_OF_COSTS;
    grid->values = malloc((size_t)file->width * file->height * (is_costs ? sizeof(uint8_t) : sizeof(float)));
    if (!grid->values) return OUT_OF_MEMORY(error);
    TRY(relief_tiff_read_pixels(file, is_costs ? store_costs : store_numbers, reader, error));
    return apply_masks(reader, path, error);
}

relief_status relief_read_raster(const char *path, raster_kind kind, relief_grid *grid, relief_error *error) {
    raster_reader reader = {.kind = kind, .grid = grid};
    relief_status status = read_grid(&reader, path, error);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", path);
    relief_tiff_close(&reader.file);
    return status;
}
