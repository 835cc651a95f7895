/* Encodes nav_msgs/Odometry. */
#ifndef RELIEF_ROS_MESSAGES_ODOMETRY_H
#define RELIEF_ROS_MESSAGES_ODOMETRY_H

#include <relief/odometry.h>

#include "ros/messages/encode.h"

/* Replaces what `out` holds. */
relief_status relief_encode_odometry(packer *out, const char *odometry_frame, const char *base_frame,
                                     const relief_odometry_result *result, relief_error *error);

#endif
