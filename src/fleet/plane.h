/* Points and segments in the plane. Everything is double, so UTM coordinates lose nothing. */
#ifndef RELIEF_FLEET_PLANE_H
#define RELIEF_FLEET_PLANE_H

#include "base/portable.h"

#define TINY 1e-300 /* added to a length, so that dividing by it needs no test */

typedef struct vec {
    double x, y;
} vec;

typedef struct segment {
    vec from, to;
} segment;

static inline vec vec_of(const double xy[2]) { return (vec){xy[0], xy[1]}; }
static inline vec plus(vec a, vec b) { return (vec){a.x + b.x, a.y + b.y}; }
static inline vec minus(vec a, vec b) { return (vec){a.x - b.x, a.y - b.y}; }
static inline vec times(vec a, double by) { return (vec){a.x * by, a.y * by}; }
static inline vec along(vec start, vec way, double by) { return plus(start, times(way, by)); }
static inline vec turned_left(vec a) { return (vec){-a.y, a.x}; }
static inline double dot(vec a, vec b) { return a.x * b.x + a.y * b.y; }
static inline double cross(vec a, vec b) { return a.x * b.y - a.y * b.x; }
static inline double norm2(vec a) { return dot(a, a); }
static inline double norm(vec a) { return sqrt(norm2(a)); }
static inline double between(vec a, vec b) { return norm(minus(a, b)); }
static inline vec shorter(vec a, vec b) { return norm2(a) <= norm2(b) ? a : b; }

/* Zero stays zero. */
static inline vec unit(vec a) { return times(a, 1 / (norm(a) + TINY)); }
static inline vec at_most(vec a, double length) { return norm2(a) > length * length ? times(a, length / norm(a)) : a; }

/* The shortest vector from a point to a segment. */
static inline vec towards_segment(vec point, segment s) {
    vec start = minus(s.from, point), way = minus(s.to, s.from);
    return along(start, way, clamp_double(-dot(start, way) / (norm2(way) + TINY), 0, 1));
}

static inline bool straddles(segment a, segment b) {
    vec way = minus(b.to, b.from);
    return cross(way, minus(a.from, b.from)) * cross(way, minus(a.to, b.from)) < 0;
}

/* The shortest vector from one segment to another: zero if they cross. */
static inline vec across_segments(segment a, segment b) {
    vec back = shorter(towards_segment(b.from, a), towards_segment(b.to, a));
    vec shortest = shorter(shorter(towards_segment(a.from, b), towards_segment(a.to, b)), times(back, -1));
    /* Rounding can make segments on one line seem to straddle each other, however far apart they are. */
    bool overlap = dot(shortest, minus(b.from, a.from)) <= 0 || dot(shortest, minus(b.from, a.to)) <= 0 ||
                   dot(shortest, minus(b.to, a.from)) <= 0 || dot(shortest, minus(b.to, a.to)) <= 0;
    return overlap && straddles(a, b) && straddles(b, a) ? (vec){0, 0} : shortest;
}

#endif
