/* The messages of driving: goals in; commands, the path and the state out. Each encoder replaces what `out` holds. */
#ifndef RELIEF_ROS_MESSAGES_DRIVING_H
#define RELIEF_ROS_MESSAGES_DRIVING_H

#include <relief/navigate.h>

#include "ros/messages/encode.h"
#include "ros/messages/reader.h"

typedef struct goal_list {
    char frame[MAX_NAME_BYTES];
    size_t count;
    relief_pose poses[RELIEF_MAX_GOALS]; /* an orientation of all zeros stands for any */
} goal_list;

/* Reads a PoseStamped, or with `is_path` the poses of a Path, which may have none. */
relief_status relief_decode_goals(message_reader *reader, bool is_path, goal_list *goals, relief_error *error);

/* Encodes a Twist, or a TwistStamped if `header` is not NULL. The units are metres and radians a second. */
relief_status relief_encode_twist(packer *out, const output_header *header, double speed, double yaw_rate,
                                  relief_error *error);

/* A viewer draws the path at `height`, in metres. */
relief_status relief_encode_path(packer *out, output_header header, const relief_path_pose *poses, size_t count,
                                 double height, relief_error *error);

relief_status relief_encode_string(packer *out, const char *text, relief_error *error);

/* Encodes a Marker that shows the text at a place, in the colour of its level. */
relief_status relief_encode_text_marker(packer *out, output_header header, const double position[3], const char *text,
                                        diagnostic_level level, relief_error *error);

#endif
