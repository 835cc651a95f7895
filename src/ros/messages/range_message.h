/* A decoded depth image or lidar scan. */
#ifndef RELIEF_ROS_MESSAGES_RANGE_MESSAGE_H
#define RELIEF_ROS_MESSAGES_RANGE_MESSAGE_H

#include <relief/rig.h>

#include "ros/messages/reader.h"

enum { MAX_ENCODING_BYTES = 32 };

typedef struct range_message {
    ros_header header;
    char encoding[MAX_ENCODING_BYTES]; /* of an image, such as "16UC1" */
    relief_frame frame;                /* points into `data`; decoding leaves its sensor and pose unset */
    double origin[3];                  /* metres; subtracted from the points, so that floats keep their precision */
    buffer data;                       /* its own copy of the pixels or points, reused by the next decoding */
} range_message;

#endif
