/* Fills the tiles of a map from rasters, and makes grids of them again. */
#include "jobs/planning/tile_map.h"

#include <stdlib.h>

#include "base/portable.h"
#include "formats/common/map_size.h"

enum { MAX_OVERVIEW_CELLS = 2048 }; /* Along a side. A picture has fewer pixels than this. */

static void fill_unknown(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
}

/* The cells of a run, from `done` on, that lie in one tile. */
static int cells_in_one_tile(const raster_run *run, int done) {
    return min_int(RELIEF_TILE_CELLS - (run->column + done) % RELIEF_TILE_CELLS, run->count - done);
}

void relief_tile_map_free(tile_map *map) {
    for (size_t i = 0; i < tile_count(map); i++)
        free(tile_numbered(map, i));
    relief_buffer_free(&map->list);
    free((void *)map->terrain.tiles);
    *map = (tile_map){0};
}

/* ---- Costs ---- */

typedef struct cost_reader {
    tile_map *map;
    bool is_out_of_memory;
} cost_reader;

static relief_status begin_costs(void *context, const relief_grid *extent, relief_error *error) {
    tile_map *map = ((cost_reader *)context)->map;
    map->terrain.extent = *extent;
    map->terrain.extent.values = NULL;
    map->tile_columns = divide_up(extent->width, RELIEF_TILE_CELLS);
    map->terrain.tiles =
        calloc((size_t)map->tile_columns * divide_up(extent->height, RELIEF_TILE_CELLS), sizeof(void *));
    return map->terrain.tiles ? RELIEF_OK : OUT_OF_MEMORY(error);
}

/* Returns NULL if there is no memory. */
static map_tile *add_tile(tile_map *map, int column, int row) {
    map_tile *tile = malloc(sizeof *tile);
    if (!tile) return NULL;
    tile->number = tile_count(map);
    if (relief_buffer_append(&map->list, &tile, sizeof(map_tile *), NULL) != RELIEF_OK) {
        free(tile);
        return NULL;
    }
    tile->column = column - column % RELIEF_TILE_CELLS;
    tile->row = row - row % RELIEF_TILE_CELLS;
    memset(tile->cells.cost, RELIEF_COST_UNKNOWN, TILE_AREA);
    fill_unknown(tile->cells.normal_x, TILE_AREA);
    fill_unknown(tile->cells.normal_y, TILE_AREA);
    const relief_terrain_tile **directory = (const relief_terrain_tile **)map->terrain.tiles;
    directory[(size_t)(row / RELIEF_TILE_CELLS) * map->tile_columns + column / RELIEF_TILE_CELLS] = &tile->cells;
    return tile;
}

static bool has_known_cost(const uint8_t *costs, int count) {
    uint8_t all = RELIEF_COST_UNKNOWN;
    for (int i = 0; i < count; i++)
        all &= costs[i];
    return all != RELIEF_COST_UNKNOWN;
}

static void store_costs(void *context, const raster_run *run) {
    cost_reader *reader = context;
    for (int done = 0; done < run->count && !reader->is_out_of_memory; done += cells_in_one_tile(run, done)) {
        int column = run->column + done;
        int count = cells_in_one_tile(run, done);
        const uint8_t *costs = run->values ? (const uint8_t *)run->values + done : NULL;
        map_tile *tile = tile_holding(reader->map, column, run->row);
        if (!tile && costs && has_known_cost(costs, count)) {
            tile = add_tile(reader->map, column, run->row);
            reader->is_out_of_memory = !tile;
        }
        if (tile) relief_store_cells(RASTER_OF_COSTS, &tile->cells.cost[place_in_tile(column, run->row)], costs, count);
    }
}

relief_status relief_tile_map_read_costs(tile_map *map, const char *path, relief_error *error) {
    cost_reader reader = {map, false};
    TRY(relief_stream_raster(path, RASTER_OF_COSTS, &(raster_sink){begin_costs, store_costs, &reader}, error));
    return reader.is_out_of_memory ? OUT_OF_MEMORY(error) : RELIEF_OK;
}

relief_status relief_tile_map_from_costs(tile_map *map, const relief_grid *costs, relief_error *error) {
    cost_reader reader = {map, false};
    TRY(begin_costs(&reader, costs, error));
    for (int row = 0; row < costs->height; row++)
        store_costs(&reader,
                    &(raster_run){0, row, costs->width, (const uint8_t *)costs->values + (size_t)row * costs->width});
    return reader.is_out_of_memory ? OUT_OF_MEMORY(error) : RELIEF_OK;
}

/* ---- Planes ---- */

typedef struct plane_reader {
    const tile_map *map;
    float *plane;
} plane_reader;

relief_status relief_tile_map_check_cells(const tile_map *map, const relief_grid *grid, relief_error *error) {
    const relief_grid *own = &map->terrain.extent;
    if (grid->width == own->width && grid->height == own->height && grid->resolution == own->resolution &&
        grid->origin[0] == own->origin[0] && grid->origin[1] == own->origin[1])
        return RELIEF_OK;
    return REFUSE(error, "its cells are not those of the cost.tif beside it");
}

static relief_status begin_plane(void *context, const relief_grid *extent, relief_error *error) {
    return relief_tile_map_check_cells(((plane_reader *)context)->map, extent, error);
}

