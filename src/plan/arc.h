/* Poses in the plane, and the arcs that a car drives between them. */
#ifndef RELIEF_PLAN_ARC_H
#define RELIEF_PLAN_ARC_H

#include "base/portable.h"

/* A pose with the cosine and sine of its yaw, which is not wrapped. It also serves as a move in the robot's frame. */
typedef struct stance {
    double x, y, yaw, c, s;
} stance;

/* A straight has no curvature, and a negative length is driven backwards. */
typedef struct arc {
    double curvature, length;
} arc;

enum { MOST_ARCS = 5 };

typedef struct curve {
    arc arcs[MOST_ARCS];
    int count;
} curve;

#define NEGLIGIBLE 1e-9 /* metres or radians */

static inline stance stance_at(double x, double y, double yaw) { return (stance){x, y, yaw, cos(yaw), sin(yaw)}; }
static inline stance turned_about(stance at) { return (stance){at.x, at.y, at.yaw + PI, -at.c, -at.s}; }
static inline int direction_of(arc a) { return a.length < 0 ? -1 : 1; }

static inline double distance_between(stance a, stance b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/* From 0 to 2 pi. What rounding left just short of a whole turn is no turn. */
static inline double wrapped_up(double angle) {
    angle = wrapped_angle(angle);
    return angle < -NEGLIGIBLE ? angle + 2 * PI : max_double(angle, 0);
}

static inline stance moved_by(stance at, stance move) {
    return (stance){at.x + at.c * move.x - at.s * move.y, at.y + at.s * move.x + at.c * move.y, at.yaw + move.yaw,
                    at.c * move.c - at.s * move.s, at.s * move.c + at.c * move.s};
}

/* The move that leads from one stance to another. */
static inline stance move_between(stance from, stance to) {
    double dx = to.x - from.x, dy = to.y - from.y;
    return (stance){from.c * dx + from.s * dy, from.c * dy - from.s * dx, to.yaw - from.yaw,
                    from.c * to.c + from.s * to.s, from.c * to.s - from.s * to.c};
}

static inline stance move_along(arc a) {
    double half = 0.5 * a.curvature * a.length, q = half * half, sinc, c;
    if (q < 0.03) { /* where these series are exact to rounding */
        sinc = 1 - q * (1.0 / 6 - q * (1.0 / 120 - q * (1.0 / 5040 - q * (1.0 / 362880))));
        c = 1 - q * (0.5 - q * (1.0 / 24 - q * (1.0 / 720 - q * (1.0 / 40320 - q * (1.0 / 3628800)))));
    } else
        sinc = sin(half) / half, c = cos(half);
    double chord = a.length * sinc, s = half * sinc;
    return (stance){chord * c, chord * s, 2 * half, c * c - s * s, 2 * s * c};
}

static inline stance driven(stance from, arc a) { return moved_by(from, move_along(a)); }

static inline stance end_of(stance from, const curve *c) {
    for (int i = 0; i < c->count; i++)
        from = driven(from, c->arcs[i]);
    return from;
}

static inline void add_arc(curve *c, double curvature, double length) {
    if (fabs(length) > NEGLIGIBLE) c->arcs[c->count++] = (arc){curvature, length};
}

/* Into how many equal parts, none over `longest`, an arc is cut. Such a part is not cut again. */
static inline int parts_of(arc a, double longest) { return (int)(fabs(a.length) / longest * (1 - NEGLIGIBLE)) + 1; }
static inline arc part_of(arc a, int parts) { return (arc){a.curvature, a.length / parts}; }

#endif
