/* Reads a list of poses from text, such as a TUM or EuRoC trajectory. */
#ifndef RELIEF_FORMATS_POSES_POSE_FILE_H
#define RELIEF_FORMATS_POSES_POSE_FILE_H

#include "poses/pose_history.h"

/* Reads rows of "time tx ty tz qx qy qz qw", or of a time and a matrix, or of the columns that a header names.
 * Two different poses with one time are refused. With `times_are_rounded`, the first of them is kept instead.
 * `cut` is as for relief_text_open_log. */
relief_status relief_read_poses(const char *path, bool times_are_rounded, pose_history *history, relief_error *cut,
                                relief_error *error);

#endif