static void store_plane(void *context, const raster_run *run) {
    const plane_reader *reader = context;
    for (int done = 0; done < run->count; done += cells_in_one_tile(run, done)) {
        const map_tile *tile = tile_holding(reader->map, run->column + done, run->row);
        if (!tile) continue;
        float *cells = reader->plane + tile->number * TILE_AREA + place_in_tile(run->column + done, run->row);
        const float *values = run->values ? (const float *)run->values + done : NULL;
        relief_store_cells(RASTER_OF_NUMBERS, cells, values, cells_in_one_tile(run, done));
    }
}

static relief_status allocate_plane(const tile_map *map, float **plane, relief_error *error) {
    size_t count = tile_count(map) * TILE_AREA;
    *plane = malloc(sizeof(float) * (count + 1));
    if (!*plane) return OUT_OF_MEMORY(error);
    fill_unknown(*plane, count);
    return RELIEF_OK;
}

relief_status relief_tile_map_read_plane(const tile_map *map, const char *path, raster_kind kind, float **plane,
                                         relief_error *error) {
    TRY(allocate_plane(map, plane, error));
    plane_reader reader = {map, *plane};
    return relief_stream_raster(path, kind, &(raster_sink){begin_plane, store_plane, &reader}, error);
}

relief_status relief_tile_map_cut_plane(const tile_map *map, const float *values, float **plane, relief_error *error) {
    TRY(allocate_plane(map, plane, error));
    const relief_grid *extent = &map->terrain.extent;
    plane_reader reader = {map, *plane};
    for (int row = 0; row < extent->height; row++)
        store_plane(&reader, &(raster_run){0, row, extent->width, values + (size_t)row * extent->width});
    return RELIEF_OK;
}

void relief_tile_map_set_normals(tile_map *map, int axis, const float *plane) {
    for (size_t i = 0; i < tile_count(map); i++) {
        relief_terrain_tile *cells = &tile_numbered(map, i)->cells;
        memcpy(axis ? cells->normal_y : cells->normal_x, plane + i * TILE_AREA, sizeof cells->normal_x);
    }
}

/* ---- Grids ---- */

relief_status relief_tile_map_flatten(const tile_map *map, relief_terrain *terrain, relief_error *error) {
    const relief_grid *extent = &map->terrain.extent;
    TRY(check_map_size((uint32_t)extent->width, (uint32_t)extent->height, error));
    size_t count = (size_t)extent->width * extent->height;
    uint8_t *costs = malloc(count);
    float *normal_x = malloc(sizeof(float) * count);
    float *normal_y = malloc(sizeof(float) * count);
    *terrain = (relief_terrain){*extent, normal_x, normal_y};
    terrain->cost.values = costs;
    if (!costs || !normal_x || !normal_y) return OUT_OF_MEMORY(error);
    memset(costs, RELIEF_COST_UNKNOWN, count);
    fill_unknown(normal_x, count);
    fill_unknown(normal_y, count);
    for (size_t i = 0; i < tile_count(map); i++) {
        const map_tile *tile = tile_numbered(map, i);
        size_t columns = (size_t)min_int(RELIEF_TILE_CELLS, extent->width - tile->column);
        for (int row = 0; row < min_int(RELIEF_TILE_CELLS, extent->height - tile->row); row++) {
            size_t to = (size_t)(tile->row + row) * extent->width + tile->column;
            int from = row * RELIEF_TILE_CELLS;
            memcpy(costs + to, tile->cells.cost + from, columns);
            memcpy(normal_x + to, tile->cells.normal_x + from, sizeof(float) * columns);
            memcpy(normal_y + to, tile->cells.normal_y + from, sizeof(float) * columns);
        }
    }
    return RELIEF_OK;
}

relief_status relief_tile_map_overview(const tile_map *map, const double low[2], const double high[2],
                                       relief_grid *overview, relief_error *error) {
    const relief_grid *extent = &map->terrain.extent;
    const int size[2] = {extent->width, extent->height};
    int first[2];
    int cells[2];
    for (int axis = 0; axis < 2; axis++) {
        first[axis] = (int)clamp_double((low[axis] - extent->origin[axis]) / extent->resolution, 0, size[axis] - 1);
        int last = (int)clamp_double((high[axis] - extent->origin[axis]) / extent->resolution, 0, size[axis] - 1);
        cells[axis] = max_int(last - first[axis], 0) + 1;
    }
    int merged = divide_up(max_int(cells[0], cells[1]), MAX_OVERVIEW_CELLS);
    int width = divide_up(cells[0], merged);
    int height = divide_up(cells[1], merged);
    uint8_t *costs = malloc((size_t)width * height);
    *overview = (relief_grid){
        costs,
        width,
        height,
        merged * extent->resolution,
        {extent->origin[0] + first[0] * extent->resolution, extent->origin[1] + first[1] * extent->resolution}};
    if (!costs) return OUT_OF_MEMORY(error);
    memset(costs, RELIEF_COST_UNKNOWN, (size_t)width * height);
    for (size_t number = 0; number < tile_count(map); number++) {
        const map_tile *tile = tile_numbered(map, number);
        for (int i = 0; i < TILE_AREA; i++) {
            int column = tile->column + i % RELIEF_TILE_CELLS - first[0];
            int row = tile->row + i / RELIEF_TILE_CELLS - first[1];
            uint8_t cost = tile->cells.cost[i];
            if (cost == RELIEF_COST_UNKNOWN || column < 0 || row < 0 || column >= cells[0] || row >= cells[1]) continue;
            uint8_t *shown = &costs[(size_t)(row / merged) * width + column / merged];
            if (*shown == RELIEF_COST_UNKNOWN || cost > *shown) *shown = cost;
        }
    }
    return RELIEF_OK;
}
