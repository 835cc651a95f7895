/* Making and checking a lattice's primitives. */
#include "plan/lattice.h"

#include <stdlib.h>

#include "base/error.h"

#define STRAIGHT_ENOUGH 1e-6 /* radians */
#define MOST_SPACINGS 1e6    /* in a turning radius */
enum { TURNS_A_SIDE = 2 };

/* The two headings' lines cross at a corner. The arc rounds it, as far along both as the nearer end allows. */
curve relief_primitive_curve(const relief_lattice *lattice, const relief_primitive *p) {
    stance end = stance_at(p->cells[0] * lattice->spacing, p->cells[1] * lattice->spacing, lattice->headings[p->to]);
    stance move = move_between(stance_at(0, 0, lattice->headings[p->from]), end);
    double turn = wrapped_angle(move.yaw);
    curve c = {0};
    if (p->from == p->to && fabs(move.y) < STRAIGHT_ENOUGH * move.x) add_arc(&c, 0, move.x);
    if (fabs(move.s) < STRAIGHT_ENOUGH) return c;
    double after = move.y / move.s, before = move.x - after * move.c, rounded = min_double(before, after);
    if (!(rounded > NEGLIGIBLE)) return c;
    double radius = rounded / tan(fabs(turn) / 2);
    add_arc(&c, 0, before - rounded);
    add_arc(&c, copysign(1 / radius, turn), radius * fabs(turn));
    add_arc(&c, 0, after - rounded);
    return c;
}

relief_primitive_shape relief_primitive_measure(const relief_lattice *lattice, const relief_primitive *primitive) {
    curve c = relief_primitive_curve(lattice, primitive);
    relief_primitive_shape shape = {0};
    for (const arc *a = c.arcs; a < c.arcs + c.count; a++) {
        shape.length += a->length;
        if (a->curvature != 0) shape.turn = a->curvature * a->length, shape.radius = 1 / fabs(a->curvature);
    }
    return shape;
}

relief_placement relief_primitive_at(const relief_lattice *lattice, const relief_primitive *primitive,
                                     double distance) {
    curve c = relief_primitive_curve(lattice, primitive);
    stance at = stance_at(0, 0, lattice->headings[primitive->from]);
    for (int i = 0; i < c.count && distance > 0; distance -= c.arcs[i++].length)
        at = driven(at, (arc){c.arcs[i].curvature, min_double(distance, c.arcs[i].length)});
    return (relief_placement){at.x, at.y, wrapped_up(at.yaw)};
}

/* Headings point at the lattice points on a square about the origin, so that a straight can follow each. */
static void point_of_heading(int heading, int count, int point[2]) {
    int half = count / 8, along = (heading + half) % (2 * half) - half;
    point[0] = half, point[1] = along;
    for (int quarter = (heading + half) / (2 * half); quarter > 0; quarter--) {
        int x = point[0];
        point[0] = -point[1], point[1] = x;
    }
}

/* About a quarter of the turning radius long, like a step of hybrid A*. */
static relief_primitive straight_along(const relief_lattice *lattice, int heading) {
    int point[2];
    point_of_heading(heading, lattice->heading_count, point);
    int longer = max_int(abs(point[0]), abs(point[1]));
    if (point[0] % longer == 0 && point[1] % longer == 0) point[0] /= longer, point[1] /= longer;
    int times = max_int((int)lround(lattice->turning_radius / 4 / (lattice->spacing * hypot(point[0], point[1]))), 1);
    return (relief_primitive){heading, heading, {times * point[0], times * point[1]}};
}

/* A turn can end anywhere in a wedge, which starts at the end of the tightest arc and opens along the two headings.
 * Both headings are lattice vectors, so the wedge holds a lattice point within their sum of its tip. */
static relief_primitive shortest_turn(const relief_lattice *lattice, int from, int to) {
    double turn = wrapped_angle(lattice->headings[to] - lattice->headings[from]), radius = lattice->turning_radius;
    stance tip =
        driven(stance_at(0, 0, lattice->headings[from]), (arc){copysign(1 / radius, turn), radius * fabs(turn)});
    int reach = lattice->heading_count / 4 + 1;
    int x = (int)lround(tip.x / lattice->spacing), y = (int)lround(tip.y / lattice->spacing);
    relief_primitive best = {from, to, {0, 0}};
    double shortest = INFINITY;
    for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++) {
            relief_primitive p = {from, to, {x + dx, y + dy}};
            relief_primitive_shape shape = relief_primitive_measure(lattice, &p);
            if (shape.radius >= radius * (1 - NEGLIGIBLE) && shape.length < shortest) best = p, shortest = shape.length;
        }
    return best;
}

