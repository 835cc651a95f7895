/* Vectors and unit quaternions, for the host and for kernels. */
#ifndef RELIEF_BASE_ROTATION_H
#define RELIEF_BASE_ROTATION_H

#include "base/portable.h"

typedef struct vector {
    double x, y, z;
} vector;

/* A unit quaternion. */
typedef struct rotation {
    vector axis; /* scaled by the sine of half the angle */
    double w;
} rotation;

PORTABLE vector vector_of(double x, double y, double z) {
    vector v = {x, y, z};
    return v;
}

PORTABLE vector vector_from(const double xyz[3]) { return vector_of(xyz[0], xyz[1], xyz[2]); }
PORTABLE vector unit_axis(int axis) { return vector_of(axis == 0, axis == 1, axis == 2); }
PORTABLE vector plus(vector a, vector b) { return vector_of(a.x + b.x, a.y + b.y, a.z + b.z); }
PORTABLE vector minus(vector a, vector b) { return vector_of(a.x - b.x, a.y - b.y, a.z - b.z); }
PORTABLE vector scaled(vector v, double by) { return vector_of(v.x * by, v.y * by, v.z * by); }
PORTABLE double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
PORTABLE double length_of(vector v) { return sqrt(dot(v, v)); }

PORTABLE vector cross(vector a, vector b) {
    return vector_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

PORTABLE rotation normalised(vector axis, double w) {
    double scale = 1 / sqrt(dot(axis, axis) + w * w);
    rotation r = {scaled(axis, scale), w * scale};
    return r;
}

PORTABLE rotation rotation_from(const double xyzw[4]) { return normalised(vector_from(xyzw), xyzw[3]); }

/* Approximates rotation_exp without trigonometry. The rotation vector must be a few degrees at most. */
PORTABLE rotation small_rotation(vector turn) { return normalised(scaled(turn, 0.5), 1); }

PORTABLE rotation inverse_of(rotation r) {
    rotation inverse = {scaled(r.axis, -1), r.w};
    return inverse;
}

/* `inner` is applied first. */
PORTABLE rotation composed(rotation outer, rotation inner) {
    vector axis = plus(plus(scaled(inner.axis, outer.w), scaled(outer.axis, inner.w)), cross(outer.axis, inner.axis));
    rotation r = {axis, outer.w * inner.w - dot(outer.axis, inner.axis)};
    return r;
}

PORTABLE vector rotated(rotation r, vector v) {
    vector twice = scaled(cross(r.axis, v), 2);
    return plus(plus(v, scaled(twice, r.w)), cross(r.axis, twice));
}

PORTABLE void store_floats(vector v, float xyz[3]) {
    xyz[0] = (float)v.x;
    xyz[1] = (float)v.y;
    xyz[2] = (float)v.z;
}

static inline void store_vector(vector v, double xyz[3]) {
    xyz[0] = v.x;
    xyz[1] = v.y;
    xyz[2] = v.z;
}
static inline void store_rotation(rotation r, double xyzw[4]) {
    store_vector(r.axis, xyzw);
    xyzw[3] = r.w;
}

/* The exponential map: turns a rotation vector (the axis times the angle in radians) into a rotation. */
static inline rotation rotation_exp(vector turn) {
    double angle = length_of(turn);
    return normalised(scaled(turn, angle > 0 ? sin(angle / 2) / angle : 0), cos(angle / 2));
}

/* The logarithmic map, which is the inverse of rotation_exp. The angle of the result is at most pi. */
static inline vector rotation_log(rotation r) {
    double sine = length_of(r.axis);
    return scaled(r.axis, sine > 0 ? copysign(2 * atan2(sine, fabs(r.w)) / sine, r.w) : 0);
}

/* A squared norm may differ from 1 by this much. That accepts a quaternion written with two decimals, and rejects
 * most columns that hold something else. */
#define UNIT_QUATERNION_TOLERANCE 0.05

static inline bool is_unit_quaternion(const double xyzw[4]) {
    return fabs(dot(vector_from(xyzw), vector_from(xyzw)) + xyzw[3] * xyzw[3] - 1) < UNIT_QUATERNION_TOLERANCE;
}

#endif
