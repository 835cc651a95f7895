/* The shape of a state lattice's motion primitives. The rest of lattice.c is public. */
#ifndef RELIEF_PLAN_LATTICE_H
#define RELIEF_PLAN_LATTICE_H

#include <relief/plan.h>

#include "plan/geometry.h"

#define RADIUS_TOLERANCE 1e-6 /* The share by which a primitive may turn too tightly, since files round numbers. */

/* The arc and the straight that make a primitive, with the widest arc that fits. It is empty if there are none. */
curve relief_primitive_curve(const relief_lattice *lattice, const relief_primitive *primitive);

#endif
