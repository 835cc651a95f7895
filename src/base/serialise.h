/* One list of fields serves both saving and loading. Each field goes by its name and type, so no struct's layout
 * reaches a file. docs/large-maps.md says how the list may change. */
#ifndef RELIEF_BASE_SERIALISE_H
#define RELIEF_BASE_SERIALISE_H

#include <relief/archive.h>

#include "base/error.h"

static inline void serialise_array(relief_archive *a, relief_array array) {
    if (a->status == RELIEF_OK) a->status = a->exchange(a, &array);
}

/* clang-format off */
#define TYPE_OF(value) _Generic((value), \
    bool: RELIEF_VALUE_BOOL, uint8_t: RELIEF_VALUE_U8, uint16_t: RELIEF_VALUE_U16, uint32_t: RELIEF_VALUE_U32, \
    uint64_t: RELIEF_VALUE_U64, int32_t: RELIEF_VALUE_I32, int64_t: RELIEF_VALUE_I64, float: RELIEF_VALUE_F32, \
    double: RELIEF_VALUE_F64)
/* clang-format on */

#define SERIALISE_ROWS(a, name, first, rows, columns, row_bytes)                                                       \
    serialise_array(a, (relief_array){name, TYPE_OF(first), &(first), rows, columns, row_bytes, false})
#define SERIALISE_RUN(a, name, first, count) SERIALISE_ROWS(a, name, first, 1, count, 0)
#define SERIALISE(a, name, value) SERIALISE_RUN(a, name, value, 1)
#define SERIALISE_ALL(a, name, array) SERIALISE_RUN(a, name, (array)[0], sizeof(array) / sizeof *(array))

/* A member of each of `count` structs. */
#define SERIALISE_EACH(a, name, structs, count, member)                                                                \
    SERIALISE_ROWS(a, name, (structs)->member, count, 1, sizeof *(structs))

/* Fails the archive unless what it has loaded is sound. True if all is still well. */
static inline bool serialise_check(relief_archive *a, bool sound, const char *name) {
    if (a->status == RELIEF_OK && a->is_loading && !sound) a->status = REFUSE(a->error, "its %s is impossible", name);
    return a->status == RELIEF_OK;
}

/* Gives the count, or 0 after a failure. */
static inline size_t serialise_count(relief_archive *a, const char *name, uint64_t count, uint64_t most) {
    SERIALISE(a, name, count);
    return serialise_check(a, count <= most, name) ? count : 0;
}

#endif
