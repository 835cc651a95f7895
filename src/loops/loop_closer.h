/* Closes the loops of a recorded route. Add the odometry's scans in order, finish, and then correct their poses. */
#ifndef RELIEF_LOOPS_LOOP_CLOSER_H
#define RELIEF_LOOPS_LOOP_CLOSER_H

#include "base/error.h"

typedef struct loop_closer loop_closer;

relief_status relief_loops_create(const double lidar_mount[7], relief_simd simd, loop_closer **created,
                                  relief_error *error);
void relief_loops_destroy(loop_closer *closer);

typedef struct placed_scan {
    relief_pose pose; /* the base's, by the odometry; times must rise */
    bool is_weak;     /* the scan did not show all of the motion that led to it */
    double up[3];     /* against gravity in the odometry frame, as known so far */

    /* Writes up to `capacity` of its points in the base frame, and gives their number. Most scans are not asked. */
    size_t (*get_points)(void *context, float (*points)[3], size_t capacity);
    void *context;
} placed_scan;

relief_status relief_loops_add(loop_closer *closer, const placed_scan *scan, relief_error *error);

/* Levels the route by the last scan's `up`, and spreads each loop's error along it. With `has_gravity` every `up` was
 * measured, and keeps its part of a long route level. At least one scan must have been added. */
relief_status relief_loops_finish(loop_closer *closer, bool has_gravity, relief_error *error);

/* Takes the pose of a scan that was added. */
relief_pose relief_loops_correct(const loop_closer *closer, const relief_pose *pose);

typedef struct closed_loop {
    relief_pose earlier, later; /* the times of the two visits, and the lidar's corrected positions at them */
    double gap;                 /* metres by which the odometry had missed */
    bool is_height_only;        /* the place is like its neighbours, so only height, roll and pitch were corrected */
} closed_loop;

/* Lends the loops that were closed. */
const closed_loop *relief_loops_closed(const loop_closer *closer, size_t *count);

#endif