relief_status relief_lattice_generate(double turning_radius, double spacing, int headings, relief_lattice *lattice,
                                      relief_error *error) {
    if (headings != 16 && headings != 24) return REFUSE(error, "a lattice has 16 or 24 headings, not %d", headings);
    if (!(turning_radius >= 1e-3 && turning_radius <= 1e6))
        return REFUSE(error, "the turning radius is %g, but must be from 0.001 to 1e+06 m", turning_radius);
    if (spacing == 0) spacing = turning_radius / 32;
    if (!(spacing * MOST_SPACINGS >= turning_radius && spacing <= 1e6))
        return REFUSE(error, "the lattice's spacing is %g, but must be from %g to 1e+06 m", spacing,
                      turning_radius / MOST_SPACINGS);
    *lattice = (relief_lattice){.turning_radius = turning_radius, .spacing = spacing, .heading_count = headings};
    for (int heading = 0, point[2]; heading < headings; heading++) {
        point_of_heading(heading, headings, point);
        lattice->headings[heading] = wrapped_up(atan2(point[1], point[0]));
    }
    for (int from = 0; from < headings; from++)
        for (int by = -TURNS_A_SIDE; by <= TURNS_A_SIDE; by++)
            lattice->primitives[lattice->primitive_count++] =
                by ? shortest_turn(lattice, from, (from + by + headings) % headings) : straight_along(lattice, from);
    return relief_lattice_check(lattice, error);
}

static relief_status check_primitive(const relief_lattice *lattice, const relief_primitive *p, relief_error *error) {
    if (min_int(p->from, p->to) < 0 || max_int(p->from, p->to) >= lattice->heading_count)
        return REFUSE(error, "a primitive goes from heading %d to %d, but there are %d headings", p->from, p->to,
                      lattice->heading_count);
    relief_primitive_shape shape = relief_primitive_measure(lattice, p);
    if (shape.length == 0)
        return REFUSE(error, "the primitive from heading %d to %d is not an arc and a straight", p->from, p->to);
    if (shape.radius > 0 && shape.radius < lattice->turning_radius * (1 - 1e-6))
        return REFUSE(error, "the primitive from heading %d to %d turns on %g m, which is tighter than %g m", p->from,
                      p->to, shape.radius, lattice->turning_radius);
    if (shape.length > 100 * (lattice->turning_radius + lattice->spacing))
        return REFUSE(error, "the primitive from heading %d to %d is %g m long, which is out of all proportion",
                      p->from, p->to, shape.length);
    return RELIEF_OK;
}

static relief_status check_reach(const relief_lattice *lattice, relief_error *error) {
    uint64_t reach[RELIEF_MAX_HEADINGS] = {0};
    int count = lattice->heading_count;
    for (int i = 0; i < lattice->primitive_count; i++)
        reach[lattice->primitives[i].from] |= (uint64_t)1 << lattice->primitives[i].to;
    for (int via = 0; via < count; via++)
        for (int from = 0; from < count; from++)
            reach[from] |= reach[from] >> via & 1 ? reach[via] : 0;
    for (int from = 0; from < count; from++)
        for (int to = 0; to < count; to++)
            if (!(reach[from] >> to & 1))
                return REFUSE(error, "no chain of primitives turns from heading %d (%.1f degrees) to %d (%.1f degrees)",
                              from, lattice->headings[from] / DEGREE, to, lattice->headings[to] / DEGREE);
    return RELIEF_OK;
}

relief_status relief_lattice_check(const relief_lattice *lattice, relief_error *error) {
    if (lattice->heading_count < 4 || lattice->heading_count > RELIEF_MAX_HEADINGS || lattice->primitive_count < 0 ||
        lattice->primitive_count > RELIEF_MAX_PRIMITIVES)
        return REFUSE(error, "a lattice must have 4 to %d headings and at most %d primitives, not %d and %d",
                      RELIEF_MAX_HEADINGS, RELIEF_MAX_PRIMITIVES, lattice->heading_count, lattice->primitive_count);
    if (!(lattice->turning_radius >= 1e-3 && lattice->turning_radius <= 1e6 && lattice->spacing > 0 &&
          lattice->spacing <= 1e6))
        return REFUSE(error, "a lattice cannot have a turning radius of %g m and a spacing of %g m",
                      lattice->turning_radius, lattice->spacing);
    for (int i = 0; i < lattice->heading_count; i++)
        if (!(lattice->headings[i] >= (i ? lattice->headings[i - 1] + 1e-3 : 0) && lattice->headings[i] < 2 * PI))
            return REFUSE(error, "heading %d is %g, but the headings must rise from 0 to under 2 pi", i,
                          lattice->headings[i]);
    for (int i = 0; i < lattice->primitive_count; i++)
        TRY(check_primitive(lattice, &lattice->primitives[i], error));
    return check_reach(lattice, error);
}
