/* Updates of words that several threads share. Either the result does not depend on the order of the threads, or that
 * order only decides the layout of a list or table, and nothing that reads it depends on the layout. */
#ifndef RELIEF_KERNELS_ATOMICS_H
#define RELIEF_KERNELS_ATOMICS_H

#include "map/kernels/data.h"

#ifdef __CUDACC__

typedef unsigned long long cuda_word;

KERNEL uint32_t shared_read(const uint32_t *word) { return *(const volatile uint32_t *)word; }
KERNEL uint64_t shared_read_wide(const uint64_t *word) { return *(const volatile uint64_t *)word; }
KERNEL void shared_store(uint32_t *word, uint32_t value) { *(volatile uint32_t *)word = value; }
KERNEL uint32_t shared_add(const map_data *, uint32_t *word, uint32_t value) { return atomicAdd(word, value); }
KERNEL void shared_add_wide(const map_data *, int64_t *word, int64_t value) {
    atomicAdd((cuda_word *)word, (cuda_word)value);
}
KERNEL void shared_max(const map_data *, uint32_t *word, uint32_t value) { atomicMax(word, value); }
KERNEL void shared_set_bits(const map_data *, uint64_t *word, uint64_t bits) { atomicOr((cuda_word *)word, bits); }
KERNEL void shared_clear_bits(const map_data *, uint64_t *word, uint64_t bits) { atomicAnd((cuda_word *)word, ~bits); }

KERNEL uint32_t band_swap(uint32_t *word, uint32_t value) { return atomicExch(word, value); }
KERNEL uint32_t band_claim(uint32_t *word, uint32_t value) {
    uint32_t held = shared_read(word);
    return held ? held : atomicCAS(word, 0, value);
}
KERNEL void band_append_if(bool condition, sample *list, uint32_t *count, uint32_t link) {
    if (condition) list[atomicAdd(count, 1)].next = link;
}
KERNEL void band_add_wide(uint64_t *word, uint64_t value) { atomicAdd((cuda_word *)word, value); }
KERNEL void band_min_signed(uint64_t *word, uint64_t value) { atomicMin((long long *)word, (long long)value); }

#else

/* A locked instruction costs as much as several plain ones, so a single thread uses the plain ones. */

KERNEL uint32_t shared_read(const uint32_t *word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }
KERNEL uint64_t shared_read_wide(const uint64_t *word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }

/* For a word that all threads give the same value. */
KERNEL void shared_store(uint32_t *word, uint32_t value) { __atomic_store_n(word, value, __ATOMIC_RELAXED); }

/* Returns what the word held before. */
KERNEL uint32_t shared_add(const map_data *d, uint32_t *word, uint32_t value) {
    if (d->model.threaded) return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
    uint32_t old = *word;
    *word = old + value;
    return old;
}

KERNEL void shared_add_wide(const map_data *d, int64_t *word, int64_t value) {
    if (d->model.threaded)
        __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
    else
        *word += value;
}

KERNEL void shared_max(const map_data *d, uint32_t *word, uint32_t value) {
    uint32_t old = shared_read(word);
    if (!d->model.threaded) {
        *word = max_uint32(old, value);
        return;
    }
    /* An exchange that fails puts the word's new value into `old`. */
    while (old < value)
        if (__atomic_compare_exchange_n(word, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) return;
}

KERNEL void shared_set_bits(const map_data *d, uint64_t *word, uint64_t bits) {
    if (d->model.threaded)
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
    else
        *word |= bits;
}

KERNEL void shared_clear_bits(const map_data *d, uint64_t *word, uint64_t bits) {
    if (d->model.threaded)
        __atomic_fetch_and(word, ~bits, __ATOMIC_RELAXED);
    else
        *word &= ~bits;
}

/* The stages that reduce a frame give each CPU thread its own bands or rows, so these are atomic only on a GPU. */

KERNEL uint32_t band_swap(uint32_t *word, uint32_t value) {
    uint32_t old = *word;
    *word = value;
    return old;
}

/* Stores `value` if the word is 0, and returns what it held. */
KERNEL uint32_t band_claim(uint32_t *word, uint32_t value) {
    uint32_t old = *word;
    *word = blend_bits(old == 0, value, old);
    return old;
}

/* Adds a sample that holds only `link`. To spare a branch, the place after the list is written either way. */
KERNEL void band_append_if(bool condition, sample *list, uint32_t *count, uint32_t link) {
    uint32_t length = *count;
    list[length].next = link;
    *count = length + condition;
}

KERNEL void band_add_wide(uint64_t *word, uint64_t value) { *word += value; }
KERNEL void band_min_signed(uint64_t *word, uint64_t value) { *word = (int64_t)*word < (int64_t)value ? *word : value; }

#endif

/* Neighbouring returns often share a word, and each would wait for the last one's store. So they go in turns. */
KERNEL void shared_max_each(const map_data *d, uint32_t *table, const int *places, const uint32_t *values, int count) {
    enum { TURNS = 8 };
    for (int turn = 0; turn < TURNS; turn++)
        for (int i = turn; i < count; i += TURNS)
            shared_max(d, table + places[i], values[i]);
}

KERNEL void mark_changed(const map_data *d, int x, int y, uint32_t change) {
    shared_max(d, &update_at(d, tile_of(x), tile_of(y))->changes, change | CHANGED);
}

KERNEL void count_dropped(const map_data *d, int band, relief_drop cause, uint32_t returns) {
    if (returns) shared_add(d, &d->scratch.counters->bands[band & (BANDS - 1)].dropped[cause], returns);
}

#endif
