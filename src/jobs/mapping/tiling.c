/* Finds the tiles of a survey that hold data. */
#include "jobs/mapping/tiling.h"

#include <stdlib.h>

/* These limits keep a GeoTIFF's list of tiles under four million entries. */
#define MAX_CELLS_A_SIDE 1e6
#define MAX_CELLS 2.5e11

relief_status relief_check_map_span(double width, double height, relief_error *error) {
    if (width <= MAX_CELLS_A_SIDE && height <= MAX_CELLS_A_SIDE && width * height <= MAX_CELLS) return RELIEF_OK;
    return REFUSE(error, "the map spans %.0f x %.0f cells, past the limit of %.0f a side and %.1e in all", width,
                  height, MAX_CELLS_A_SIDE, MAX_CELLS);
}

/* A region of the survey is smaller than a tile, so its corners lie in all the tiles that it touches. */
static void mark_tiles(relief_region region, void *context) {
    tiling *tiles = context;
    for (int corner = 0; corner < 4; corner++) {
        int64_t from_west = region.column + corner % 2 * (region.width - 1) - tiles->extent.column;
        int64_t from_north =
            tiles->extent.row + tiles->extent.height - 1 - (region.row + corner / 2 * (region.height - 1));
        int64_t column = from_west < 0 ? 0 : from_west / TILING_SIDE;
        int64_t row = from_north < 0 ? 0 : from_north / TILING_SIDE;
        if (column < tiles->columns && row < tiles->rows) tiles->has_data[row * tiles->columns + column] = true;
    }
}

relief_status relief_tile_survey(const relief_survey *survey, tiling *tiles, relief_error *error) {
    *tiles = (tiling){.survey = survey, .extent = relief_survey_extent(survey)};
    tiles->columns = (tiles->extent.width + TILING_SIDE - 1) / TILING_SIDE;
    tiles->rows = (tiles->extent.height + TILING_SIDE - 1) / TILING_SIDE;
    tiles->has_data = calloc((size_t)(tiles->columns * tiles->rows), sizeof *tiles->has_data);
    if (!tiles->has_data) return OUT_OF_MEMORY(error);
    relief_survey_regions(survey, mark_tiles, tiles);
    return RELIEF_OK;
}
