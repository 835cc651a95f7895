/* Numbers the targets of a table from 0, in the order in which their ids first appear. */
#ifndef RELIEF_FORMATS_TRACK_CSV_TARGET_IDS_H
#define RELIEF_FORMATS_TRACK_CSV_TARGET_IDS_H

#include <relief/track_log.h>

#include "base/buffer.h"

typedef struct target_id {
    const char *name;
    size_t index;
    size_t rows;
    double last_time; /* of its latest row; minus infinity before the first */
} target_id;

/* A struct of all zeros is an empty table. */
typedef struct target_ids {
    void *tree;  /* finds a target by its name, with tsearch */
    buffer list; /* a pointer to each target, by its index */
} target_ids;

static inline size_t target_id_count(const target_ids *ids) { return ids->list.size / sizeof(target_id *); }
static inline target_id *target_id_at(const target_ids *ids, size_t index) {
    return ((target_id **)ids->list.data)[index];
}

/* Returns NULL if no target has this name. */
target_id *relief_target_ids_find(const target_ids *ids, const char *name);

/* Finds or adds the target that a cell names. A whole number means the same target with or without a fraction, so that
 * 7, 7.0 and 7.000e+00 are all named "7". */
relief_status relief_target_ids_add(target_ids *ids, const char *cell, target_id **target, relief_error *error);

/* True if the column only counts the rows, as a database's key does: its ids are numbers that rise with every row. */
bool relief_target_ids_count_rows(const target_ids *ids);

void relief_target_ids_free(target_ids *ids);

#endif
