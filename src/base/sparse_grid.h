/* An unbounded 2-D grid that stores only the cells in use. It is a hash map from a cell's coordinates to one value.
 * The cells are also indexed from 0, in the order in which they were added. */
#ifndef RELIEF_BASE_SPARSE_GRID_H
#define RELIEF_BASE_SPARSE_GRID_H

#include "base/buffer.h"

/* This bounds a grid's memory at about 130 MB, even if bad coordinates scatter its cells. */
enum { SPARSE_GRID_MAX_CELLS = 1 << 22 };

typedef struct sparse_cell {
    int64_t at[2];  /* x and y */
    uint64_t value; /* free for the owner of the grid to use; it starts as 0 */
} sparse_cell;

/* A struct of all zeros is an empty grid. */
typedef struct sparse_grid {
    buffer cells;
    uint32_t *slots;   /* the hash table: a cell's index plus 1, or 0 for an empty slot */
    size_t slot_count; /* a power of two */
} sparse_grid;

static inline size_t sparse_grid_count(const sparse_grid *grid) { return grid->cells.size / sizeof(sparse_cell); }

static inline sparse_cell *sparse_grid_cell(const sparse_grid *grid, size_t index) {
    return (sparse_cell *)grid->cells.data + index;
}

static inline size_t sparse_grid_index(const sparse_grid *grid, const sparse_cell *entry) {
    return (size_t)(entry - sparse_grid_cell(grid, 0));
}

static inline size_t sparse_grid_bytes(const sparse_grid *grid) {
    return grid->cells.room + grid->slot_count * sizeof *grid->slots;
}

/* Returns NULL if the cell was never added. A pointer to a cell is valid until the next cell is added. */
sparse_cell *relief_sparse_grid_find(const sparse_grid *grid, int64_t x, int64_t y);
relief_status relief_sparse_grid_find_or_add(sparse_grid *grid, int64_t x, int64_t y, sparse_cell **found,
                                             relief_error *error);
void relief_sparse_grid_free(sparse_grid *grid);

#endif
