/* Decoding the ROS messages that a map is made from. */
#ifndef RELIEF_ROS_MESSAGES_H
#define RELIEF_ROS_MESSAGES_H

#include <relief/rig.h>

#include "ros/wire.h"

typedef enum message_kind {
    KIND_OTHER,
    KIND_CLOUD,
    KIND_LIVOX,
    KIND_IMAGE,
    KIND_COMPRESSED_DEPTH,
    KIND_CAMERA_INFO,
    KIND_DEPTH_UNITS, /* the RealSense SDK's */
    KIND_TRANSFORMS,
    KIND_ODOMETRY,
    KIND_POSE
} message_kind;

/* `type` may be spelt as in ROS 1, ROS 2 or DDS. */
message_kind relief_message_kind(const char *topic, const char *type);

static inline bool is_lidar_kind(message_kind kind) { return kind == KIND_CLOUD || kind == KIND_LIVOX; }
static inline bool is_camera_kind(message_kind kind) { return kind == KIND_IMAGE || kind == KIND_COMPRESSED_DEPTH; }
static inline bool is_range_kind(message_kind kind) { return is_lidar_kind(kind) || is_camera_kind(kind); }
static inline bool is_pose_kind(message_kind kind) { return kind == KIND_ODOMETRY || kind == KIND_POSE; }

typedef struct stamped_pose {
    ros_header header;
    char child[LONGEST_NAME];
    relief_pose pose;
} stamped_pose;

/* A TransformStamped or the start of an Odometry, which are alike, or with `has_child` false a PoseStamped. */
relief_status relief_decode_pose(wire *w, bool has_child, stamped_pose *decoded, relief_error *error);

enum { MOST_COEFFICIENTS = 14 };

typedef struct camera_info {
    uint32_t width, height, binning[2], roi[4]; /* the region: x, y, height, width */
    char model[32];
    double d[MOST_COEFFICIENTS], k[9], p[12];
} camera_info;

relief_status relief_decode_camera_info(wire *w, ros_header *header, camera_info *info, relief_error *error);

/* OpenCV's k1 k2 p1 p2 k3 k4 k5 k6. The mapper knows only the first five, so images are straightened for it. */
typedef struct rational_lens {
    bool is_used;
    float d[8];
} rational_lens;

rational_lens relief_lens_of(const camera_info *info);

/* Sets the intrinsics of a camera whose width and height are known, and its distortion unless that is rational. */
relief_status relief_apply_camera_info(const camera_info *info, bool is_rectified, relief_sensor_config *camera,
                                       relief_error *error);

/* An image or a scan, with its own copy of the data. */
typedef struct range_frame {
    ros_header header;
    char encoding[32];
    relief_frame frame; /* without its sensor and pose */
    double origin[3];   /* that was taken from the points, so that doubles keep their digits */
    buffer data;
} range_frame;

/* An image that is not of depth is RELIEF_NO_RESULT, with its header and encoding read. */
relief_status relief_decode_image(wire *w, range_frame *f, relief_error *error);
relief_status relief_decode_compressed_depth(wire *w, range_frame *f, relief_error *error);
relief_status relief_decode_cloud(wire *w, range_frame *f, relief_error *error);
relief_status relief_decode_livox(wire *w, range_frame *f, relief_error *error);
relief_status relief_decode_range(message_kind kind, wire *w, range_frame *f, relief_error *error);

/* Makes the image that of a pinhole with the same intrinsics. It trades its memory with `spare`. */
relief_status relief_straighten_image(const relief_sensor_config *camera, const rational_lens *lens, range_frame *f,
                                      buffer *spare, relief_error *error);

#endif
