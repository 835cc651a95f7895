#include "plan/visited.h"

#include <string.h>

enum { FIRST_BITS = 10 };

static bool make_empty(visited *v, int bits, budget *b) {
    if (!relief_budget_resize(b, &v->slots, sizeof(visited_slot) << bits)) return false;
    memset(v->slots.data, 0, v->slots.size);
    v->bits = bits;
    return true;
}

bool relief_visited_clear(visited *v, budget *b) {
    v->count = 0;
    return make_empty(v, FIRST_BITS, b);
}

static bool grow(visited *v, budget *b) {
    if (!relief_budget_resize(b, &v->spare, v->slots.size)) return false;
    const visited_slot *old = memcpy(v->spare.data, v->slots.data, v->slots.size);
    if (!make_empty(v, v->bits + 1, b)) return false;
    for (size_t i = 0; i < v->spare.size / sizeof *old; i++)
        if (old[i].key) *slot_for(v, old[i].key) = old[i];
    return true;
}

bool relief_visited_mark(visited *v, bin at, int node, budget *b) {
    visited_slot *slot = slot_for(v, at.key);
    if (!slot->key) *slot = (visited_slot){at.key, 0, node}, v->count++;
    slot->mask |= (uint64_t)1 << at.fine;
    return 2 * v->count >> v->bits == 0 || grow(v, b);
}
