/* Poses in the plane, and the arcs that a robot drives between them. */
#ifndef RELIEF_PLAN_GEOMETRY_H
#define RELIEF_PLAN_GEOMETRY_H

#include "base/portable.h"

#define EPSILON 1e-9 /* Metres or radians. Anything smaller is a rounding error. */

/* Square radians. Below this, the series in arc_displacement are as exact as sin and cos, and much faster. */
#define SERIES_LIMIT 0.03

/* The yaw is not wrapped. A pose also serves as a displacement in the robot's frame. */
typedef struct pose2d {
    double x, y, yaw;
    double cos_yaw, sin_yaw;
} pose2d;

/* A straight line has no curvature. A negative length is driven backwards. */
typedef struct arc {
    double curvature, length;
    bool is_spin; /* The robot turns as it would along the arc, but on the spot. The length is then positive. */
} arc;

enum { SPINNING = 2 }; /* A direction of motion, beside 1 for forwards, -1 for backwards and 0 for at rest. */

enum { MAX_ARCS = 5 }; /* The longest Reeds-Shepp curve has five. */

typedef struct curve {
    arc arcs[MAX_ARCS];
    int count;
} curve;

static inline pose2d pose_at(double x, double y, double yaw) { return (pose2d){x, y, yaw, cos(yaw), sin(yaw)}; }

/* The same position, facing the opposite way. */
static inline pose2d pose_flipped(pose2d pose) {
    return (pose2d){pose.x, pose.y, pose.yaw + PI, -pose.cos_yaw, -pose.sin_yaw};
}

static inline pose2d pose_ahead(pose2d pose, double metres) {
    return (pose2d){pose.x + metres * pose.cos_yaw, pose.y + metres * pose.sin_yaw, pose.yaw, pose.cos_yaw,
                    pose.sin_yaw};
}

static inline double pose_distance(pose2d a, pose2d b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/* Moves `pose` by a displacement that is given in its own frame. */
static inline pose2d pose_compose(pose2d pose, pose2d by) {
    double c = pose.cos_yaw;
    double s = pose.sin_yaw;
    return (pose2d){pose.x + c * by.x - s * by.y, pose.y + s * by.x + c * by.y, pose.yaw + by.yaw,
                    c * by.cos_yaw - s * by.sin_yaw, s * by.cos_yaw + c * by.sin_yaw};
}

/* Returns `to` in the frame of `from`. */
static inline pose2d pose_relative(pose2d from, pose2d to) {
    double c = from.cos_yaw;
    double s = from.sin_yaw;
    double dx = to.x - from.x;
    double dy = to.y - from.y;
    return (pose2d){c * dx + s * dy, c * dy - s * dx, to.yaw - from.yaw, c * to.cos_yaw + s * to.sin_yaw,
                    c * to.sin_yaw - s * to.cos_yaw};
}

/* Wraps an angle to between 0 and 2 pi. An angle that rounding left just below 0 becomes 0, and not a whole turn. */
static inline double positive_angle(double angle) {
    angle = wrapped_angle(angle);
    return angle < -EPSILON ? angle + 2 * PI : max_double(angle, 0);
}

static inline int arc_direction(arc a) {
    if (a.is_spin) return SPINNING;
    return a.length < 0 ? -1 : 1;
}

/* Metres that the robot moves. */
static inline double arc_travel(arc a) { return a.is_spin ? 0 : fabs(a.length); }

/* The end of an arc, in the frame of its start. The chord points halfway through the turn. */
static inline pose2d arc_displacement(arc a) {
    double half_turn = 0.5 * a.curvature * a.length;
    double q = half_turn * half_turn;
    double sinc;
    double c;
    if (q < SERIES_LIMIT) {
        sinc = 1 - q * (1.0 / 6 - q * (1.0 / 120 - q * (1.0 / 5040 - q * (1.0 / 362880))));
        c = 1 - q * (0.5 - q * (1.0 / 24 - q * (1.0 / 720 - q * (1.0 / 40320 - q * (1.0 / 3628800)))));
    } else {
        sinc = sin(half_turn) / half_turn;
        c = cos(half_turn);
    }
    double chord = a.is_spin ? 0 : a.length * sinc;
    double s = half_turn * sinc;
    return (pose2d){chord * c, chord * s, 2 * half_turn, c * c - s * s, 2 * s * c};
}

static inline pose2d arc_end(pose2d from, arc a) { return pose_compose(from, arc_displacement(a)); }

/* The number of equal parts that makes none longer than `max_length`. Such a part is never split again. */
static inline int arc_part_count(arc a, double max_length) {
    return (int)(fabs(a.length) / max_length * (1 - EPSILON)) + 1;
}

static inline arc arc_part(arc a, int parts) { return (arc){a.curvature, a.length / parts, a.is_spin}; }

static inline pose2d curve_end(pose2d from, const curve *c) {
    for (int i = 0; i < c->count; i++)
        from = arc_end(from, c->arcs[i]);
    return from;
}

/* An arc of no length is left out. */
static inline void curve_append(curve *c, double curvature, double length) {
    if (fabs(length) > EPSILON) c->arcs[c->count++] = (arc){curvature, length, false};
}

/* A spin through an angle, as long as a turn of that radius. */
static inline arc spin_by(double angle, double radius) {
    return (arc){copysign(1 / radius, angle), fabs(angle) * radius, true};
}

#endif
