/* The motion primitives that a search expands a node with. Hybrid A* and the state lattice differ only in these. */
#ifndef RELIEF_PLAN_PRIMITIVES_H
#define RELIEF_PLAN_PRIMITIVES_H

#include "plan/costmap.h"

enum { NO_PRIMITIVE = -1, MAX_GROUPS = RELIEF_MAX_HEADINGS + 2 };

typedef struct motion_primitive {
    curve curve;
    pose2d displacement; /* Its end, in the frame of its start. */
    int next_group;      /* The primitives that may follow it. */
    int shorter;         /* The primitive to try if this one collides, or NO_PRIMITIVE. */
    int level;           /* The coarsest level of the search that uses it. See closed_set.h. */
} motion_primitive;

/* Hybrid A* has one group. A lattice has one for each heading, and one for leaving each end of the path. */
typedef struct primitive_set {
    buffer primitives;
    struct {
        int first, end;
    } groups[MAX_GROUPS];
    int root_groups[2];   /* For the search from the start, and for the one from the goal. */
    int lattice_headings; /* 0 for Hybrid A*. */
    double bin_size;      /* Metres along the side of a bin on the finest level. */
    int heading_bins;     /* In a whole turn, on the finest level. On a lattice the group gives the heading. */
} primitive_set;

/* `lattice` is NULL for Hybrid A*. */
bool relief_primitives_build(primitive_set *set, const costmap *map, const relief_lattice *lattice,
                             plan_budget *budget);

static inline const motion_primitive *primitive_at(const primitive_set *set, int index) {
    return (const motion_primitive *)set->primitives.data + index;
}

#endif
