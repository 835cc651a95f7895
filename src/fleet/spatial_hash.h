/* A spatial hash of the robots, for finding neighbours. It is rebuilt at every step. Its grid wraps around, so its size
 * depends on the number of robots, and not on the area that they cover. */
#ifndef RELIEF_FLEET_SPATIAL_HASH_H
#define RELIEF_FLEET_SPATIAL_HASH_H

#include "base/error.h"
#include "fleet/robot.h"

typedef struct hash_entry {
    vec2 position; /* a copy, so that a query reads memory in order */
    const body *body;
} hash_entry;

typedef struct spatial_hash {
    hash_entry *entries; /* sorted by bucket */
    uint32_t *starts;    /* for each bucket, the index of its first entry */
    uint32_t *buckets;   /* for each robot, its bucket */
    uint32_t mask;       /* the number of buckets, which is a power of two, minus 1 */
    uint32_t stride;     /* buckets from one row of the grid to the next */
    double range;        /* metres: the radius of a query, and the side of a grid cell */
} spatial_hash;

relief_status relief_spatial_hash_create(spatial_hash *hash, size_t count, relief_error *error);
void relief_spatial_hash_free(spatial_hash *hash);
void relief_spatial_hash_build(spatial_hash *hash, const robot *robots, size_t count, double range);

/* Appends to `found` the neighbours of `self` in the buckets from `first` to `last`. Returns the new count. */
static inline size_t scan_buckets(const spatial_hash *hash, uint32_t first, uint32_t last, const body *self,
                                  const body **found, size_t count) {
    vec2 position = self->position;
    double range2 = hash->range * hash->range;
    const hash_entry *end = hash->entries + hash->starts[last + 1];
    for (const hash_entry *entry = hash->entries + hash->starts[first]; entry < end; entry++) {
        /* Every entry is written, and only a match is counted. That avoids a branch that is hard to predict. */
        found[count] = entry->body;
        count += (norm2(minus(entry->position, position)) <= range2) & (entry->body != self);
    }
    return count;
}

/* Finds the other robots whose centres are within the range. `found` must have room for every robot. */
static inline neighbours spatial_hash_query(const spatial_hash *hash, const robot *robots, size_t index,
                                            const body **found) {
    const body *self = &robots[index].body;
    size_t count = 0;
    for (uint32_t row = 0; row < 3; row++) {
        /* The three buckets of a row are adjacent in memory, unless the table wraps between them. */
        uint32_t first = (hash->buckets[index] + (row - 1) * hash->stride - 1) & hash->mask;
        uint32_t last = first + 2;
        count = scan_buckets(hash, first, last < hash->mask ? last : hash->mask, self, found, count);
        if (last > hash->mask) count = scan_buckets(hash, 0, last & hash->mask, self, found, count);
    }
    return (neighbours){found, count};
}

#endif
