/* The local map: hashed voxels at four sizes, each with the sums of its points and the plane through them.
 * A point takes the surest plane among the voxels that hold it. So fine voxels serve where points are dense, coarse
 * ones where they are sparse, and no neighbours are searched. */
#ifndef RELIEF_ODOMETRY_PLANE_MAP_H
#define RELIEF_ODOMETRY_PLANE_MAP_H

#include "odometry/cpu/stages.h"

enum { LEVELS = 4, MAX_VOXELS = 1 << 17, MAX_SLOTS = 4 * MAX_VOXELS };

typedef struct voxel_sums {
    float moments[MOMENTS];
    float refit_at; /* the count at which its plane is next fitted */
    uint32_t key;
    uint64_t covered; /* a bit for each of its 4 x 4 x 4 parts that holds a point */
    double seen_at;   /* the map's `travel` when a point last fell in it */
} voxel_sums;

typedef struct voxel_plane {
    float normal[3];
    float offset;   /* voxel sides from the centre */
    float variance; /* square metres, or NO_PLANE */
} voxel_plane;

typedef struct voxel_slot {
    uint32_t key;
    uint32_t voxel; /* 0 for an empty slot: that voxel holds nothing */
} voxel_slot;

typedef struct plane_map {
    const odometry_stages *stages;
    uint32_t voxel_count;
    int slot_bits; /* the table uses only as many slots as it needs, so that it stays in the cache */
    double travel, forgot_at;
    coordinates placed;
    voxel_batch batch;
    voxel_slot slots[MAX_SLOTS];
    voxel_plane planes[MAX_VOXELS];
    voxel_sums sums[MAX_VOXELS];
} plane_map;

/* The map's memory need not be zeroed, so the part that it never uses costs nothing. */
relief_status relief_planes_start(plane_map *map, relief_simd simd, relief_error *error);
void relief_planes_clear(plane_map *map);

/* Gives the points in metres from `origin`, along the axes of the path's frame. */
void relief_planes_place(const plane_map *map, const point_set *points, const sweep_path *path, vector origin,
                         coordinates *placed);

/* `lidar` is its pose in the body's frame, or NULL if the points were seen from many places. `travelled` is the metres
 * since the last points were added. */
void relief_planes_add(plane_map *map, const point_set *points, const sweep_path *path, const rigid *lidar,
                       double travelled);

/* Finds a plane for each point of `matched->at`, which is in metres from `origin`, in `finest_level` or above. */
void relief_planes_match(const plane_map *map, const point_set *points, vector origin, int finest_level,
                         matched_points *matched);

#endif
