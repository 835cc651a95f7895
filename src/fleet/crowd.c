#include "fleet/crowd.h"

#include <stdlib.h>

relief_status relief_fleet_crowd_create(crowd *c, size_t count, relief_error *error) {
    uint32_t size = 64;
    while (size < 4 * count)
        size *= 2;
    /* An odd stride keeps a column of robots from falling into a few buckets. */
    *c = (crowd){.mask = size - 1, .stride = (uint32_t)sqrt(size) | 1};
    c->entries = calloc(count, sizeof *c->entries);
    c->starts = calloc(size + 1, sizeof *c->starts);
    c->buckets = calloc(count, sizeof *c->buckets);
    return c->entries && c->starts && c->buckets ? RELIEF_OK : OUT_OF_MEMORY(error);
}

void relief_fleet_crowd_free(crowd *c) {
    free(c->entries);
    free(c->starts);
    free(c->buckets);
}

/* The floor, modulo 2^32. */
static uint32_t whole_below(double value) {
    int64_t whole = (int64_t)value;
    return (uint32_t)(whole - (value < (double)whole));
}

void relief_fleet_crowd_file(crowd *c, const robot *robots, size_t count, double range) {
    size_t size = (size_t)c->mask + 1;
    c->range = range;
    memset(c->starts, 0, (size + 1) * sizeof *c->starts);
    for (size_t i = 0; i < count; i++) {
        vec place = times(robots[i].body.at, 1 / range);
        c->buckets[i] = (whole_below(place.y) * c->stride + whole_below(place.x)) & c->mask;
        c->starts[c->buckets[i]]++;
    }
    uint32_t total = 0;
    for (size_t i = 0; i <= size; i++)
        c->starts[i] = total += c->starts[i];
    for (size_t i = count; i-- > 0;)
        c->entries[--c->starts[c->buckets[i]]] = (crowd_entry){robots[i].body.at, &robots[i].body};
}
