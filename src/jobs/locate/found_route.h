/* The poses of a whole recording, found from one lidar's scans. */
#ifndef RELIEF_JOBS_LOCATE_FOUND_ROUTE_H
#define RELIEF_JOBS_LOCATE_FOUND_ROUTE_H

#include "jobs/locate/odometry_log.h"
#include "jobs/recording/source.h"
#include "poses/pose_history.h"

/* A scan that was placed. */
typedef struct route_scan {
    relief_pose pose;
    size_t sweep_start; /* in the route's `sweeps` */
    int sweep_count;
} route_scan;

/* A struct of all zeros is an empty route. */
typedef struct found_route {
    odometry_log log;
    buffer scans;         /* of route_scan, in rising time */
    buffer sweeps;        /* of relief_pose: the trajectories of those scans */
    pose_history history; /* for the other sensors; empty if there are none */
    relief_error imu_cut; /* where the IMU's file was cut off, or empty */
} found_route;

static inline size_t route_scan_count(const found_route *route) { return route->scans.size / sizeof(route_scan); }
static inline route_scan *route_scan_at(const found_route *route, size_t i) {
    return (route_scan *)route->scans.data + i;
}

/* NULL for a scan without a trajectory. */
static inline relief_pose *sweep_of(const found_route *route, const route_scan *scan) {
    return scan->sweep_count ? (relief_pose *)route->sweeps.data + scan->sweep_start : NULL;
}

/* Reads the recording to its end. Damage that leaves the rest readable is no failure here. */
relief_status relief_find_route(found_route *route, relief_recording *source, const relief_recording_options *options,
                                relief_error *error);
void relief_found_route_free(found_route *route);

#endif
