#include "base/sparse_grid.h"

#include <stdlib.h>

enum { FIRST_ROOM = 64 };

static uint32_t *entry_for(const sparse_grid *set, int64_t x, int64_t y) {
    size_t at = (size_t)(((uint64_t)x * 0x9E3779B97F4A7C15u + (uint64_t)y * 0xC2B2AE3D27D4EB4Fu) >> 32);
    for (;; at++) {
        uint32_t *entry = &set->table[at & (set->room - 1)];
        if (!*entry) return entry;
        const sparse_cell *s = sparse_grid_cell(set, *entry - 1);
        if (s->at[0] == x && s->at[1] == y) return entry;
    }
}

static relief_status grow_table(sparse_grid *set, relief_error *error) {
    size_t room = set->room ? 2 * set->room : FIRST_ROOM;
    uint32_t *table = calloc(room, sizeof *table);
    if (!table) return OUT_OF_MEMORY(error);
    free(set->table);
    set->table = table, set->room = room;
    for (uint32_t i = 0; i < sparse_grid_count(set); i++)
        *entry_for(set, sparse_grid_cell(set, i)->at[0], sparse_grid_cell(set, i)->at[1]) = i + 1;
    return RELIEF_OK;
}

sparse_cell *relief_sparse_grid_find(const sparse_grid *set, int64_t x, int64_t y) {
    uint32_t entry = set->room ? *entry_for(set, x, y) : 0;
    return entry ? sparse_grid_cell(set, entry - 1) : NULL;
}

relief_status relief_sparse_grid_find_or_add(sparse_grid *set, int64_t x, int64_t y, sparse_cell **found,
                                             relief_error *error) {
    if ((*found = relief_sparse_grid_find(set, x, y))) return RELIEF_OK;
    size_t count = sparse_grid_count(set);
    if (count == SPARSE_GRID_MAX_CELLS)
        return REFUSE(error, "the map has reached its limit of %d blocks of cells; raise map.resolution",
                      SPARSE_GRID_MAX_CELLS);
    if (2 * count >= set->room) TRY(grow_table(set, error));
    TRY(relief_buffer_append(&set->cells, &(sparse_cell){.at = {x, y}}, sizeof(sparse_cell), error));
    *entry_for(set, x, y) = (uint32_t)count + 1;
    *found = sparse_grid_cell(set, count);
    return RELIEF_OK;
}

void relief_sparse_grid_free(sparse_grid *set) {
    relief_buffer_free(&set->cells);
    free(set->table);
    *set = (sparse_grid){0};
}
