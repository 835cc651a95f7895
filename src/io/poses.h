#ifndef RELIEF_IO_POSES_H
#define RELIEF_IO_POSES_H

#include "io/buffer.h"

/* Reads rows of "time tx ty tz qx qy qz qw" as at least one relief_pose, with rising times.
 * A header that names those columns, in any order and among others, is followed. */
relief_status relief_read_poses(const char *path, buffer *poses, relief_error *error);

#endif
