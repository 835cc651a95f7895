/* The states that a search has reached, at three resolutions at once. A coarse bin is split in four along x, y and the
 * heading, so a 64-bit mask holds its fine bins. Each byte of the mask is one bin of the middle level.
 * A state's level is the coarsest one on which it is the first in its bin. Level 0 is the coarsest. */
#ifndef RELIEF_PLAN_CLOSED_SET_H
#define RELIEF_PLAN_CLOSED_SET_H

#include "plan/budget.h"

enum { COARSE_LEVEL, MIDDLE_LEVEL, FINE_LEVEL, LEVEL_COUNT };
enum { FINE_BINS = 4 }; /* Along each axis of a coarse bin. */

typedef struct state_bin {
    uint64_t key; /* Names the coarse bin. It is never 0. */
    int fine_bit; /* The bit in that bin's mask. */
} state_bin;

typedef struct closed_entry {
    uint64_t key; /* 0 if the entry is empty. */
    uint64_t mask;
    int first_node;
} closed_entry;

/* A hash table with linear probing. */
typedef struct closed_set {
    buffer entries;
    buffer old_entries; /* A copy that is used while the table grows. */
    size_t count;
    int index_bits; /* The table has two to this power entries. */
} closed_set;

/* The arguments number the state's fine bin along each axis. */
static inline state_bin state_bin_of(uint32_t x, uint32_t y, uint32_t heading) {
    enum { HEADING_SHIFT = 1, Y_SHIFT = 11, X_SHIFT = 37 };
    uint64_t key = (uint64_t)(x / FINE_BINS) << X_SHIFT ^ (uint64_t)(y / FINE_BINS) << Y_SHIFT ^
                   heading / FINE_BINS << HEADING_SHIFT;
    uint32_t byte = (x & 2) << 1 | (y & 2) | (heading & 2) >> 1;
    uint32_t bit = (x & 1) << 2 | (y & 1) << 1 | (heading & 1);
    return (state_bin){key | 1, (int)(8 * byte + bit)};
}

/* Returns the entry with this key, or the empty one where it belongs. */
static inline closed_entry *closed_set_find(const closed_set *set, uint64_t key) {
    closed_entry *entries = set->entries.data;
    size_t i = key * 0x9E3779B97F4A7C15u >> (64 - set->index_bits); /* This is Fibonacci hashing. */
    while (entries[i].key && entries[i].key != key)
        i = (i + 1) & (((size_t)1 << set->index_bits) - 1);
    return &entries[i];
}

/* Returns LEVEL_COUNT for a state whose bin is taken on every level. */
static inline int closed_set_level(const closed_set *set, state_bin bin) {
    uint64_t mask = closed_set_find(set, bin.key)->mask;
    bool coarse_is_taken = mask != 0;
    bool middle_is_taken = (mask >> (bin.fine_bit & ~7) & 0xFF) != 0;
    bool fine_is_taken = mask >> bin.fine_bit & 1;
    return coarse_is_taken + middle_is_taken + fine_is_taken;
}

bool relief_closed_set_clear(closed_set *set, plan_budget *budget);
bool relief_closed_set_insert(closed_set *set, state_bin bin, int node, plan_budget *budget);

#endif
