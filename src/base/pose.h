/* How two poses differ. */
#ifndef RELIEF_BASE_POSE_H
#define RELIEF_BASE_POSE_H

#include <relief/base.h>

#include "base/rotation.h"

static inline double metres_between(const relief_pose *from, const relief_pose *to) {
    return length_of(minus(vector_from(to->position), vector_from(from->position)));
}

static inline rotation turn_between(const relief_pose *from, const relief_pose *to) {
    return composed(inverse_of(rotation_from(from->orientation)), rotation_from(to->orientation));
}

/* In radians. Near enough for a small turn, and the same on every machine. */
static inline double angle_between(const relief_pose *from, const relief_pose *to) {
    return 2 * length_of(turn_between(from, to).axis);
}

#endif
