/* A square tile of a map as the page shows it, for the report and the live view. A leaf has the survey's own cells, and
 * any other tile merges four children. */
#ifndef RELIEF_VIEW_MAP_TILE_H
#define RELIEF_VIEW_MAP_TILE_H

#include <relief/survey.h>

#include "view/report_page.h"

enum { MAP_TILE_SIDE = 64, MAP_TILE_CELLS = MAP_TILE_SIDE * MAP_TILE_SIDE };

/* Each has a row in the table of map_tile.c. */
enum {
    PLANE_ELEVATION,
    PLANE_BOUND,
    PLANE_DEVIATION,
    PLANE_SLOPE,
    PLANE_STEP,
    PLANE_ROUGHNESS,
    PLANE_CLEARANCE,
    PLANE_GROWTH,
    PLANE_DENSITY,
    PLANE_FILLED,
    PLANE_REASON,
    PLANE_COST,
    PLANE_INFLATED,
    PLANE_SEEN, /* It is the last, since no layer holds it. */
    PLANES
};

typedef struct map_tile {
    float values[PLANES][MAP_TILE_CELLS]; /* NaN where unknown */
} map_tile;

typedef struct cell_counts {
    int64_t known;
    int64_t lethal;
} cell_counts;

/* Makes every cell unknown. */
void relief_tile_clear(map_tile *tile);

/* Reads the leaf that begins at a cell of the survey. */
relief_status relief_tile_read(const relief_survey *survey, int64_t column, int64_t row, map_tile *leaf,
                               relief_error *error);
cell_counts relief_tile_count(const map_tile *leaf);

/* Adds to all its heights. */
void relief_tile_raise(map_tile *tile, float metres);

/* Fills a quadrant of the parent. Quadrants are numbered x + 2 y. */
void relief_tile_merge(const map_tile *child, int quadrant, map_tile *parent);

/* Flags the cells in which two tiles differ. With `forgives_noise`, small changes of heights and grades do not count.
 */
void relief_tile_compare(const map_tile *a, const map_tile *b, bool forgives_noise, bool differs[MAP_TILE_CELLS]);

/* Adds a column for each plane, of the listed cells. `cells` is NULL for the first `count`.
 * The tile may be NULL if `count` is 0. */
void relief_tile_add_to_page(const map_tile *tile, const int *cells, int count, page *out);

/* This is PyramidFacts in page/types.d.ts. Tile (0, 0) of every level begins at the survey's cell (column, row). */
json_t *relief_describe_tiles(double resolution, int64_t column, int64_t row, int finest, int top);

#endif
