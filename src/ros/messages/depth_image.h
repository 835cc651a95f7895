/* Decodes depth images. The caller has already read the header into `range`. */
#ifndef RELIEF_ROS_MESSAGES_DEPTH_IMAGE_H
#define RELIEF_ROS_MESSAGES_DEPTH_IMAGE_H

#include "ros/messages/range_message.h"

/* An image that holds no depth, or holds it in a codec that Relief lacks, gives RELIEF_NO_RESULT. */
relief_status relief_decode_image(message_reader *reader, range_message *range, relief_error *error);
relief_status relief_decode_compressed_image(message_reader *reader, buffer *scratch, range_message *range,
                                             relief_error *error);

#endif
