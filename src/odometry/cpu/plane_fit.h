/* Fits a plane to the sums of a voxel's points, without branches, and judges whether it is a surface. */
#ifndef RELIEF_ODOMETRY_CPU_PLANE_FIT_H
#define RELIEF_ODOMETRY_CPU_PLANE_FIT_H

#include "base/portable.h"
#include "odometry/thresholds.h"
#include "odometry/voxels.h"

#define TINY 1e-30f                 /* keeps a division finite */
#define FILLED_VARIANCE (1.0f / 12) /* of points that fill a voxel evenly, in square voxel sides */

typedef struct triple {
    float x, y, z;
} triple;

typedef struct scatter {
    float xx, xy, xz, yy, yz, zz;
} scatter;

PORTABLE float triple_dot(triple a, triple b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
PORTABLE float row_times(const float row[4], triple p) { return row[0] * p.x + row[1] * p.y + row[2] * p.z + row[3]; }

PORTABLE triple triple_cross(triple a, triple b) {
    return (triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

PORTABLE triple longer_of(triple a, triple b) {
    bool is_first = triple_dot(a, a) > triple_dot(b, b);
    return (triple){blend(is_first, a.x, b.x), blend(is_first, a.y, b.y), blend(is_first, a.z, b.z)};
}

PORTABLE float variance_along(scatter c, triple v) {
    return c.xx * v.x * v.x + c.yy * v.y * v.y + c.zz * v.z * v.z +
           2 * (c.xy * v.x * v.y + c.xz * v.x * v.z + c.yz * v.y * v.z);
}

/* The eigenvalues, least first. From 0, Newton's method climbs to the least root of the characteristic polynomial. */
PORTABLE triple eigenvalues_of(scatter c) {
    float trace = c.xx + c.yy + c.zz;
    float minor = c.yy * c.zz - c.yz * c.yz;
    float minors = minor + (c.xx * c.zz - c.xz * c.xz) + (c.xx * c.yy - c.xy * c.xy);
    float determinant = c.xx * minor - c.xy * (c.xy * c.zz - c.yz * c.xz) + c.xz * (c.xy * c.yz - c.yy * c.xz);
    float least = 0;
    UNROLLED
    for (int i = 0; i < 6; i++) {
        float value = ((least - trace) * least + minors) * least - determinant;
        float slope = (3 * least - 2 * trace) * least + minors;
        least = clamp_float(least - value / max_float(slope, TINY), 0, trace * (1.0f / 3));
    }
    float mean = (trace - least) / 2;
    float half_gap = sqrtf(max_float(mean * mean - (minors - 2 * least * mean), 0));
    return (triple){least, mean - half_gap, mean + half_gap};
}

/* An eigenvector is at right angles to every row of the matrix less its eigenvalue. */
PORTABLE triple eigenvector_of(scatter c, float eigenvalue) {
    triple first = {c.xx - eigenvalue, c.xy, c.xz};
    triple second = {c.xy, c.yy - eigenvalue, c.yz};
    triple third = {c.xz, c.yz, c.zz - eigenvalue};
    triple v =
        longer_of(longer_of(triple_cross(first, second), triple_cross(first, third)), triple_cross(second, third));
    float scale = 1 / sqrtf(triple_dot(v, v) + TINY);
    return (triple){v.x * scale, v.y * scale, v.z * scale};
}

PORTABLE void fit_plane(voxel_batch *voxels, int i, float side, triple lidar_axis) {
    float(*sums)[BATCH] = voxels->moments;
    float count = sums[0][i];
    float share = 1 / count;
    triple mean = {sums[1][i] * share, sums[2][i] * share, sums[3][i] * share};
    scatter c = {sums[4][i] * share - mean.x * mean.x, sums[5][i] * share - mean.x * mean.y,
                 sums[6][i] * share - mean.x * mean.z, sums[7][i] * share - mean.y * mean.y,
                 sums[8][i] * share - mean.y * mean.z, sums[9][i] * share - mean.z * mean.z};
    triple spread = eigenvalues_of(c);
    triple normal = eigenvector_of(c, spread.x);

    /* One beam draws a line or a bend that moves with the lidar. Matching to it would hold the robot back. */
    triple ray = {mean.x - voxels->lidar[0][i], mean.y - voxels->lidar[1][i], mean.z - voxels->lidar[2][i]};
    float edge_on = EDGE_ON / side + EDGE_ON_SLOPE * sqrtf(triple_dot(ray, ray));
    bool is_seen = fabsf(triple_dot(normal, ray)) >= edge_on * triple_dot(lidar_axis, lidar_axis);
    bool is_wide = spread.y > squared(PLANE_WIDTH);
    bool is_post = (variance_along(c, lidar_axis) > POST_SHARE * (spread.x + spread.y + spread.z)) &
                   (spread.z > FILLED_VARIANCE / 4);
    bool is_thin = spread.x < THICKEST_PLANE * FILLED_VARIANCE;
    bool is_surface = ((is_seen & is_wide) | is_post) & is_thin & (triple_dot(normal, normal) > 0.5f);

    /* The voxel cuts off a thick surface's tails, and a plane's three parameters hide some of the scatter. */
    float uncut = spread.x / max_float(1 - spread.x * (1 / FILLED_VARIANCE), 1 - THICKEST_PLANE);
    float variance = (uncut * (count + 3) + squared(CHANCE_FLATNESS)) / (count - 3);

    /* Any two lines of returns make a plane, even across a corner, however often they are measured. */
    variance += squared(THIN_COVER_ERROR * squared(THIN_COVER / voxels->covered[i]));
    voxels->normal[0][i] = normal.x;
    voxels->normal[1][i] = normal.y;
    voxels->normal[2][i] = normal.z;
    voxels->offset[i] = triple_dot(normal, mean);
    voxels->variance[i] = blend(is_surface, variance * side * side + squared(RANGE_NOISE), NO_PLANE);
}

#endif
