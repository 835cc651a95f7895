/* Decodes lidar scans. The caller has already read the header into `range`. */
#ifndef RELIEF_ROS_MESSAGES_POINT_CLOUD_H
#define RELIEF_ROS_MESSAGES_POINT_CLOUD_H

#include "ros/messages/range_message.h"

relief_status relief_decode_point_cloud(message_reader *reader, range_message *range, relief_error *error);
relief_status relief_decode_livox(message_reader *reader, range_message *range, relief_error *error);

/* A codec that Relief lacks, such as Draco, gives RELIEF_NO_RESULT. */
relief_status relief_decode_compressed_cloud(message_reader *reader, buffer *scratch, range_message *range,
                                             relief_error *error);

#endif
