/* Plain geometry, by which the tests judge the regions' polygons. */
#ifndef RELIEF_TESTS_FOOTHOLDS_POLYGON_CHECKS_H
#define RELIEF_TESTS_FOOTHOLDS_POLYGON_CHECKS_H

#include <relief/footholds.h>

#include "support.h"

static inline relief_vertex after(const relief_ring *ring, size_t i) { return ring->vertices[(i + 1) % ring->count]; }

static inline double turn(relief_vertex a, relief_vertex b, relief_vertex c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/* Negative for a ring that runs clockwise. */
static inline double ring_area(const relief_ring *ring) {
    double twice = 0;
    for (size_t i = 0; i < ring->count; i++)
        twice += turn(ring->vertices[0], ring->vertices[i], after(ring, i));
    return twice / 2;
}

static inline double polygon_area(const relief_polygon *polygon) {
    double sum = 0;
    for (size_t i = 0; i < polygon->ring_count; i++)
        sum += ring_area(&polygon->rings[i]);
    return sum;
}

static inline double insets_area(const relief_foothold *region) {
    double sum = 0;
    for (size_t i = 0; i < region->inset_count; i++)
        sum += polygon_area(&region->insets[i]);
    return sum;
}

static inline bool is_in_ring(const relief_ring *ring, double x, double y) {
    bool inside = false;
    for (size_t i = 0; i < ring->count; i++) {
        relief_vertex a = ring->vertices[i];
        relief_vertex b = after(ring, i);
        if ((a.y > y) != (b.y > y) && x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x)) inside = !inside;
    }
    return inside;
}

static inline bool is_in_polygon(const relief_polygon *polygon, double x, double y) {
    for (size_t i = 0; i < polygon->ring_count; i++)
        if (is_in_ring(&polygon->rings[i], x, y) != (i == 0)) return false;
    return true;
}

static inline bool is_in_insets(const relief_foothold *region, double x, double y) {
    for (size_t i = 0; i < region->inset_count; i++)
        if (is_in_polygon(&region->insets[i], x, y)) return true;
    return false;
}

static inline double height_on(const relief_foothold *region, double x, double y) {
    const double *normal = region->normal;
    return region->centre[2] - (normal[0] * (x - region->centre[0]) + normal[1] * (y - region->centre[1])) / normal[2];
}

/* Touching counts. */
static inline bool edges_meet(relief_vertex a, relief_vertex b, relief_vertex c, relief_vertex d) {
    if (fmax(a.x, b.x) < fmin(c.x, d.x) || fmax(c.x, d.x) < fmin(a.x, b.x)) return false;
    if (fmax(a.y, b.y) < fmin(c.y, d.y) || fmax(c.y, d.y) < fmin(a.y, b.y)) return false;
    return turn(a, b, c) * turn(a, b, d) <= 0 && turn(c, d, a) * turn(c, d, b) <= 0;
}

static inline void check_rings_apart(const relief_ring *first, const relief_ring *second) {
    for (size_t i = 0; i < first->count; i++)
        for (size_t j = first == second ? i + 2 : 0; j < second->count; j++) {
            if (first == second && i == 0 && j + 1 == first->count) continue;
            if (edges_meet(first->vertices[i], after(first, i), second->vertices[j], after(second, j))) fail();
        }
}

static inline void check_valid(const relief_polygon *polygon) {
    for (size_t i = 0; i < polygon->ring_count; i++) {
        const relief_ring *ring = &polygon->rings[i];
        assert_true(ring->count >= 3);
        assert_true(i == 0 ? ring_area(ring) > 0 : ring_area(ring) < 0);
        if (i > 0) assert_true(is_in_ring(polygon->rings, ring->vertices->x, ring->vertices->y));
        for (size_t j = i; j < polygon->ring_count; j++)
            check_rings_apart(ring, &polygon->rings[j]);
    }
}

#endif
