/* The squares of an endless grid that hold something, numbered from 0 in the order that they were added. */
#ifndef RELIEF_BASE_SPARSE_GRID_H
#define RELIEF_BASE_SPARSE_GRID_H

#include "base/buffer.h"

enum { SPARSE_GRID_MAX_CELLS = 1 << 22 };

typedef struct sparse_cell {
    int64_t at[2];
    uint64_t value; /* the owner's; it starts as 0 */
} sparse_cell;

/* All zeros is an empty set. */
typedef struct sparse_grid {
    buffer cells;
    uint32_t *table; /* of numbers, plus one */
    size_t room;     /* a power of two */
} sparse_grid;

static inline size_t sparse_grid_count(const sparse_grid *set) { return set->cells.size / sizeof(sparse_cell); }
static inline sparse_cell *sparse_grid_cell(const sparse_grid *set, size_t number) {
    return (sparse_cell *)set->cells.data + number;
}
static inline size_t sparse_grid_index(const sparse_grid *set, const sparse_cell *s) {
    return (size_t)(s - sparse_grid_cell(set, 0));
}

static inline size_t sparse_grid_bytes(const sparse_grid *set) {
    return set->cells.room + set->room * sizeof *set->table;
}

/* Squares are lent until the next one is added. */
sparse_cell *relief_sparse_grid_find(const sparse_grid *set, int64_t x, int64_t y);
relief_status relief_sparse_grid_find_or_add(sparse_grid *set, int64_t x, int64_t y, sparse_cell **found,
                                             relief_error *error);
void relief_sparse_grid_free(sparse_grid *set);

#endif
