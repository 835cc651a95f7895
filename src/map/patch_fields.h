/* A patch's layers as plain memory, for the code that stores and saves patches. */
#ifndef RELIEF_MAP_PATCH_FIELDS_H
#define RELIEF_MAP_PATCH_FIELDS_H

#include <relief/archive.h>

#include "map/state.h"

/* The TILE_CELLS values of an exported layer. */
static inline void *patch_values(const patch *p, int layer) {
    return is_float_layer(layer) ? (void *)p->floats[patch_slot(layer)] : (void *)p->bytes[patch_slot(layer)];
}

static inline void fill_unknown(int layer, void *values, size_t count) {
    if (!is_float_layer(layer)) {
        memset(values, UNKNOWN_BYTE, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        ((float *)values)[i] = NAN;
}

/* Saves or loads `count` values of an exported layer. */
void relief_exchange_layer(relief_archive *archive, const layer_row *row, void *values, size_t count);

/* The layer of a patch that is saved as this row, or -1 if the version has no array for the row. */
int relief_layer_to_exchange(int version, const layer_row *row);

/* No pose leads further than this, even with the finest cells. It holds for the numbers of cells and blocks too. */
static inline bool is_possible_tile(const int64_t at[2]) { return fabs((double)at[0]) + fabs((double)at[1]) < 1e12; }

#endif
