/* The message types that Relief reads. */
#ifndef RELIEF_ROS_MESSAGES_KINDS_H
#define RELIEF_ROS_MESSAGES_KINDS_H

#include "formats/bag/bag.h"

typedef enum message_kind {
    KIND_OTHER,
    KIND_UNREADABLE, /* it holds ranges, in a type that Relief cannot decode */
    KIND_CLOUD,
    KIND_COMPRESSED_CLOUD,
    KIND_LIVOX,
    KIND_IMAGE,
    KIND_COMPRESSED_IMAGE,
    KIND_CAMERA_INFO,
    KIND_DEPTH_UNITS, /* the depth scale in a recording of the RealSense SDK */
    KIND_TRANSFORMS,
    KIND_ODOMETRY,
    KIND_POSE,
    KIND_IMU
} message_kind;

/* `type` may be spelt as in ROS 1, ROS 2 or DDS. */
message_kind relief_message_kind(const char *topic, const char *type, wire_format format);

static inline bool is_lidar_kind(message_kind kind) {
    return kind == KIND_CLOUD || kind == KIND_COMPRESSED_CLOUD || kind == KIND_LIVOX;
}
static inline bool is_camera_kind(message_kind kind) { return kind == KIND_IMAGE || kind == KIND_COMPRESSED_IMAGE; }
static inline bool is_range_kind(message_kind kind) { return is_lidar_kind(kind) || is_camera_kind(kind); }
static inline bool is_pose_kind(message_kind kind) { return kind == KIND_ODOMETRY || kind == KIND_POSE; }

#endif
