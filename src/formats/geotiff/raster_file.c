/* Converts the samples of a GeoTIFF to the cells of a grid. */
#include "formats/geotiff/raster_file.h"

#include <stdlib.h>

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
    size_t row = reader->meaning.is_north_up ? reader->file.height - 1 - segment->row : segment->row;
    return row * reader->file.width + segment->column;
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
    double no_data = reader->meaning.no_data;
    if (no_data < RELIEF_COST_LETHAL)
        for (size_t i = 0; i < count; i++)
            if (costs[i] == no_data) costs[i] = RELIEF_COST_UNKNOWN;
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
        numbers[i] = sample != meaning.no_data && fabs(value) < MAX_MAGNITUDE ? (float)value : NAN;
    }
}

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
    TRY(relief_read_geotiff_tags(file->tiff, reader->kind == RASTER_OF_HEIGHTS, grid, &reader->meaning, error));
    /* The nodata value is stored as text. It only equals a sample after the same rounding. */
    bool has_floats = file->sample_format == SAMPLEFORMAT_IEEEFP && file->sample_bits == 32;
    if (has_floats && fabs(reader->meaning.no_data) < MAX_MAGNITUDE)
        reader->meaning.no_data = (float)reader->meaning.no_data;

    bool is_costs = reader->kind == RASTER_OF_COSTS;
    grid->values = malloc((size_t)file->width * file->height * (is_costs ? sizeof(uint8_t) : sizeof(float)));
    if (!grid->values) return OUT_OF_MEMORY(error);
    return relief_tiff_read_pixels(file, is_costs ? store_costs : store_numbers, reader, error);
}

relief_status relief_read_raster(const char *path, raster_kind kind, relief_grid *grid, relief_error *error) {
    raster_reader reader = {.kind = kind, .grid = grid};
    relief_status status = read_grid(&reader, path, error);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", path);
    relief_tiff_close(&reader.file);
    return status;
}
