#ifndef RELIEF_PLAN_LATTICE_H
#define RELIEF_PLAN_LATTICE_H

#include <relief/plan.h>

#include "plan/arc.h"

/* The arc and the straight that make a move forwards, with the widest arc that fits. False if there are none. */
RELIEF_API bool relief_join_by_arc(stance move, curve *c);

static inline bool primitive_curve(const relief_lattice *lattice, const relief_primitive *p, curve *c) {
    stance from = stance_at(0, 0, lattice->headings[p->from]);
    stance to = stance_at(p->cells[0] * lattice->spacing, p->cells[1] * lattice->spacing, lattice->headings[p->to]);
    return relief_join_by_arc(move_between(from, to), c);
}

/* Infinite for a straight. */
static inline double radius_of(const curve *c) {
    double curvature = 0;
    for (int i = 0; i < c->count; i++) curvature = max_double(curvature, fabs(c->arcs[i].curvature));
    return curvature > 0 ? 1 / curvature : INFINITY;
}

static inline double curve_length(const curve *c) {
    double length = 0;
    for (int i = 0; i < c->count; i++) length += fabs(c->arcs[i].length);
    return length;
}

#endif
