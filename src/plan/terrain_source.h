/* Reads a terrain, whether it is one grid or a set of tiles. Cells are counted from the terrain's own corner. */
#ifndef RELIEF_PLAN_TERRAIN_SOURCE_H
#define RELIEF_PLAN_TERRAIN_SOURCE_H

#include <relief/plan.h>

#include "base/portable.h"

typedef struct terrain_source {
    relief_terrain whole;                    /* With tiles, its grid gives only the size and the position. */
    const relief_terrain_tile *const *tiles; /* NULL for one grid. */
    int tile_columns;
    bool has_normals;
} terrain_source;

typedef struct surface_normal {
    float x, y;
} surface_normal;

/* The terrain must contain the cell. Returns NULL where nothing is known. */
static inline const relief_terrain_tile *tile_of_cell(const terrain_source *source, int column, int row) {
    return source->tiles[(size_t)(row / RELIEF_TILE_CELLS) * source->tile_columns + column / RELIEF_TILE_CELLS];
}

/* The terrain must have normals. They are NaN where they are unknown, as they are outside the terrain. */
static inline surface_normal terrain_normal(const terrain_source *source, int column, int row) {
    const relief_grid *grid = &source->whole.cost;
    if (column < 0 || column >= grid->width || row < 0 || row >= grid->height) return (surface_normal){NAN, NAN};
    if (!source->tiles) {
        size_t i = (size_t)row * grid->width + column;
        return (surface_normal){source->whole.normal_x[i], source->whole.normal_y[i]};
    }
    const relief_terrain_tile *tile = tile_of_cell(source, column, row);
    if (!tile) return (surface_normal){NAN, NAN};
    int i = row % RELIEF_TILE_CELLS * RELIEF_TILE_CELLS + column % RELIEF_TILE_CELLS;
    return (surface_normal){tile->normal_x[i], tile->normal_y[i]};
}

/* Copies the costs of `count` cells of a row, from `column` on. Cells outside the terrain are unknown. */
void relief_terrain_read_costs(const terrain_source *source, int column, int row, int count, uint8_t *costs);

#endif
