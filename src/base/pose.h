/* The distance, translation and rotation between two poses. */
#ifndef RELIEF_BASE_POSE_H
#define RELIEF_BASE_POSE_H

#include <relief/base.h>

#include "base/rotation.h"

/* Metres. At UTM coordinates a double has rounding errors of a nanometre. Rounding a translation to this much larger
 * step removes them, so a route gives the same map there as at the origin. */
#define TRANSLATION_QUANTUM 0x1p-14

static inline double metres_between(const relief_pose *from, const relief_pose *to) {
    return length_of(minus(vector_from(to->position), vector_from(from->position)));
}

/* Rounds to the nearest multiple of `quantum`. */
static inline double quantise(double value, double quantum) { return nearbyint(value / quantum) * quantum; }

/* In the world frame. */
static inline vector translation_between(const relief_pose *from, const relief_pose *to) {
    vector step = minus(vector_from(to->position), vector_from(from->position));
    return vector_of(quantise(step.x, TRANSLATION_QUANTUM), quantise(step.y, TRANSLATION_QUANTUM), step.z);
}

/* In the frame of `from`. */
static inline rotation rotation_between(const relief_pose *from, const relief_pose *to) {
    return composed(inverse_of(rotation_from(from->orientation)), rotation_from(to->orientation));
}

/* In radians, by the small-angle approximation. It avoids libm, so it gives the same bits on every machine. */
static inline double angle_between(const relief_pose *from, const relief_pose *to) {
    return 2 * length_of(rotation_between(from, to).axis);
}

#endif
