/* Generates and checks the motion primitives of a state lattice. */
#include "plan/lattice.h"

#include <stdlib.h>

#include "base/error.h"

#define PARALLEL_TOLERANCE 1e-6 /* Radians. Files round their headings by less than this. */
#define MIN_HEADING_GAP 1e-3    /* Radians. Closer headings would be taken for parallel. */

/* Metres. These lie far beyond any robot, and keep the arithmetic sound. */
#define MIN_RADIUS 1e-3
#define MAX_LENGTH 1e6

#define MAX_SPACINGS_PER_RADIUS 1e6    /* A primitive's end is counted in spacings, in an int. */
#define DEFAULT_SPACINGS_PER_RADIUS 32 /* The shortest turns are then close to the tightest arcs. */
#define STRAIGHT_RADII 0.25            /* Turning radii. A straight is about as long as a step of Hybrid A*. */
#define MAX_PRIMITIVE_RADII 100        /* Turning radii. A longer primitive is a mistake in its file. */

enum {
    TURNS_PER_SIDE = 2, /* The headings on each side that one primitive can turn to. */
    MIN_HEADINGS = 4
};

/* The lines along the two headings cross at a corner. The arc rounds that corner, and reaches the nearer end. */
curve relief_primitive_curve(const relief_lattice *lattice, const relief_primitive *primitive) {
    pose2d start = pose_at(0, 0, lattice->headings[primitive->from]);
    pose2d end = pose_at(primitive->cells[0] * lattice->spacing, primitive->cells[1] * lattice->spacing,
                         lattice->headings[primitive->to]);
    pose2d relative = pose_relative(start, end);
    curve result = {0};
    if (primitive->from == primitive->to && fabs(relative.y) < PARALLEL_TOLERANCE * relative.x)
        curve_append(&result, 0, relative.x);
    if (fabs(relative.sin_yaw) < PARALLEL_TOLERANCE) return result;

    double after_corner = relative.y / relative.sin_yaw;
    double before_corner = relative.x - after_corner * relative.cos_yaw;
    double tangent_length = min_double(before_corner, after_corner);
    if (!(tangent_length > EPSILON)) return result;
    double turn = wrapped_angle(relative.yaw);
    double radius = tangent_length / tan(fabs(turn) / 2);
    curve_append(&result, 0, before_corner - tangent_length);
    curve_append(&result, copysign(1 / radius, turn), radius * fabs(turn));
    curve_append(&result, 0, after_corner - tangent_length);
    return result;
}

relief_primitive_shape relief_primitive_measure(const relief_lattice *lattice, const relief_primitive *primitive) {
    curve c = relief_primitive_curve(lattice, primitive);
    relief_primitive_shape shape = {0};
    for (const arc *a = c.arcs; a < c.arcs + c.count; a++) {
        shape.length += a->length;
        if (a->curvature == 0) continue;
        shape.turn = a->curvature * a->length;
        shape.radius = 1 / fabs(a->curvature);
    }
    return shape;
}

relief_placement relief_primitive_at(const relief_lattice *lattice, const relief_primitive *primitive,
                                     double distance) {
    curve c = relief_primitive_curve(lattice, primitive);
    pose2d pose = pose_at(0, 0, lattice->headings[primitive->from]);
    for (int i = 0; i < c.count && distance > 0; i++) {
        pose = arc_end(pose, (arc){c.arcs[i].curvature, min_double(distance, c.arcs[i].length), false});
        distance -= c.arcs[i].length;
    }
    return (relief_placement){pose.x, pose.y, positive_angle(pose.yaw)};
}

/* Each heading points at a lattice point on a square about the origin, so a straight can follow it exactly. */
static void heading_vector(int heading, int heading_count, int point[2]) {
    int half_side = heading_count / 8;
    point[0] = half_side;
    point[1] = (heading + half_side) % (2 * half_side) - half_side;
    for (int quarter_turns = (heading + half_side) / (2 * half_side); quarter_turns > 0; quarter_turns--) {
        int x = point[0];
        point[0] = -point[1];
        point[1] = x;
    }
}

static relief_primitive straight_primitive(const relief_lattice *lattice, int heading) {
    int point[2];
    heading_vector(heading, lattice->heading_count, point);
    int longer = max_int(abs(point[0]), abs(point[1]));
    if (point[0] % longer == 0 && point[1] % longer == 0) {
        point[0] /= longer;
        point[1] /= longer;
    }
    double vector_length = lattice->spacing * hypot(point[0], point[1]);
    int repeats = max_int((int)lround(lattice->turning_radius * STRAIGHT_RADII / vector_length), 1);
    return (relief_primitive){heading, heading, {repeats * point[0], repeats * point[1]}};
}

/* A turn can end anywhere in a wedge. The wedge's tip is the end of the tightest arc, and its sides run along the two
 * headings. Both headings are lattice vectors, so the wedge holds a lattice point within their sum of its tip. */
static relief_primitive shortest_turn(const relief_lattice *lattice, int from, int to) {
    double turn = wrapped_angle(lattice->headings[to] - lattice->headings[from]);
    double radius = lattice->turning_radius;
    arc tightest = {copysign(1 / radius, turn), radius * fabs(turn), false};
    pose2d tip = arc_end(pose_at(0, 0, lattice->headings[from]), tightest);
    int tip_x = (int)lround(tip.x / lattice->spacing);
    int tip_y = (int)lround(tip.y / lattice->spacing);
    int reach = lattice->heading_count / 4 + 1;

    relief_primitive best = {from, to, {0, 0}};
    double best_length = INFINITY;
    for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++) {
            relief_primitive primitive = {from, to, {tip_x + dx, tip_y + dy}};
            relief_primitive_shape shape = relief_primitive_measure(lattice, &primitive);
            if (shape.radius >= radius * (1 - EPSILON) && shape.length < best_length) {
                best = primitive;
                best_length = shape.length;
            }
        }
    return best;
}

