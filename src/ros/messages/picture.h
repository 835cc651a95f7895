/* Decodes an Image or a CompressedImage that shows an attribute. */
#ifndef RELIEF_ROS_MESSAGES_PICTURE_H
#define RELIEF_ROS_MESSAGES_PICTURE_H

#include "ros/messages/range_message.h"

/* The reader stands after the header, and `range` has its request. `scratch` is memory for decompression. */
relief_status relief_decode_picture_message(message_reader *reader, bool is_compressed, buffer *scratch,
                                            range_message *range, relief_error *error);

#endif
