/* A terrain that is held as tiles while it is loaded. Only a tile with a known cell takes memory. */
#ifndef RELIEF_JOBS_PLANNING_TILE_MAP_H
#define RELIEF_JOBS_PLANNING_TILE_MAP_H

#include <relief/plan.h>

#include "base/buffer.h"
#include "formats/geotiff/raster_file.h"

enum { TILE_AREA = RELIEF_TILE_CELLS * RELIEF_TILE_CELLS };

typedef struct map_tile {
    relief_terrain_tile cells; /* It comes first, so a pointer to it is also one to the tile. */
    int column, row;           /* Of its first cell in the map. */
    size_t number;             /* Its place in the map's list. */
} map_tile;

/* All zeros is an empty one. A plane is an array with a float for each cell of each tile, in the list's order. */
typedef struct tile_map {
    relief_tiled_terrain terrain;
    int tile_columns;
    buffer list; /* Of pointers to the tiles. */
} tile_map;

static inline size_t tile_count(const tile_map *map) { return map->list.size / sizeof(map_tile *); }
static inline map_tile *tile_numbered(const tile_map *map, size_t number) {
    return ((map_tile **)map->list.data)[number];
}
static inline int place_in_tile(int column, int row) {
    return row % RELIEF_TILE_CELLS * RELIEF_TILE_CELLS + column % RELIEF_TILE_CELLS;
}

/* The tile that holds a cell. Returns NULL if there is none, also outside the map. */
static inline map_tile *tile_holding(const tile_map *map, int column, int row) {
    const relief_grid *extent = &map->terrain.extent;
    if (column < 0 || row < 0 || column >= extent->width || row >= extent->height) return NULL;
    size_t index = (size_t)(row / RELIEF_TILE_CELLS) * map->tile_columns + column / RELIEF_TILE_CELLS;
    return (map_tile *)map->terrain.tiles[index];
}

void relief_tile_map_free(tile_map *map);

/* Starts an empty map from a GeoTIFF of costs, or from a grid of them. Its normals are unknown. */
relief_status relief_tile_map_read_costs(tile_map *map, const char *path, relief_error *error);
relief_status relief_tile_map_from_costs(tile_map *map, const relief_grid *costs, relief_error *error);

/* These two make a plane, from a GeoTIFF or a grid that has the map's cells. The caller frees it, even on failure. */
relief_status relief_tile_map_read_plane(const tile_map *map, const char *path, raster_kind kind, float **plane,
                                         relief_error *error);
relief_status relief_tile_map_cut_plane(const tile_map *map, const float *values, float **plane, relief_error *error);

/* `axis` is 0 for x and 1 for y. */
void relief_tile_map_set_normals(tile_map *map, int axis, const float *plane);

/* Refuses a grid whose cells are not the map's. */
relief_status relief_tile_map_check_cells(const tile_map *map, const relief_grid *grid, relief_error *error);

/* Makes one grid of the whole map. The caller frees it with relief_terrain_free, even on failure. */
relief_status relief_tile_map_flatten(const tile_map *map, relief_terrain *terrain, relief_error *error);

/* Makes a grid of the costs between two corners, which are given in metres. It merges cells until it is small enough to
 * draw, and the worst known cost wins. */
relief_status relief_tile_map_overview(const tile_map *map, const double low[2], const double high[2],
                                       relief_grid *overview, relief_error *error);

#endif
