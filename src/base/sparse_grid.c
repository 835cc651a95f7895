/* The sparse grid's hash table. It uses open addressing with linear probing, and is at most half full. */
#include "base/sparse_grid.h"

#include <stdlib.h>

enum { INITIAL_SLOTS = 64 };

/* Multiplicative hashing with two large odd constants. The high bits are the well mixed ones. */
static size_t hash_of(int64_t x, int64_t y) {
    return (size_t)(((uint64_t)x * 0x9E3779B97F4A7C15u + (uint64_t)y * 0xC2B2AE3D27D4EB4Fu) >> 32);
}

/* Returns the slot that holds the cell, or the empty slot where it belongs. */
static uint32_t *find_slot(const sparse_grid *grid, int64_t x, int64_t y) {
    for (size_t probe = hash_of(x, y);; probe++) {
        uint32_t *slot = &grid->slots[probe & (grid->slot_count - 1)];
        if (!*slot) return slot;
        const sparse_cell *cell = sparse_grid_cell(grid, *slot - 1);
        if (cell->at[0] == x && cell->at[1] == y) return slot;
    }
}

static relief_status grow_table(sparse_grid *grid, relief_error *error) {
    size_t slot_count = grid->slot_count ? 2 * grid->slot_count : INITIAL_SLOTS;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots) return OUT_OF_MEMORY(error);
    free(grid->slots);
    grid->slots = slots;
    grid->slot_count = slot_count;
    for (uint32_t i = 0; i < sparse_grid_count(grid); i++) {
        const sparse_cell *cell = sparse_grid_cell(grid, i);
        *find_slot(grid, cell->at[0], cell->at[1]) = i + 1;
    }
    return RELIEF_OK;
}

sparse_cell *relief_sparse_grid_find(const sparse_grid *grid, int64_t x, int64_t y) {
    uint32_t slot = grid->slot_count ? *find_slot(grid, x, y) : 0;
    return slot ? sparse_grid_cell(grid, slot - 1) : NULL;
}

relief_status relief_sparse_grid_find_or_add(sparse_grid *grid, int64_t x, int64_t y, sparse_cell **found,
                                             relief_error *error) {
    *found = relief_sparse_grid_find(grid, x, y);
    if (*found) return RELIEF_OK;
    size_t count = sparse_grid_count(grid);
    if (count == SPARSE_GRID_MAX_CELLS)
        return REFUSE(error, "the map has reached its limit of %d blocks of cells; raise map.resolution",
                      SPARSE_GRID_MAX_CELLS);
    if (2 * count >= grid->slot_count) TRY(grow_table(grid, error));
    TRY(relief_buffer_append(&grid->cells, &(sparse_cell){.at = {x, y}}, sizeof(sparse_cell), error));
    *find_slot(grid, x, y) = (uint32_t)count + 1;
    *found = sparse_grid_cell(grid, count);
    return RELIEF_OK;
}

void relief_sparse_grid_free(sparse_grid *grid) {
    relief_buffer_free(&grid->cells);
    free(grid->slots);
    *grid = (sparse_grid){0};
}
