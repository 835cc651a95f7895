/* Finds and allocates the tiles of a search grid. */
#include "fleet/search_grid.h"

void relief_search_grid_free(search_grid *grid) {
    relief_buffer_free(&grid->tiles);
    relief_buffer_free(&grid->open_list);
    relief_sparse_grid_free(&grid->tile_index);
    *grid = (search_grid){0};
}

/* Rounds a column or a row down to the first one of its tile. TILE_SIDE is a power of two. */
static int tile_start(int coordinate) { return coordinate & -TILE_SIDE; }

static bool add_tile(search_grid *grid, int column, int row) {
    search_tile tile = {.column = column, .row = row};
    for (int i = 0; i < TILE_NODES; i++)
        tile.nodes[i].distance = INFINITY;
    if (relief_buffer_append(&grid->tiles, &tile, sizeof tile, NULL) != RELIEF_OK) return false;
    sparse_cell *added;
    if (relief_sparse_grid_find_or_add(&grid->tile_index, column, row, &added, NULL) == RELIEF_OK) return true;
    grid->tiles.size -= sizeof tile;
    return false;
}

uint32_t relief_search_grid_node(search_grid *grid, int column, int row) {
    int first_column = tile_start(column);
    int first_row = tile_start(row);
    const sparse_cell *cell = relief_sparse_grid_find(&grid->tile_index, first_column, first_row);
    size_t tile = cell ? sparse_grid_index(&grid->tile_index, cell) : sparse_grid_count(&grid->tile_index);
    if (!cell && !add_tile(grid, first_column, first_row)) return NO_NODE;
    return (uint32_t)tile * TILE_NODES + (uint32_t)((row - first_row) * TILE_SIDE + column - first_column);
}

bool relief_search_grid_neighbours(search_grid *grid, uint32_t id, uint32_t adjacent[NODE_NEIGHBOURS]) {
    static const int dx[NODE_NEIGHBOURS] = {1, 0, -1, 0, 1, -1, -1, 1};
    static const int dy[NODE_NEIGHBOURS] = {0, 1, 0, -1, 1, 1, -1, -1};
    int column = column_of(grid, id);
    int row = row_of(grid, id);
    for (int i = 0; i < NODE_NEIGHBOURS; i++) {
        bool same_tile = tile_start(column + dx[i]) == tile_start(column) && tile_start(row + dy[i]) == tile_start(row);
        adjacent[i] = same_tile ? (uint32_t)((int)id + dy[i] * TILE_SIDE + dx[i])
                                : relief_search_grid_node(grid, column + dx[i], row + dy[i]);
        if (adjacent[i] == NO_NODE) return false;
    }
    return true;
}
