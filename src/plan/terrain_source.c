/* Reads rows of costs from a terrain. */
#include "plan/terrain_source.h"

void relief_terrain_read_costs(const terrain_source *source, int column, int row, int count, uint8_t *costs) {
    const relief_grid *grid = &source->whole.cost;
    memset(costs, RELIEF_COST_UNKNOWN, (size_t)count);
    int first = max_int(column, 0);
    int end = min_int(column + count, grid->width);
    if (row < 0 || row >= grid->height || first >= end) return;
    if (!source->tiles) {
        const uint8_t *values = (const uint8_t *)grid->values + (size_t)row * grid->width;
        memcpy(costs + (first - column), values + first, (size_t)(end - first));
        return;
    }
    while (first < end) {
        int in_tile = first % RELIEF_TILE_CELLS;
        int run = min_int(RELIEF_TILE_CELLS - in_tile, end - first);
        const relief_terrain_tile *tile = tile_of_cell(source, first, row);
        if (tile)
            memcpy(costs + (first - column), &tile->cost[row % RELIEF_TILE_CELLS * RELIEF_TILE_CELLS + in_tile],
                   (size_t)run);
        first += run;
    }
}
