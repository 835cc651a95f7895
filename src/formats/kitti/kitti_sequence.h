/* The text files of a sequence of KITTI odometry. A failure's message names the file and the line. `cut` is as for
 * relief_text_open_log. */
#ifndef RELIEF_FORMATS_KITTI_KITTI_SEQUENCE_H
#define RELIEF_FORMATS_KITTI_KITTI_SEQUENCE_H

#include "base/buffer.h"

/* Reads times.txt, and adds a listed_frame without a name to `frames` for each row. */
relief_status relief_read_kitti_times(const char *path, buffer *frames, relief_error *cut, relief_error *error);

/* Reads the lidar's pose in the left camera's frame from calib.txt. */
relief_status relief_read_kitti_calibration(const char *path, relief_pose *lidar_in_camera, relief_error *error);

/* Adds up to `max_count` poses of the left camera to `poses`. The file has no times, so theirs are zero. */
relief_status relief_read_kitti_poses(const char *path, size_t max_count, buffer *poses, relief_error *cut,
                                      relief_error *error);

#endif
