/* One list of fields serves both saving and loading. Each field goes by its name and type, so no struct's layout
 * reaches a file. docs/large-maps.md says how the list may change. */
#ifndef RELIEF_BASE_KEEP_H
#define RELIEF_BASE_KEEP_H

#include <relief/archive.h>

#include "base/error.h"

static inline void keep_array(relief_archive *a, relief_array array) {
    if (a->status == RELIEF_OK) a->status = a->exchange(a, &array);
}

/* clang-format off */
#define TYPE_OF(value) _Generic((value), \
    bool: RELIEF_VALUE_BOOL, uint8_t: RELIEF_VALUE_U8, uint16_t: RELIEF_VALUE_U16, uint32_t: RELIEF_VALUE_U32, \
    uint64_t: RELIEF_VALUE_U64, int32_t: RELIEF_VALUE_I32, int64_t: RELIEF_VALUE_I64, float: RELIEF_VALUE_F32, \
    double: RELIEF_VALUE_F64)
/* clang-format on */

#define KEEP_ROWS(a, name, first, rows, columns, row_bytes)                                                            \
    keep_array(a, (relief_array){name, TYPE_OF(first), &(first), rows, columns, row_bytes, false})
#define KEEP_RUN(a, name, first, count) KEEP_ROWS(a, name, first, 1, count, 0)
#define KEEP(a, name, value) KEEP_RUN(a, name, value, 1)
#define KEEP_ALL(a, name, array) KEEP_RUN(a, name, (array)[0], sizeof(array) / sizeof *(array))

/* A member of each of `count` structs. */
#define KEEP_EACH(a, name, structs, count, member) KEEP_ROWS(a, name, (structs)->member, count, 1, sizeof *(structs))

/* Fails the archive unless what it has loaded is sound. True if all is still well. */
static inline bool keep_checks(relief_archive *a, bool sound, const char *name) {
    if (a->status == RELIEF_OK && a->is_loading && !sound) a->status = REFUSE(a->error, "its %s is impossible", name);
    return a->status == RELIEF_OK;
}

/* Gives the count, or 0 after a failure. */
static inline size_t keep_count(relief_archive *a, const char *name, uint64_t count, uint64_t most) {
    KEEP(a, name, count);
    return keep_checks(a, count <= most, name) ? count : 0;
}

#endif
