/* The odometry's loops over points and voxels. They are built once for each vector instruction set.
 * Every range of points starts and ends at a multiple of POINT_LANES. */
#ifndef RELIEF_ODOMETRY_CPU_STAGES_H
#define RELIEF_ODOMETRY_CPU_STAGES_H

#include "base/simd.h"
#include "odometry/points.h"
#include "odometry/voxels.h"

/* Points in metres from an origin, along the world's axes, each with its plane: normal . point = offset. */
typedef struct matched_points {
    coordinates at, normal;
    float offset[POINT_ROOM], variance[POINT_ROOM];
} matched_points;

typedef struct weighting {
    float pivot[3]; /* that rotations are about */
    float slack;    /* metres by which a point may miss because the pose is still off */
    bool by_fit;    /* every point that fits counts as 1, instead of by its variance */
} weighting;

typedef struct normal_equations {
    double hessian[TWIST][TWIST];
    double descent[TWIST]; /* the negative of the gradient */
} normal_equations;

typedef struct fit_counts {
    float matched, fitting;
    float squares; /* of the distances of those that fit */
    float score;   /* like `fitting`, but nearer points and upright surfaces count for more */
} fit_counts;

typedef struct odometry_stages {
    /* Moves each point by `matrix` plus its phase times `change`. Both are 3 x 4, by rows. */
    void (*place)(const point_set *points, int begin, int end, const float matrix[12], const float change[12],
                  coordinates *placed);
    void (*locate)(const coordinates *points, int begin, int end, const voxel_grid *grid, located_points *located);

    /* `lidar_axis` is the one that it spins about, or zeros if the points were seen from many places. */
    void (*fit_planes)(voxel_batch *voxels, int count, float side, const float lidar_axis[3]);
    void (*linearise)(const matched_points *points, int begin, int end, const weighting *how, normal_equations *sums);
    fit_counts (*count_fitting)(const matched_points *points, int end);

    /* Counts the points whose surfaces face the motion `twist`, and those among them that fit. */
    fit_counts (*count_facing)(const matched_points *points, int end, const weighting *how, const float twist[TWIST]);

    /* Counts the points on surfaces that run along the unit vector `along`, and that would pass through point `i`. */
    int (*count_in_line)(const matched_points *points, int end, int i, const float along[3]);
} odometry_stages;

extern const odometry_stages SIMD_BUILDS(relief_odometry_stages);

#endif
