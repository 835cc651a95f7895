/* Saves fields to an archive, or loads them from it. The same code does both, so the two cannot drift apart. Each field
 * is stored with its name and type, so a file does not depend on the layout of a struct. docs/large-maps.md says how
 * the list may change. */
#ifndef RELIEF_BASE_SERIALISE_H
#define RELIEF_BASE_SERIALISE_H

#include <relief/archive.h>

#include "base/error.h"

enum { STATE_VERSION = 2 };

static inline relief_status refuse_version(relief_error *error, uint32_t version) {
    return REFUSE(error, "it is of version %u, but this release reads up to %d; use a newer one", version,
                  STATE_VERSION);
}

/* Does nothing after a failure, so a caller needs to check the status only once, at the end. */
static inline void serialise_array(relief_archive *archive, relief_array array) {
    if (archive->status == RELIEF_OK) archive->status = archive->exchange(archive, &array);
}

/* clang-format off */
#define TYPE_OF(value) _Generic((value), \
    bool: RELIEF_VALUE_BOOL, uint8_t: RELIEF_VALUE_U8, uint16_t: RELIEF_VALUE_U16, uint32_t: RELIEF_VALUE_U32, \
    uint64_t: RELIEF_VALUE_U64, int32_t: RELIEF_VALUE_I32, int64_t: RELIEF_VALUE_I64, float: RELIEF_VALUE_F32, \
    double: RELIEF_VALUE_F64)
/* clang-format on */

/* These take a matrix, `count` values in a row, a single value, and a whole C array. `first` is the first element. */
#define SERIALISE_ROWS(archive, name, first, rows, columns, row_bytes)                                                 \
    serialise_array(archive, (relief_array){name, TYPE_OF(first), &(first), rows, columns, row_bytes, false})
#define SERIALISE_RUN(archive, name, first, count) SERIALISE_ROWS(archive, name, first, 1, count, 0)
#define SERIALISE(archive, name, value) SERIALISE_RUN(archive, name, value, 1)
#define SERIALISE_ALL(archive, name, array) SERIALISE_RUN(archive, name, (array)[0], sizeof(array) / sizeof *(array))

/* This takes one member from each struct in an array of `count` structs. */
#define SERIALISE_EACH(archive, name, structs, count, member)                                                          \
    SERIALISE_ROWS(archive, name, (structs)->member, count, 1, sizeof *(structs))

/* While loading, fails the archive unless `is_valid`. Returns true if the archive has not failed. */
static inline bool serialise_check(relief_archive *archive, bool is_valid, const char *name) {
    if (archive->status == RELIEF_OK && archive->is_loading && !is_valid)
        archive->status = REFUSE(archive->error, "its %s is impossible", name);
    return archive->status == RELIEF_OK;
}

/* Saves or loads a count, and checks it against a limit. Returns the count, or 0 after a failure. */
static inline size_t serialise_count(relief_archive *archive, const char *name, uint64_t count, uint64_t limit) {
    SERIALISE(archive, name, count);
    return serialise_check(archive, count <= limit, name) ? count : 0;
}

enum { VERSION_SHIFT = 56 };

/* A user's storage may be a plain sequence of values, which cannot say that an array is absent. So a series of arrays
 * starts with a count that carries the version in its top byte, where version 1 had 0. Gives the count. */
static inline uint64_t serialise_versioned_count(relief_archive *archive, const char *name, uint64_t count,
                                                 int *version) {
    uint64_t word = count | (uint64_t)STATE_VERSION << VERSION_SHIFT;
    SERIALISE(archive, name, word);
    *version = word >> VERSION_SHIFT ? (int)(word >> VERSION_SHIFT) : 1;
    if (archive->status == RELIEF_OK && *version > STATE_VERSION)
        archive->status = refuse_version(archive->error, (uint32_t)*version);
    return word & (((uint64_t)1 << VERSION_SHIFT) - 1);
}

#endif
