#ifndef RELIEF_PLAN_LATTICE_H
#define RELIEF_PLAN_LATTICE_H

#include <relief/plan.h>

#include "plan/arc.h"

/* The arc and the straight that make a primitive, with the widest arc that fits. Empty if there are none. */
curve relief_primitive_curve(const relief_lattice *lattice, const relief_primitive *p);

#endif
