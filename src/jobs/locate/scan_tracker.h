/* Runs the odometry on the frames of one lidar, for recordings and for the node. */
#ifndef RELIEF_JOBS_LOCATE_SCAN_TRACKER_H
#define RELIEF_JOBS_LOCATE_SCAN_TRACKER_H

#include <relief/odometry.h>

#include "formats/rig/rig_file.h"
#include "poses/pose_history.h"

typedef struct scan_tracker {
    relief_odometry *odometry;
    bool uses_poses;  /* the frames' own poses are the prior */
    bool slows_clock; /* the stamps are made up, and the points' times are not used; the caller may set it at first */
    double scan_time; /* of the newest scan, IMU sample and pose that the odometry has been given */
    double imu_time;
    double pose_time;
    double imu_offset; /* seconds that the odometry adds to the IMU's stamps */
    size_t imu_cursor; /* the samples before this one have been given */
} scan_tracker;

typedef enum tracking_mode {
    TRACK_RECORDING, /* the route is levelled afterwards */
    TRACK_REFINING,  /* the same, with the frames' poses as the prior */
    TRACK_LIVE
} tracking_mode;

/* Close the tracker even if this fails. */
relief_status relief_scan_tracker_open(scan_tracker *tracker, const rig_file *file, int lidar, tracking_mode mode,
                                       double imu_offset, relief_error *error);
void relief_scan_tracker_close(scan_tracker *tracker);

/* The frame's stamp must be later than `scan_time`, and its trajectory must span its sweep. `imu_samples` is a queue of
 * relief_imu_sample to which the caller only appends; those that have been used are removed now and then. */
relief_status relief_track_scan(scan_tracker *tracker, const relief_frame *frame, buffer *imu_samples,
                                relief_odometry_result *result, relief_error *error);

/* Empties a queue that has outgrown what the odometry keeps, as it does when the scans stop. */
void relief_trim_imu_queue(scan_tracker *tracker, buffer *imu_samples);

/* Gives a scan the pose and the trajectory that were found for it. */
void relief_set_scan_poses(relief_frame *frame, const relief_pose *pose, const relief_pose *sweep, int sweep_count);

/* Gives a frame of another sensor its pose among those that were found. A camera keeps its turn on its mount. */
pose_status relief_set_frame_poses(relief_frame *frame, const pose_history *found);

#endif
