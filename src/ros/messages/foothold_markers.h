/* Encodes footholds as a visualization_msgs/MarkerArray, as ROS 2 has had it since Humble. */
#ifndef RELIEF_ROS_MESSAGES_FOOTHOLD_MARKERS_H
#define RELIEF_ROS_MESSAGES_FOOTHOLD_MARKERS_H

#include <relief/footholds.h>

#include "ros/messages/encode.h"

/* There are always two markers, "outlines" and "insets", so that each message replaces the whole of the last. */
relief_status relief_encode_foothold_markers(packer *out, const relief_foothold_set *found, output_header header,
                                             relief_error *error);

#endif
