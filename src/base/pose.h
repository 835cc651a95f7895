/* How two poses differ. */
#ifndef RELIEF_BASE_POSE_H
#define RELIEF_BASE_POSE_H

#include <relief/base.h>

#include "base/rotation.h"

static inline double metres_between(const relief_pose *from, const relief_pose *to) {
    return length_of(minus(vector_from(to->position), vector_from(from->position)));
}

/* A double at UTM coordinates is off by a nanometre. Rounding far above that gives the same map as at the origin. */
static inline double quantise(double value, double grain) { return nearbyint(value / grain) * grain; }

static inline vector translation_between(const relief_pose *from, const relief_pose *to) {
    const double grain = 0x1p-14; /* metres */
    vector step = minus(vector_from(to->position), vector_from(from->position));
    return vector_of(quantise(step.x, grain), quantise(step.y, grain), step.z);
}

static inline rotation rotation_between(const relief_pose *from, const relief_pose *to) {
    return composed(inverse_of(rotation_from(from->orientation)), rotation_from(to->orientation));
}

/* In radians. Near enough for a small turn, and the same on every machine. */
static inline double angle_between(const relief_pose *from, const relief_pose *to) {
    return 2 * length_of(rotation_between(from, to).axis);
}

#endif
