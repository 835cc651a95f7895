/* Turns a survey's cost into Nav2's occupancy image, a band of rows at a time. */
#include "jobs/mapping/nav2_export.h"

#include <stdlib.h>
#include <string.h>

#include "base/cost.h"
#include "formats/nav2/nav2_writer.h"
#include "formats/nav2/occupancy.h"
#include "formats/png/png_file.h"

enum { BAND_CELLS = 64 }; /* rows of the survey that are read at once; no pixel is larger than this */

/* Gives the cells along a pixel's side. A PNG cannot leave empty parts out, and Nav2 loads all of it, so a very large
 * map gets pixels of several cells. */
static int downsampling_of(relief_region extent) {
    int factor = 1;
    while (cells_in(extent) > MAX_DENSE_CELLS * factor * factor)
        factor *= 2;
    return factor;
}

static int pixels_for(int64_t cells, int factor) { return (int)((cells + factor - 1) / factor); }

relief_status relief_export_nav2_yaml(FILE *file, const void *context, relief_error *error) {
    (void)error;
    const tiling *tiles = context;
    relief_region extent = tiles->extent;
    double resolution = relief_survey_resolution(tiles->survey);
    int factor = downsampling_of(extent);
    int64_t south = extent.row + extent.height - (int64_t)pixels_for(extent.height, factor) * factor;
    if (factor > 1)
        fprintf(file, "# Each pixel is the worst of %d x %d cells. cost.tif has them all.\n", factor, factor);
    relief_write_nav2_yaml(file, OCCUPANCY_FILE, resolution * factor, (double)extent.column * resolution,
                           (double)south * resolution);
    return RELIEF_OK;
}

typedef struct image_band {
    const tiling *tiles;
    int factor; /* cells along a pixel's side */
    int rows;   /* of pixels */
    size_t row_bytes;
    uint8_t *pixels;
} image_band;

static uint8_t worst_cost(const uint8_t *costs, int factor) {
    uint8_t worst = 0;
    for (int y = 0; y < factor; y++)
        for (int x = 0; x < factor; x++)
            worst = worse_of(worst, costs[y * TILING_SIDE + x]);
    return worst;
}

/* The survey remembers a failed read, and it is reported before the folder is committed. */
static void fill_band(const image_band *band, int64_t cells_from_north) {
    const tiling *tiles = band->tiles;
    int64_t tile_row = cells_from_north / TILING_SIDE;
    int tile_pixels = TILING_SIDE / band->factor;
    memset(band->pixels, UNKNOWN_OCCUPANCY, band->rows * band->row_bytes);
    for (int64_t tile_column = 0; tile_column < tiles->columns; tile_column++) {
        if (!tiles->has_data[tile_row * tiles->columns + tile_column]) continue;
        relief_region region = region_of_tile(tiles, tile_column, tile_row);
        region.row += TILING_SIDE - cells_from_north % TILING_SIDE - BAND_CELLS;
        region.height = BAND_CELLS;
        uint8_t costs[BAND_CELLS * TILING_SIDE];
        relief_survey_read(tiles->survey, RELIEF_LAYER_COST, region, costs, NULL);
        for (int y = 0; y < band->rows; y++) {
            uint8_t *pixels = band->pixels + (band->rows - 1 - y) * band->row_bytes + tile_column * tile_pixels;
            for (int x = 0; x < tile_pixels; x++)
                pixels[x] = occupancy_of(worst_cost(costs + (y * TILING_SIDE + x) * band->factor, band->factor));
        }
    }
}

static const uint8_t *occupancy_row(int row, const void *context) {
    const image_band *band = context;
    if (row % band->rows == 0) fill_band(band, (int64_t)row * band->factor);
    return band->pixels + row % band->rows * band->row_bytes;
}

relief_status relief_export_nav2_image(FILE *file, const void *context, relief_error *error) {
    const tiling *tiles = context;
    int factor = downsampling_of(tiles->extent);
    image_band band = {.tiles = tiles,
                       .factor = factor,
                       .rows = BAND_CELLS / factor,
                       .row_bytes = (size_t)tiles->columns * (TILING_SIDE / factor)};
    band.pixels = malloc(band.row_bytes * band.rows);
    if (!band.pixels) return OUT_OF_MEMORY(error);
    int width = pixels_for(tiles->extent.width, factor);
    int height = pixels_for(tiles->extent.height, factor);
    relief_status status = relief_write_png(file, width, height, false, occupancy_row, &band, error);
    free(band.pixels);
    return status;
}