relief_status relief_lattice_generate(double turning_radius, double spacing, int headings, relief_lattice *lattice,
                                      relief_error *error) {
    if (headings != 16 && headings != 24) return REFUSE(error, "a lattice has 16 or 24 headings, not %d", headings);
    if (!(turning_radius >= MIN_RADIUS && turning_radius <= MAX_LENGTH))
        return REFUSE(error, "the turning radius is %g, but must be from %g to %g m", turning_radius, MIN_RADIUS,
                      MAX_LENGTH);
    if (spacing == 0) spacing = turning_radius / DEFAULT_SPACINGS_PER_RADIUS;
    if (!(spacing * MAX_SPACINGS_PER_RADIUS >= turning_radius && spacing <= MAX_LENGTH))
        return REFUSE(error, "the lattice's spacing is %g, but must be from %g to %g m", spacing,
                      turning_radius / MAX_SPACINGS_PER_RADIUS, MAX_LENGTH);

    *lattice = (relief_lattice){.turning_radius = turning_radius, .spacing = spacing, .heading_count = headings};
    for (int heading = 0; heading < headings; heading++) {
        int point[2];
        heading_vector(heading, headings, point);
        lattice->headings[heading] = positive_angle(atan2(point[1], point[0]));
    }
    for (int from = 0; from < headings; from++)
        for (int change = -TURNS_PER_SIDE; change <= TURNS_PER_SIDE; change++) {
            int to = (from + change + headings) % headings;
            lattice->primitives[lattice->primitive_count++] =
                change ? shortest_turn(lattice, from, to) : straight_primitive(lattice, from);
        }
    return relief_lattice_check(lattice, error);
}

static relief_status check_primitive(const relief_lattice *lattice, const relief_primitive *primitive,
                                     relief_error *error) {
    int from = primitive->from;
    int to = primitive->to;
    if (min_int(from, to) < 0 || max_int(from, to) >= lattice->heading_count)
        return REFUSE(error, "a primitive goes from heading %d to %d, but there are %d headings", from, to,
                      lattice->heading_count);
    relief_primitive_shape shape = relief_primitive_measure(lattice, primitive);
    if (shape.length == 0)
        return REFUSE(error, "the primitive from heading %d to %d is not an arc and a straight", from, to);
    if (shape.radius > 0 && shape.radius < lattice->turning_radius * (1 - RADIUS_TOLERANCE))
        return REFUSE(error, "the primitive from heading %d to %d turns on %g m, which is tighter than %g m", from, to,
                      shape.radius, lattice->turning_radius);
    if (shape.length > MAX_PRIMITIVE_RADII * (lattice->turning_radius + lattice->spacing))
        return REFUSE(error, "the primitive from heading %d to %d is %g m long, which is out of all proportion", from,
                      to, shape.length);
    return RELIEF_OK;
}

/* Warshall's transitive closure, with one bit for each heading. */
static relief_status check_headings_connect(const relief_lattice *lattice, relief_error *error) {
    uint64_t reachable[RELIEF_MAX_HEADINGS] = {0};
    int count = lattice->heading_count;
    for (int i = 0; i < lattice->primitive_count; i++)
        reachable[lattice->primitives[i].from] |= (uint64_t)1 << lattice->primitives[i].to;
    for (int via = 0; via < count; via++)
        for (int from = 0; from < count; from++)
            if (reachable[from] >> via & 1) reachable[from] |= reachable[via];
    for (int from = 0; from < count; from++)
        for (int to = 0; to < count; to++)
            if (!(reachable[from] >> to & 1))
                return REFUSE(error, "no chain of primitives turns from heading %d (%.1f degrees) to %d (%.1f degrees)",
                              from, lattice->headings[from] / DEGREE, to, lattice->headings[to] / DEGREE);
    return RELIEF_OK;
}

relief_status relief_lattice_check(const relief_lattice *lattice, relief_error *error) {
    if (lattice->heading_count < MIN_HEADINGS || lattice->heading_count > RELIEF_MAX_HEADINGS ||
        lattice->primitive_count < 0 || lattice->primitive_count > RELIEF_MAX_PRIMITIVES)
        return REFUSE(error, "a lattice must have %d to %d headings and at most %d primitives, not %d and %d",
                      MIN_HEADINGS, RELIEF_MAX_HEADINGS, RELIEF_MAX_PRIMITIVES, lattice->heading_count,
                      lattice->primitive_count);
    if (!(lattice->turning_radius >= MIN_RADIUS && lattice->turning_radius <= MAX_LENGTH && lattice->spacing > 0 &&
          lattice->spacing <= MAX_LENGTH))
        return REFUSE(error, "a lattice cannot have a turning radius of %g m and a spacing of %g m",
                      lattice->turning_radius, lattice->spacing);
    for (int i = 0; i < lattice->heading_count; i++) {
        double lowest = i > 0 ? lattice->headings[i - 1] + MIN_HEADING_GAP : 0;
        if (!(lattice->headings[i] >= lowest && lattice->headings[i] < 2 * PI))
            return REFUSE(error, "heading %d is %g, but the headings must rise from 0 to under 2 pi", i,
                          lattice->headings[i]);
    }
    for (int i = 0; i < lattice->primitive_count; i++)
        TRY(check_primitive(lattice, &lattice->primitives[i], error));
    return check_headings_connect(lattice, error);
}
