#include "cloud/workspace.h"

#include <stdlib.h>

#include "map/kernels/derive.h"
#include "terrain/grader.h"

/* The weights and the filter's arrays follow the mapper's layers in one block of memory. */
enum { WEIGHT_ARRAY = CELL_LAYER_COUNT, FIRST_FILTER_ARRAY, WORKSPACE_ARRAYS = FIRST_FILTER_ARRAY + FILTER_ARRAYS };

relief_status relief_workspace_create(workspace *w, relief_error *error) {
    relief_map_config config = w->survey->map->config;
    config.map.size = CHUNK_SIDE * config.map.resolution;
    TRY(relief_cpu_open(&config, &w->cpu, error));
    map_data *d = &w->data;
    d->model = relief_map_model(&config);
    d->model.voxel_height = VOXEL_HEIGHT; /* What lies above a column is kept too, so no robot needs taller voxels. */
    d->state.global = &w->global;

    size_t border = (size_t)d->model.border_cells;
    size_t tiles = (size_t)CHUNK_TILES * CHUNK_TILES;
    d->state.tiles = calloc(tiles, sizeof(tile));
    d->state.patches = calloc(tiles, sizeof(patch));
    w->layer_memory = calloc(border + WORKSPACE_ARRAYS * d->model.layer_cells, sizeof(float));
    w->cell_memory = calloc(border + d->model.layer_cells, sizeof(chunk_cell));
    w->columns = calloc(d->model.layer_cells, sizeof *w->columns);
    if (!w->columns || !d->state.tiles || !d->state.patches || !w->layer_memory || !w->cell_memory)
        return OUT_OF_MEMORY(error);

    d->state.window.cells = w->layer_memory + border;
    w->cells = w->cell_memory + border;
    w->weight = layer_in(d, &d->state.window, WEIGHT_ARRAY);
    for (int k = 0; k < FILTER_ARRAYS; k++)
        w->filter_arrays[k] = layer_in(d, &d->state.window, FIRST_FILTER_ARRAY + k);
    return RELIEF_OK;
}

void relief_workspace_destroy(workspace *w) {
    if (w->cpu) w->cpu->calls->destroy(w->cpu);
    free(w->data.state.tiles);
    free(w->data.state.patches);
    free(w->layer_memory);
    free(w->cell_memory);
    free(w->columns);
}

/* The tiles that the grader's stencils reach from the chunk's points. */
static tile_box graded_tiles(const workspace *w, const chunk *c) {
    return box_grown(&w->data, c->box, w->data.model.spacing);
}

static bool is_near_points(const workspace *w, int tile_x, int tile_y) {
    tile_box near = tiles_around(&w->data, tile_x, tile_y, w->data.model.spacing);
    for (int y = near.y0; y < near.y1; y++)
        for (int x = near.x0; x < near.x1; x++)
            if (w->has_points[y][x]) return true;
    return false;
}

relief_status relief_workspace_grade(workspace *w, const chunk *c, relief_error *error) {
    /* Tiles that lie side by side form one box. So at most every second tile starts one. */
    cell_box boxes[CHUNK_TILES * CHUNK_TILES / 2];
    int count = 0;
    tile_box tiles = graded_tiles(w, c);
    for (int y = tiles.y0; y < tiles.y1; y++) {
        bool in_box = false;
        for (int x = tiles.x0; x < tiles.x1; x++) {
            bool is_graded = is_near_points(w, x, y);
            if (is_graded && !in_box) boxes[count++] = (cell_box){x * TILE, y * TILE, x * TILE, (y + 1) * TILE};
            if (is_graded) boxes[count - 1].x1 += TILE;
            in_box = is_graded;
        }
    }
    terrain_grid grid = terrain_of(&w->data);
    grid.weight = w->weight;
    return relief_terrain_grade(&grid, boxes, count, w->survey->map->config.compute.simd, relief_cpu_pool(w->cpu),
                                error);
}

static void clear_chunk(workspace *w, const chunk *c) {
    const map_data *d = &w->data;
    tile_box tiles = graded_tiles(w, c);
    size_t row_bytes = (size_t)(tiles.x1 - tiles.x0) * TILE * sizeof(float);
    for (int array = 0; array <= WEIGHT_ARRAY; array++)
        for (int y = tiles.y0 * TILE; y < tiles.y1 * TILE; y++)
            memset(layer_in(d, &d->state.window, array) + cell_index(d, tiles.x0 * TILE, y), 0, row_bytes);
    FOR_CELLS_IN(c->box, d, cell) {
        if (w->cells[cell].has_things) memset(&w->columns[cell], 0, sizeof *w->columns);
        w->cells[cell] = (chunk_cell){0};
    }
    memset(w->has_points, 0, sizeof w->has_points);
}

relief_status relief_workspace_finish(workspace *w, const chunk *c, relief_error *error) {
    const map_data *d = &w->data;
    w->global.datum.offset = w->datum;
    tile_box graded = graded_tiles(w, c);
    for (int y = 0; y < CHUNK_TILES; y++)
        for (int x = 0; x < CHUNK_TILES; x++)
            tile_at(d, x, y)->used =
                is_within(graded, x, y) && is_in_core(x * TILE, y * TILE, 0) && is_near_points(w, x, y);
    w->cpu->calls->read_out(w->cpu, d, &(readout){.kind = READ_PATCHES, .out = d->state.patches});
    for (int i = 0; i < CHUNK_TILES * CHUNK_TILES; i++)
        if (d->state.patches[i].state == EXPORTED) TRY(relief_survey_keep(w->survey, &d->state.patches[i], error));
    clear_chunk(w, c);
    return RELIEF_OK;
}
