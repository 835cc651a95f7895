/* A patch as a list of fields, for the code that stores and saves patches. */
#ifndef RELIEF_MAP_PATCH_FIELDS_H
#define RELIEF_MAP_PATCH_FIELDS_H

#include <relief/archive.h>

#include "map/state.h"

/* The columns of a patch: its floats, and then its bytes. */
enum { FLOAT_FIELDS = FLOAT_LAYERS + 1, PATCH_FIELDS = STORED_LAYERS + 1 };

static inline int field_of_layer(relief_layer layer) { return (int)layer + ((int)layer >= FLOAT_LAYERS); }
static inline size_t field_bytes(int field) { return field < FLOAT_FIELDS ? sizeof(float) : 1; }
static inline void *field_in_patch(const patch *p, int field) {
    return field < FLOAT_FIELDS ? (void *)p->floats[field] : (void *)p->bytes[field - FLOAT_FIELDS];
}

/* Saves or loads `count` values of one of a patch's fields. */
void relief_patch_exchange_field(relief_archive *a, int field, void *values, size_t count);

/* No pose leads further, even with the finest cells. It holds for cells and blocks too. */
static inline bool is_possible_tile(const int64_t at[2]) { return fabs((double)at[0]) + fabs((double)at[1]) < 1e12; }

#endif
