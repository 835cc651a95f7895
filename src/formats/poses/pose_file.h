/* A list of poses as text, such as a TUM trajectory. */
#ifndef RELIEF_FORMATS_POSES_POSE_FILE_H
#define RELIEF_FORMATS_POSES_POSE_FILE_H

#include "poses/pose_history.h"

/* Reads rows of "time tx ty tz qx qy qz qw". A header that names those columns, in any order and among others, is
 * followed. Two different poses of one time are refused, unless `times_are_rounded`: then the first stays. */
relief_status relief_read_poses(const char *path, bool times_are_rounded, pose_history *history, relief_error *error);

#endif
