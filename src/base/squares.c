#include "base/squares.h"

#include <stdlib.h>

enum { FIRST_ROOM = 64 };

static uint32_t *entry_for(const square_set *set, int64_t x, int64_t y) {
    size_t at = (size_t)(((uint64_t)x * 0x9E3779B97F4A7C15u + (uint64_t)y * 0xC2B2AE3D27D4EB4Fu) >> 32);
    for (;; at++) {
        uint32_t *entry = &set->table[at & (set->room - 1)];
        if (!*entry) return entry;
        const square *s = square_numbered(set, *entry - 1);
        if (s->at[0] == x && s->at[1] == y) return entry;
    }
}

static relief_status grow_table(square_set *set, relief_error *error) {
    size_t room = set->room ? 2 * set->room : FIRST_ROOM;
    uint32_t *table = calloc(room, sizeof *table);
    if (!table) return OUT_OF_MEMORY(error);
    free(set->table);
    set->table = table, set->room = room;
    for (uint32_t i = 0; i < square_count(set); i++)
        *entry_for(set, square_numbered(set, i)->at[0], square_numbered(set, i)->at[1]) = i + 1;
    return RELIEF_OK;
}

square *relief_square_find(const square_set *set, int64_t x, int64_t y) {
    uint32_t entry = set->room ? *entry_for(set, x, y) : 0;
    return entry ? square_numbered(set, entry - 1) : NULL;
}

relief_status relief_square_find_or_add(square_set *set, int64_t x, int64_t y, square **found, relief_error *error) {
    if ((*found = relief_square_find(set, x, y))) return RELIEF_OK;
    size_t count = square_count(set);
    if (count == MOST_SQUARES)
        return REFUSE(error, "the map has reached its limit of %d blocks of cells; raise map.resolution", MOST_SQUARES);
    if (2 * count >= set->room) TRY(grow_table(set, error));
    TRY(relief_buffer_append(&set->squares, &(square){.at = {x, y}}, sizeof(square), error));
    *entry_for(set, x, y) = (uint32_t)count + 1;
    *found = square_numbered(set, count);
    return RELIEF_OK;
}

void relief_squares_free(square_set *set) {
    relief_buffer_free(&set->squares);
    free(set->table);
    *set = (square_set){0};
}
