/* The RVL codec for depth images, from Wilson, "Fast Lossless Depth Image Compression", 2017. */
#ifndef RELIEF_ROS_MESSAGES_RVL_H
#define RELIEF_ROS_MESSAGES_RVL_H

#include "base/error.h"
#include "formats/common/bytes.h"

relief_status relief_decompress_rvl(bytes data, uint16_t *pixels, size_t count, relief_error *error);

#endif
