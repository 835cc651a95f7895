/* A decoded depth image, lidar scan or picture. */
#ifndef RELIEF_ROS_MESSAGES_RANGE_MESSAGE_H
#define RELIEF_ROS_MESSAGES_RANGE_MESSAGE_H

#include <relief/rig.h>

#include "formats/common/frame_decoding.h"
#include "ros/messages/reader.h"

enum { MAX_ENCODING_BYTES = 32 };

typedef struct range_message {
    ros_header header;
    char encoding[MAX_ENCODING_BYTES]; /* of an image, such as "16UC1" */
    relief_frame frame;                /* points into `data`; decoding leaves its sensor and pose unset */
    double origin[3];                  /* metres; subtracted from the points, so that floats keep their precision */
    buffer data;                       /* its own copy of the pixels or points, reused by the next decoding */
    field_request request; /* set by the caller. An image that is asked for an attribute is read as a picture */
    buffer fields;         /* the values of a scan's fields, also reused */
} range_message;

/* Pixels of a depth image or a picture, and 0 for a scan. */
static inline int range_width(const range_message *range) {
    return range->frame.image.width + range->frame.picture.width;
}
static inline int range_height(const range_message *range) {
    return range->frame.image.height + range->frame.picture.height;
}

static inline void free_range(range_message *range) {
    relief_buffer_free(&range->data);
    relief_buffer_free(&range->fields);
}

#endif
