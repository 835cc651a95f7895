/* Decodes the messages that hold a pose. */
#ifndef RELIEF_ROS_MESSAGES_STAMPED_POSE_H
#define RELIEF_ROS_MESSAGES_STAMPED_POSE_H

#include <relief/base.h>

#include "ros/messages/reader.h"

typedef struct stamped_pose {
    ros_header header;
    char child_frame[MAX_NAME_BYTES]; /* empty for a PoseStamped */
    relief_pose pose;
} stamped_pose;

/* Reads a TransformStamped or an Odometry, which start alike. Without `has_child_frame` it reads a PoseStamped.
 * A whole message whose numbers are not a valid pose gives RELIEF_NO_RESULT. */
relief_status relief_decode_pose(message_reader *reader, bool has_child_frame, stamped_pose *decoded,
                                 relief_error *error);

#endif
