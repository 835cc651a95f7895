/* Rigs and poses in the forms that other programs keep them. These calls are in librelief-io, for any thread. */
#ifndef RELIEF_RIG_IO_H
#define RELIEF_RIG_IO_H

#include <relief/io.h>
#include <relief/odometry.h>

/* Reads a rig from the options' file and settings, over the defaults, and gives what they set of the robot. Keys that
 * say where frames and poses come from are accepted, and not used. */
RELIEF_API relief_status relief_read_rig(const relief_recording_options *options, relief_rig *rig,
                                         relief_robot_description *robot, relief_error *error);

/* Gives the odometry that a live robot with such a rig would use, on its first lidar. Without any sensor, the lidar is
 * at the base. */
RELIEF_API relief_status relief_read_odometry_config(const relief_recording_options *options,
                                                     relief_odometry_config *config, relief_error *error);

/* `matrix` is a 4 x 4 transform, row by row. One that scales, shears or mirrors is refused. */
RELIEF_API relief_status relief_pose_from_matrix(const double matrix[16], double time, relief_pose *pose,
                                                 relief_error *error);

#endif
