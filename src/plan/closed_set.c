/* Adds states to the closed set, and grows its hash table. */
#include "plan/closed_set.h"

#include <string.h>

enum { INITIAL_INDEX_BITS = 10 }; /* Most searches on open ground need no more entries. */

static bool reset_table(closed_set *set, int index_bits, plan_budget *budget) {
    if (!relief_budget_resize(budget, &set->entries, sizeof(closed_entry) << index_bits)) return false;
    memset(set->entries.data, 0, set->entries.size);
    set->index_bits = index_bits;
    return true;
}

bool relief_closed_set_clear(closed_set *set, plan_budget *budget) {
    set->count = 0;
    return reset_table(set, INITIAL_INDEX_BITS, budget);
}

static bool grow_table(closed_set *set, plan_budget *budget) {
    if (!relief_budget_resize(budget, &set->old_entries, set->entries.size)) return false;
    const closed_entry *old = memcpy(set->old_entries.data, set->entries.data, set->entries.size);
    if (!reset_table(set, set->index_bits + 1, budget)) return false;
    for (size_t i = 0; i < set->old_entries.size / sizeof *old; i++)
        if (old[i].key) *closed_set_find(set, old[i].key) = old[i];
    return true;
}

bool relief_closed_set_insert(closed_set *set, state_bin bin, int node, plan_budget *budget) {
    closed_entry *entry = closed_set_find(set, bin.key);
    if (!entry->key) {
        *entry = (closed_entry){bin.key, 0, node};
        set->count++;
    }
    entry->mask |= (uint64_t)1 << bin.fine_bit;
    bool is_half_full = 2 * set->count >= (size_t)1 << set->index_bits;
    return !is_half_full || grow_table(set, budget);
}
