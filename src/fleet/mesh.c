#include "fleet/mesh.h"

#include <stdlib.h>

void relief_fleet_mesh_free(mesh *m) {
    relief_buffer_free(&m->tiles);
    relief_buffer_free(&m->queue);
    free(m->slots);
    *m = (mesh){0};
}

/* The slot that holds the tile, or the empty one where it belongs. */
static uint32_t *slot_of(const mesh *m, int x, int y) {
    const tile *tiles = m->tiles.data;
    for (uint32_t i = ((uint32_t)x * 0x9E3779B1u + (uint32_t)y * 0x85EBCA77u) >> 10;; i++) {
        uint32_t *slot = &m->slots[i & (m->slot_count - 1)];
        if (!*slot || (tiles[*slot - 1].x == x && tiles[*slot - 1].y == y)) return slot;
    }
}

static bool grow_slots(mesh *m, uint32_t tile_count) {
    uint32_t count = max_word(64, 2 * m->slot_count), *slots = calloc(count, sizeof *slots);
    if (!slots) return false;
    free(m->slots);
    m->slots = slots, m->slot_count = count;
    const tile *tiles = m->tiles.data;
    for (uint32_t i = 0; i < tile_count; i++) *slot_of(m, tiles[i].x, tiles[i].y) = i + 1;
    return true;
}

uint32_t relief_fleet_mesh_touch(mesh *m, int column, int row) {
    uint32_t tile_count = (uint32_t)(m->tiles.size / sizeof(tile));
    if (2 * tile_count >= m->slot_count && !grow_slots(m, tile_count)) return NO_NODE;
    int x = column & -TILE_SIDE, y = row & -TILE_SIDE;
    uint32_t *slot = slot_of(m, x, y);
    if (!*slot) {
        tile fresh = {.x = x, .y = y};
        for (int i = 0; i < TILE_NODES; i++) fresh.nodes[i].distance = INFINITY;
        if (relief_buffer_append(&m->tiles, &fresh, sizeof fresh, NULL) != RELIEF_OK) return NO_NODE;
        *slot = tile_count + 1;
    }
    return (*slot - 1) * TILE_NODES + (uint32_t)((row - y) * TILE_SIDE + column - x);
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
