/* Builds the spatial hash with a counting sort. */
#include "fleet/spatial_hash.h"

#include <stdlib.h>

enum {
    MIN_BUCKETS = 64,     /* enough that the three rows of a query never share a bucket */
    BUCKETS_PER_ROBOT = 4 /* so that distant robots seldom share a bucket */
};

relief_status relief_spatial_hash_create(spatial_hash *hash, size_t count, relief_error *error) {
    uint32_t size = MIN_BUCKETS;
    while (size < BUCKETS_PER_ROBOT * count)
        size *= 2;
    /* An odd stride keeps a column of robots from falling into only a few buckets. */
    *hash = (spatial_hash){.mask = size - 1, .stride = (uint32_t)sqrt(size) | 1};
    hash->entries = calloc(count, sizeof *hash->entries);
    hash->starts = calloc(size + 1, sizeof *hash->starts);
    hash->buckets = calloc(count, sizeof *hash->buckets);
    return hash->entries && hash->starts && hash->buckets ? RELIEF_OK : OUT_OF_MEMORY(error);
}

void relief_spatial_hash_free(spatial_hash *hash) {
    free(hash->entries);
    free(hash->starts);
    free(hash->buckets);
}

/* Returns floor(value) modulo 2^32. */
static uint32_t wrapped_floor(double value) {
    int64_t truncated = (int64_t)value;
    return (uint32_t)(truncated - (value < (double)truncated));
}

void relief_spatial_hash_build(spatial_hash *hash, const robot *robots, size_t count, double range) {
    size_t size = (size_t)hash->mask + 1;
    hash->range = range;
    memset(hash->starts, 0, (size + 1) * sizeof *hash->starts);
    for (size_t i = 0; i < count; i++) {
        vec2 cell = scaled(robots[i].body.position, 1 / range);
        hash->buckets[i] = (wrapped_floor(cell.y) * hash->stride + wrapped_floor(cell.x)) & hash->mask;
        hash->starts[hash->buckets[i]]++;
    }

    /* Each count becomes the end of its bucket. Filling the bucket backwards then moves that index to its start. */
    uint32_t total = 0;
    for (size_t i = 0; i <= size; i++) {
        total += hash->starts[i];
        hash->starts[i] = total;
    }
    for (size_t i = count; i-- > 0;)
        hash->entries[--hash->starts[hash->buckets[i]]] = (hash_entry){robots[i].body.position, &robots[i].body};
}
