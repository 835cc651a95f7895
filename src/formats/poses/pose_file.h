/* Reads a list of poses from text, such as a TUM trajectory. */
#ifndef RELIEF_FORMATS_POSES_POSE_FILE_H
#define RELIEF_FORMATS_POSES_POSE_FILE_H

#include "poses/pose_history.h"

/* Reads rows of "time tx ty tz qx qy qz qw". A header may name those columns in any order, and among others.
 * Two different poses with one time are refused. With `times_are_rounded`, the first of them is kept instead. */
relief_status relief_read_poses(const char *path, bool times_are_rounded, pose_history *history, relief_error *error);

#endif
