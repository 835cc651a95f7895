/* What the two ways of clearing a jam share: pushing through (jam.c) and changing places (swap.c). */
#ifndef RELIEF_FLEET_JAM_H
#define RELIEF_FLEET_JAM_H

#include "fleet/fleet.h"

/* One robot's part in a jam. */
typedef struct jam_part {
    vec move;
    uint64_t listed_at, chosen_at; /* steps, counted from 1 */
    float quiet;                   /* how long no robot around it has made progress, in units of patience */

    float swaps_at;     /* how stalled it may get before it tries a swap */
    int setbacks;       /* how often it was stuck after it had once arrived */
    robot *leader;      /* of the swap that it takes part in */
    double blocked_at;  /* a leader's length of route left when the swap began */
    uint64_t needed_at; /* the last step in which a robot was still leaving the leader's way */
} jam_part;

typedef struct jam {
    jam_part *parts;
    robot **listed, **chosen;
    size_t listed_count, chosen_count;
} jam;

static inline jam_part *part_of(const relief_fleet *f, const robot *r) { return &f->jam->parts[r - f->robots]; }

/* Begins a swap between `leader` and those of `pushed` that are in its lane, if there is a place for one. */
relief_status relief_fleet_swap_begin(relief_fleet *f, robot *leader, robot *const *pushed, size_t count,
                                      relief_error *error);

/* Moves a robot of a swap on to its next role, when that is due. */
void relief_fleet_swap_advance(relief_fleet *f, robot *r);

#endif
