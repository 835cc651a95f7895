/* The cost as a map for Nav2's map_server. In its raw mode a pixel is the occupancy itself, and over 100 is unknown. */
#include <stdlib.h>

#include "io/mapping.h"
#include "io/png_file.h"

enum { MOST_GRADED = 98, OCCUPIED = 100, BAND_ROWS = 8 };

relief_status relief_write_nav2_yaml(const relief_mapping *mapping, FILE *file, relief_error *error) {
    (void)error;
    relief_region extent = relief_survey_extent(mapping->survey);
    double resolution = relief_survey_resolution(mapping->survey);
    fprintf(file,
            "image: " OCCUPANCY_FILE "\nmode: raw\nresolution: %.6f\norigin: [%.6f, %.6f, 0.0]\nnegate: "
            "0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
            resolution, (double)extent.column * resolution, (double)extent.row * resolution);
    return RELIEF_OK;
}

typedef struct band {
    const relief_survey *survey;
    relief_region extent;
    uint8_t *values;
} band;

static const uint8_t *occupancy_row(int row, const void *context) {
    const band *b = context;
    relief_region region = {b->extent.column, b->extent.row + b->extent.height - row - BAND_ROWS, b->extent.width,
                            BAND_ROWS};
    if (row % BAND_ROWS == 0) relief_survey_read(b->survey, RELIEF_LAYER_COST, region, b->values, NULL);
    uint8_t *values = b->values + (BAND_ROWS - 1 - row % BAND_ROWS) * region.width;
    for (int64_t x = 0; x < region.width; x++) {
        int cost = values[x], graded = (cost * MOST_GRADED + RELIEF_COST_MAX_GRADED / 2) / RELIEF_COST_MAX_GRADED;
        values[x] = (uint8_t)(cost == RELIEF_COST_UNKNOWN ? UINT8_MAX : cost == RELIEF_COST_LETHAL ? OCCUPIED : graded);
    }
    return values;
}

relief_status relief_write_nav2_image(const relief_mapping *mapping, FILE *file, relief_error *error) {
    relief_region extent = relief_survey_extent(mapping->survey);
    band b = {mapping->survey, extent, malloc((size_t)extent.width * BAND_ROWS)};
    if (!b.values) return OUT_OF_MEMORY(error);
    relief_status status =
        relief_write_png(file, (int)extent.width, (int)extent.height, false, occupancy_row, &b, error);
    free(b.values);
    return status;
}
