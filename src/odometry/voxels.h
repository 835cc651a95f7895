/* The local map's voxels, as the vectorised loops take them. */
#ifndef RELIEF_ODOMETRY_VOXELS_H
#define RELIEF_ODOMETRY_VOXELS_H

#include <stdint.h>

enum {
    BATCH = 256,  /* points or voxels that are handled together, and stay in the first cache */
    KEY_BITS = 10 /* for each axis of a voxel's key; its level takes the last two */
};

/* The variance of a voxel that holds no plane, and of a point that has none. */
#define NO_PLANE 1e9f

/* One level of the map, as seen from an origin near the points. */
typedef struct voxel_grid {
    float voxels_a_metre;
    float fraction[3]; /* where the origin lies in its voxel, from 0 to 1 */
    uint32_t voxel[3];
    uint32_t level;
} voxel_grid;

typedef struct located_points {
    _Alignas(64) uint32_t key[BATCH];
    float x[BATCH], y[BATCH], z[BATCH]; /* in voxel sides from the voxel's centre */
} located_points;

/* The sums of a voxel's points: 1, x, y, z, xx, xy, xz, yy, yz, zz. */
enum { MOMENTS = 10 };

/* Lengths are in voxel sides from the voxel's centre, unless they say otherwise. */
typedef struct voxel_batch {
    _Alignas(64) float moments[MOMENTS][BATCH];
    float covered[BATCH]; /* how many of its 4 x 4 x 4 parts hold a point */
    float lidar[3][BATCH];
    float normal[3][BATCH], offset[BATCH];
    float variance[BATCH]; /* square metres, of a new point about the plane; or NO_PLANE */
} voxel_batch;

#endif
