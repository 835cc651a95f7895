#include "fleet/mesh.h"

void relief_fleet_mesh_free(mesh *m) {
    relief_buffer_free(&m->tiles);
    relief_buffer_free(&m->queue);
    relief_sparse_grid_free(&m->places);
    *m = (mesh){0};
}

static bool add_tile(mesh *m, int x, int y) {
    tile fresh = {.x = x, .y = y};
    for (int i = 0; i < TILE_NODES; i++)
        fresh.nodes[i].distance = INFINITY;
    if (relief_buffer_append(&m->tiles, &fresh, sizeof fresh, NULL) != RELIEF_OK) return false;
    sparse_cell *added;
    if (relief_sparse_grid_find_or_add(&m->places, x, y, &added, NULL) == RELIEF_OK) return true;
    m->tiles.size -= sizeof fresh;
    return false;
}

uint32_t relief_fleet_mesh_touch(mesh *m, int column, int row) {
    int x = column & -TILE_SIDE, y = row & -TILE_SIDE;
    const sparse_cell *place = relief_sparse_grid_find(&m->places, x, y);
    size_t number = place ? sparse_grid_index(&m->places, place) : sparse_grid_count(&m->places);
    if (!place && !add_tile(m, x, y)) return NO_NODE;
    return (uint32_t)number * TILE_NODES + (uint32_t)((row - y) * TILE_SIDE + column - x);
}

bool relief_fleet_mesh_around(mesh *m, uint32_t id, uint32_t around[8]) {
    static const int dx[8] = {1, 0, -1, 0, 1, -1, -1, 1}, dy[8] = {0, 1, 0, -1, 1, 1, -1, -1};
    int column = column_of(m, id), row = row_of(m, id);
    for (int i = 0; i < 8; i++) {
        bool same_tile = !((((column + dx[i]) ^ column) | ((row + dy[i]) ^ row)) & -TILE_SIDE);
        around[i] = same_tile ? (uint32_t)((int)id + dy[i] * TILE_SIDE + dx[i])
                              : relief_fleet_mesh_touch(m, column + dx[i], row + dy[i]);
        if (around[i] == NO_NODE) return false;
    }
    return true;
}
