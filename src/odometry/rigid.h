/* Rigid motions. Unlike those of base/rotation.h, the exponential and logarithm here use no libm, so they give the same
 * bits on every machine. A twist is a translation and then a rotation vector about the body, along the world's axes. */
#ifndef RELIEF_ODOMETRY_RIGID_H
#define RELIEF_ODOMETRY_RIGID_H

#include <relief/base.h>

#include "base/rotation.h"

enum { TWIST = 6 };

typedef struct rigid {
    rotation turn;
    vector place;
} rigid;

static inline rigid rigid_identity(void) { return (rigid){.turn.w = 1}; }
static inline rigid rigid_of_mount(const double mount[7]) {
    return (rigid){rotation_from(mount + 3), vector_from(mount)};
}

static inline rigid rigid_of_pose(const relief_pose *pose) {
    return (rigid){rotation_from(pose->orientation), vector_from(pose->position)};
}

static inline relief_pose pose_of_rigid(rigid at, double time) {
    relief_pose pose = {.time = time};
    store_vector(at.place, pose.position);
    store_rotation(at.turn, pose.orientation);
    return pose;
}

static inline vector rigid_apply(rigid by, vector point) { return plus(rotated(by.turn, point), by.place); }

/* Normalises the result, so that rounding errors do not build up. */
static inline rotation chained(rotation outer, rotation inner) {
    rotation both = composed(outer, inner);
    return normalised(both.axis, both.w);
}

/* `inner` is applied first. */
static inline rigid rigid_compose(rigid outer, rigid inner) {
    return (rigid){chained(outer.turn, inner.turn), rigid_apply(outer, inner.place)};
}

static inline rigid rigid_inverse(rigid of) {
    rotation back = inverse_of(of.turn);
    return (rigid){back, scaled(rotated(back, of.place), -1)};
}

/* `to` in the frame of `from`. */
static inline rigid rigid_between(rigid from, rigid to) {
    rotation back = inverse_of(from.turn);
    return (rigid){chained(back, to.turn), rotated(back, minus(to.place, from.place))};
}

/* Sums the series of the tangent for a quarter of the angle, and doubles that rotation twice. It is accurate to 1e-9
 * up to a radian, and to 1e-4 up to half a turn. */
static inline rotation turn_exp(vector turn) {
    double s = dot(turn, turn) / 64;
    double ratio = 1 + s * (1.0 / 3 + s * (2.0 / 15 + s * (17.0 / 315 + s * (62.0 / 2835))));
    rotation quarter = normalised(scaled(turn, ratio / 8), 1);
    rotation half = composed(quarter, quarter);
    return composed(half, half);
}

/* The inverse of turn_exp. It halves the angle three times, and sums the series of the arc tangent. */
static inline vector turn_log(rotation r) {
    vector tangent = scaled(r.axis, copysign(1, r.w) / (1 + fabs(r.w)));
    for (int i = 0; i < 2; i++)
        tangent = scaled(tangent, 1 / (1 + sqrt(1 + dot(tangent, tangent))));
    double s = dot(tangent, tangent);
    return scaled(tangent, 16 * (1 - s * (1.0 / 3 - s * (1.0 / 5 - s * (1.0 / 7 - s / 9)))));
}

/* The rotation vector, along the world's axes, that takes `from` to `to`. */
static inline vector turn_between(rotation from, rotation to) { return turn_log(composed(to, inverse_of(from))); }

/* The least rotation that takes one unit vector to another. Opposite vectors get half a turn. */
static inline rotation turn_onto(vector from, vector to) {
    double w = 1 + dot(from, to);
    if (w > 1e-9) return normalised(cross(from, to), w);
    return normalised(cross(from, unit_axis(fabs(from.y) > 0.9 ? 0 : 1)), 0);
}

static inline vector unit_of(vector v) { return scaled(v, 1 / length_of(v)); }

static inline rigid rigid_moved(rigid at, vector shift, vector turn) {
    return (rigid){chained(turn_exp(turn), at.turn), plus(at.place, shift)};
}

static inline rigid rigid_interpolate(rigid from, rigid to, double share) {
    return rigid_moved(from, scaled(minus(to.place, from.place), share),
                       scaled(turn_between(from.turn, to.turn), share));
}

static inline void twist_between(rigid from, rigid to, double twist[TWIST]) {
    store_vector(minus(to.place, from.place), twist);
    store_vector(turn_between(from.turn, to.turn), twist + 3);
}

#endif
