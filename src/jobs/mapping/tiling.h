/* A survey's extent, cut into square tiles from its north-west corner, so that writers can skip the empty tiles. */
#ifndef RELIEF_JOBS_MAPPING_TILING_H
#define RELIEF_JOBS_MAPPING_TILING_H

#include <relief/survey.h>

#include "formats/geotiff/geotiff_writer.h"

enum { TILING_SIDE = GEOTIFF_TILE_SIDE }; /* cells */

/* A file lists every cell of a map up to this size. A larger one would be too much for its readers' memory. */
#define MAX_DENSE_CELLS 1e8

typedef struct tiling {
    const relief_survey *survey;
    relief_region extent;
    int64_t columns, rows; /* of tiles */
    bool *has_data;        /* for each tile, row by row; the caller frees it */
} tiling;

relief_status relief_tile_survey(const relief_survey *survey, tiling *tiles, relief_error *error);

/* Tile rows count southwards, while the rows of a region count northwards. */
static inline relief_region region_of_tile(const tiling *tiles, int64_t column, int64_t row) {
    return (relief_region){tiles->extent.column + column * TILING_SIDE,
                           tiles->extent.row + tiles->extent.height - (row + 1) * TILING_SIDE, TILING_SIDE,
                           TILING_SIDE};
}

static inline double cells_in(relief_region region) { return (double)region.width * (double)region.height; }

/* Refuses a map with so many cells that even the list of its tiles would be too long. */
relief_status relief_check_map_span(double width, double height, relief_error *error);

#endif
