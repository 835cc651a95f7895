/* The cost as a map for Nav2's map_server. In its raw mode a pixel is the occupancy itself, and over 100 is unknown. */
#include <stdlib.h>

#include "base/cost.h"
#include "formats/nav2/occupancy.h"
#include "formats/png/png_file.h"
#include "jobs/mapping/mapping.h"

enum { BAND_CELLS = 64 }; /* rows of the survey that are read at once; no pixel is larger */

/* A PNG cannot leave empty parts out, and Nav2 loads all of it. So a vast map gets pixels of several cells. */
static int cells_a_pixel(relief_region extent) {
    int side = 1;
    while ((double)extent.width * (double)extent.height > MOST_DENSE_CELLS * side * side)
        side *= 2;
    return side;
}

static int pixels_for(int64_t cells, int side) { return (int)((cells + side - 1) / side); }

relief_status relief_write_nav2_yaml(const relief_mapping *mapping, FILE *file, relief_error *error) {
    (void)error;
    relief_region extent = relief_survey_extent(mapping->survey);
    double resolution = relief_survey_resolution(mapping->survey);
    int side = cells_a_pixel(extent);
    int64_t south = extent.row + extent.height - (int64_t)pixels_for(extent.height, side) * side;
    if (side > 1) fprintf(file, "# Each pixel is the worst of %d x %d cells. cost.tif has them all.\n", side, side);
    fprintf(file,
            "image: " OCCUPANCY_FILE "\nmode: raw\nresolution: %.6f\norigin: [%.6f, %.6f, 0.0]\nnegate: "
            "0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
            resolution * side, (double)extent.column * resolution, (double)south * resolution);
    return RELIEF_OK;
}

typedef struct band {
    const relief_survey *survey;
    const tiling *tiles;
    int side;
    size_t row_bytes;
    uint8_t *pixels;
} band;

static uint8_t worst_cost(const uint8_t *costs, int side) {
    uint8_t worst = 0;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            worst = worse_of(worst, costs[y * TILING_SIDE + x]);
    return worst;
}

/* `from_north` counts cells. A failed read shows in the next one that is checked. */
static void fill_band(const band *b, int64_t from_north) {
    int rows = BAND_CELLS / b->side, columns = TILING_SIDE / b->side;
    memset(b->pixels, UNKNOWN_OCCUPANCY, rows * b->row_bytes);
    for (int64_t across = 0, down = from_north / TILING_SIDE; across < b->tiles->across; across++) {
        if (!b->tiles->is_seen[down * b->tiles->across + across]) continue;
        uint8_t costs[BAND_CELLS * TILING_SIDE];
        relief_region region = region_of_tile(b->tiles, across, down);
        region.row += TILING_SIDE - from_north % TILING_SIDE - BAND_CELLS, region.height = BAND_CELLS;
        relief_survey_read(b->survey, RELIEF_LAYER_COST, region, costs, NULL);
        for (int y = 0; y < rows; y++)
            for (int x = 0; x < columns; x++)
                b->pixels[(rows - 1 - y) * b->row_bytes + across * columns + x] =
                    occupancy_of(worst_cost(costs + (y * TILING_SIDE + x) * b->side, b->side));
    }
}

static const uint8_t *occupancy_row(int row, const void *context) {
    const band *b = context;
    int rows = BAND_CELLS / b->side;
    if (row % rows == 0) fill_band(b, (int64_t)row * b->side);
    return b->pixels + row % rows * b->row_bytes;
}

relief_status relief_write_nav2_image(const relief_mapping *mapping, FILE *file, relief_error *error) {
    const tiling *tiles = &mapping->tiles;
    int side = cells_a_pixel(tiles->extent);
    band b = {mapping->survey, tiles, side, (size_t)tiles->across * (TILING_SIDE / side), NULL};
    if (!(b.pixels = malloc(b.row_bytes * (BAND_CELLS / side)))) return OUT_OF_MEMORY(error);
    relief_status status = relief_write_png(file, pixels_for(tiles->extent.width, side),
                                            pixels_for(tiles->extent.height, side), false, occupancy_row, &b, error);
    free(b.pixels);
    return status;
}
