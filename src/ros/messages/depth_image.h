/* Decodes depth images. The caller has already read the header into `range`. */
#ifndef RELIEF_ROS_MESSAGES_DEPTH_IMAGE_H
#define RELIEF_ROS_MESSAGES_DEPTH_IMAGE_H

#include "ros/messages/range_message.h"

/* The reason for refusing an image. It takes the image's encoding. */
#define NOT_DEPTH_MESSAGE "its encoding is %s, but depth is 16UC1, mono16 or 32FC1"

/* An image that holds no depth gives RELIEF_NO_RESULT, with its encoding set. */
relief_status relief_decode_image(message_reader *reader, range_message *range, relief_error *error);
relief_status relief_decode_compressed_depth(message_reader *reader, range_message *range, relief_error *error);

#endif
