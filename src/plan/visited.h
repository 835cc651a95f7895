/* The states that a search has reached, on three levels at once. A coarse bin is cut in four along x, y and heading,
 * which gives it a 64-bit mask of fine bins. A state's level is the coarsest on which it is the first in its bin. */
#ifndef RELIEF_PLAN_VISITED_H
#define RELIEF_PLAN_VISITED_H

#include "plan/budget.h"

enum { LEVELS = 3, FINE_BINS = 4 };

typedef struct bin {
    uint64_t key; /* of the coarse bin; never 0 */
    int fine;     /* the middle level's bin is its upper three bits */
} bin;

typedef struct visited_slot {
    uint64_t key, mask;
    int node; /* the first that was in it */
} visited_slot;

typedef struct visited {
    buffer slots, spare; /* a hash table, and the one that it last grew out of */
    size_t count;
    int bits;
} visited;

/* From a state's fine bins along each axis. */
static inline bin bin_of(uint32_t x, uint32_t y, uint32_t heading) {
    uint64_t key = ((uint64_t)(x / FINE_BINS) << 37 ^ (uint64_t)(y / FINE_BINS) << 11 ^ heading / FINE_BINS << 1) | 1;
    return (bin){key,
                 (int)((x & 2) << 4 | (y & 2) << 3 | (heading & 2) << 2 | (x & 1) << 2 | (y & 1) << 1 | (heading & 1))};
}

static inline visited_slot *slot_for(const visited *v, uint64_t key) {
    visited_slot *slots = v->slots.data;
    size_t i = key * 0x9E3779B97F4A7C15u >> (64 - v->bits);
    while (slots[i].key && slots[i].key != key)
        i = (i + 1) & (((size_t)1 << v->bits) - 1);
    return &slots[i];
}

/* LEVELS for a state that is new on none. */
static inline int level_of(const visited *v, bin b) {
    uint64_t mask = slot_for(v, b.key)->mask;
    return (mask != 0) + ((mask >> (b.fine & ~7) & 0xFF) != 0) + (int)(mask >> b.fine & 1);
}

bool relief_visited_clear(visited *v, budget *b);
bool relief_visited_mark(visited *v, bin at, int node, budget *b);

#endif
