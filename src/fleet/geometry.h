/* Vectors and segments in the plane. They use doubles, so that UTM coordinates lose no precision. */
#ifndef RELIEF_FLEET_GEOMETRY_H
#define RELIEF_FLEET_GEOMETRY_H

#include "base/portable.h"

#define TINY 1e-300 /* added to a length, so that dividing by it needs no test for zero */

typedef struct vec2 {
    double x, y;
} vec2;

typedef struct segment {
    vec2 from, to;
} segment;

/* All points within `radius` of a segment. A disc is a capsule whose segment is a single point. */
typedef struct capsule {
    segment axis;
    double radius;
} capsule;

static inline vec2 vec2_from(const double xy[2]) { return (vec2){xy[0], xy[1]}; }
static inline vec2 plus(vec2 a, vec2 b) { return (vec2){a.x + b.x, a.y + b.y}; }
static inline vec2 minus(vec2 a, vec2 b) { return (vec2){a.x - b.x, a.y - b.y}; }
static inline vec2 scaled(vec2 a, double factor) { return (vec2){a.x * factor, a.y * factor}; }
static inline vec2 plus_scaled(vec2 a, vec2 b, double factor) { return plus(a, scaled(b, factor)); }
static inline vec2 left_normal(vec2 a) { return (vec2){-a.y, a.x}; }
static inline double dot(vec2 a, vec2 b) { return a.x * b.x + a.y * b.y; }
static inline double cross(vec2 a, vec2 b) { return a.x * b.y - a.y * b.x; }
static inline double norm2(vec2 a) { return dot(a, a); }
static inline double norm(vec2 a) { return sqrt(norm2(a)); }
static inline double distance_between(vec2 a, vec2 b) { return norm(minus(a, b)); }

/* It chooses by an index, since a branch here is seldom predicted. */
static inline vec2 shorter(vec2 a, vec2 b) {
    const vec2 both[] = {b, a};
    return both[norm2(a) <= norm2(b)];
}

/* The zero vector stays zero. */
static inline vec2 normalised(vec2 a) { return scaled(a, 1 / (norm(a) + TINY)); }

static inline vec2 clamp_norm(vec2 a, double limit) {
    return norm2(a) > limit * limit ? scaled(a, limit / norm(a)) : a;
}

/* The shortest vector from a point to a segment. */
static inline vec2 point_to_segment(vec2 point, segment line) {
    vec2 start = minus(line.from, point);
    vec2 direction = minus(line.to, line.from);
    return plus_scaled(start, direction, clamp_double(-dot(start, direction) / (norm2(direction) + TINY), 0, 1));
}

/* True if the ends of `a` lie on opposite sides of the line through `b`. */
static inline bool straddles(segment a, segment b) {
    vec2 direction = minus(b.to, b.from);
    return cross(direction, minus(a.from, b.from)) * cross(direction, minus(a.to, b.from)) < 0;
}

/* The shortest vector from one segment to another. It is zero if they cross. */
PORTABLE vec2 segment_to_segment(segment a, segment b) {
    vec2 b_to_a = shorter(point_to_segment(b.from, a), point_to_segment(b.to, a));
    vec2 shortest = shorter(shorter(point_to_segment(a.from, b), point_to_segment(a.to, b)), scaled(b_to_a, -1));
    int crossings = straddles(a, b) + straddles(b, a);
    if (crossings < 2) return shortest;
    /* Rounding can make collinear segments seem to straddle each other, however far apart they are. So they must also
     * overlap in the direction of the shortest vector. */
    bool overlap = dot(shortest, minus(b.from, a.from)) <= 0 || dot(shortest, minus(b.from, a.to)) <= 0 ||
                   dot(shortest, minus(b.to, a.from)) <= 0 || dot(shortest, minus(b.to, a.to)) <= 0;
    return overlap ? (vec2){0, 0} : shortest;
}

#endif
