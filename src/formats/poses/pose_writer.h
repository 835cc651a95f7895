/* Writes poses in the form of the TUM benchmark, which evo and relief_read_poses read. */
#ifndef RELIEF_FORMATS_POSES_POSE_WRITER_H
#define RELIEF_FORMATS_POSES_POSE_WRITER_H

#include <relief/base.h>
#include <stdio.h>

/* Writes a row of "time tx ty tz qx qy qz qw" for each pose. The locale must be C. */
void relief_write_poses(FILE *file, const relief_pose *poses, size_t count);

#endif
