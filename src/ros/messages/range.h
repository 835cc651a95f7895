/* Decodes any message that holds ranges. */
#ifndef RELIEF_ROS_MESSAGES_RANGE_H
#define RELIEF_ROS_MESSAGES_RANGE_H

#include "ros/messages/kinds.h"
#include "ros/messages/range_message.h"

/* An image that holds no depth, or data in a codec that Relief lacks, gives RELIEF_NO_RESULT with the header set.
 * `scratch` is memory for decompression. */
relief_status relief_decode_range(message_kind kind, message_reader *reader, buffer *scratch, range_message *range,
                                  relief_error *error);

/* Counts the pixels or points, and those of them that hold a range. */
void relief_count_readings(const range_message *range, uint64_t *returns, uint64_t *readings);

#endif
