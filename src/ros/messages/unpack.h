/* Decompresses the payload of the zstd and zlib plugins of image_transport and point_cloud_transport. */
#ifndef RELIEF_ROS_MESSAGES_UNPACK_H
#define RELIEF_ROS_MESSAGES_UNPACK_H

#include "base/buffer.h"
#include "formats/common/bytes.h"

/* Tells whether a message's `format` field names one of those plugins. */
bool relief_is_packed_format(const char *format);

/* Data that unpacks to more than `max_size` bytes is refused as damaged. */
relief_status relief_unpack(bytes packed, uint64_t max_size, buffer *unpacked, relief_error *error);

#endif
