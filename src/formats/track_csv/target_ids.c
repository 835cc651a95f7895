/* The table of a file's target ids. */
#include "formats/track_csv/target_ids.h"

#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/text/text.h"

#define MAX_EXACT_INTEGER 0x1p53 /* a double cannot tell larger integers apart */

static int compare_names(const void *first, const void *second) {
    return strcmp(((const target_id *)first)->name, ((const target_id *)second)->name);
}

target_id *relief_target_ids_find(const target_ids *ids, const char *name) {
    target_id **found = tfind(&(target_id){.name = name}, &ids->tree, compare_names);
    return found ? *found : NULL;
}

/* The name is stored directly after the struct, in the same allocation. */
static relief_status add_target(target_ids *ids, const char *name, target_id **added, relief_error *error) {
    size_t name_bytes = strlen(name) + 1;
    target_id *target = malloc(sizeof *target + name_bytes);
    if (!target) return OUT_OF_MEMORY(error);
    *target = (target_id){memcpy(target + 1, name, name_bytes), target_id_count(ids), 0, -INFINITY};
    if (!tsearch(target, &ids->tree, compare_names)) {
        free(target);
        return OUT_OF_MEMORY(error);
    }
    *added = target;
    return relief_buffer_append(&ids->list, &target, sizeof(target_id *), error);
}

relief_status relief_target_ids_add(target_ids *ids, const char *cell, target_id **target, relief_error *error) {
    if (strlen(cell) >= RELIEF_TRACK_ID_BYTES)
        return REFUSE(error, "the id \"%.40s...\" is longer than %d bytes", cell, RELIEF_TRACK_ID_BYTES - 1);
    /* A cell without a decimal mark is kept as it is, because "007" and "4001e3" are names. */
    char integer[RELIEF_TRACK_ID_BYTES];
    double value;
    if (strpbrk(cell, ".,") && relief_parse_field(cell, &value) && fabs(value) < MAX_EXACT_INTEGER &&
        value == floor(value)) {
        snprintf(integer, sizeof integer, "%.0f", value);
        cell = integer;
    }
    *target = relief_target_ids_find(ids, cell);
    return *target ? RELIEF_OK : add_target(ids, cell, target, error);
}

bool relief_target_ids_count_rows(const target_ids *ids) {
    double previous = -INFINITY;
    for (size_t i = 0; i < target_id_count(ids); i++) {
        const target_id *target = target_id_at(ids, i);
        double value;
        if (target->rows > 1 || !relief_parse_number(target->name, &value) || !(value > previous)) return false;
        previous = value;
    }
    /* Rows that all share one time are one look at several targets. */
    size_t count = target_id_count(ids);
    return count > 1 && target_id_at(ids, 0)->last_time != target_id_at(ids, count - 1)->last_time;
}

void relief_target_ids_free(target_ids *ids) {
    tdestroy(ids->tree, free);
    relief_buffer_free(&ids->list);
    *ids = (target_ids){0};
}
