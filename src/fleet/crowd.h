/* The robots filed by place, anew at every step. The grid wraps around, so its size follows the number of robots and
 * not the area that they are spread over. */
#ifndef RELIEF_FLEET_CROWD_H
#define RELIEF_FLEET_CROWD_H

#include "base/error.h"
#include "fleet/robot.h"

typedef struct crowd_entry {
    vec at;
    const body *who;
} crowd_entry;

typedef struct crowd {
    crowd_entry *entries; /* sorted by bucket */
    uint32_t *starts;     /* of each bucket's entries */
    uint32_t *buckets;    /* of each robot */
    uint32_t mask, stride;
    double range;
} crowd;

relief_status relief_fleet_crowd_create(crowd *c, size_t count, relief_error *error);
void relief_fleet_crowd_free(crowd *c);
void relief_fleet_crowd_file(crowd *c, const robot *robots, size_t count, double range);

/* The others whose centres are within the range. `found` has room for every robot. */
static inline neighbours crowd_around(const crowd *c, const robot *robots, size_t index, const body **found) {
    const body *self = &robots[index].body;
    vec at = self->at;
    double range2 = c->range * c->range;
    size_t count = 0;
    for (uint32_t row = 0; row < 3; row++) {
        uint32_t first = (c->buckets[index] + (row - 1) * c->stride - 1) & c->mask, last = first + 2;
        /* The three buckets of a row lie together, unless the grid wraps between them. */
        for (;; first = 0, last &= c->mask) {
            const crowd_entry *end = c->entries + c->starts[(last < c->mask ? last : c->mask) + 1];
            for (const crowd_entry *e = c->entries + c->starts[first]; e < end; e++) {
                found[count] = e->who;
                count += (norm2(minus(e->at, at)) <= range2) & (e->who != self);
            }
            if (last <= c->mask) break;
        }
    }
    return (neighbours){found, count};
}

#endif
