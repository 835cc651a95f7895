/* Tells a message's kind from its type and its topic. */
#include "ros/messages/kinds.h"

#include <string.h>

#include "base/portable.h"
#include "formats/text/text.h"

typedef struct known_type {
    const char *package_prefix;
    const char *name;
    const char *topic_suffix;
    message_kind kind;
} known_type;

/* The first row that matches wins. */
static const known_type KNOWN_TYPES[] = {
    {"sensor_msgs", "PointCloud2", "", KIND_CLOUD},
    {"livox", "CustomMsg", "", KIND_LIVOX},
    {"sensor_msgs", "Image", "", KIND_IMAGE},
    {"sensor_msgs", "CompressedImage", "compressedDepth", KIND_COMPRESSED_DEPTH},
    {"sensor_msgs", "CameraInfo", "", KIND_CAMERA_INFO},
    {"std_msgs", "Float32", "/option/Depth Units/value", KIND_DEPTH_UNITS},
    {"std_msgs", "Float32", "/option/Depth_Units/value", KIND_DEPTH_UNITS},
    {"tf", "TFMessage", "", KIND_TRANSFORMS},
    {"nav_msgs", "Odometry", "", KIND_ODOMETRY},
    {"geometry_msgs", "PoseStamped", "", KIND_POSE},
};

/* One type is spelt "tf2_msgs/TFMessage", "tf2_msgs/msg/TFMessage" or "tf2_msgs::msg::dds_::TFMessage_".
 * Letter case is ignored, since ROS 1 also had "tf/tfMessage". */
static bool is_type(const char *type, const known_type *known) {
    if (strncmp(type, known->package_prefix, strlen(known->package_prefix)) != 0) return false;
    const char *name = type + strlen(type);
    while (name > type && name[-1] != '/' && name[-1] != ':')
        name--;
    size_t length = strlen(known->name);
    if (strncasecmp(name, known->name, length) != 0) return false;
    return !name[length] || strcmp(name + length, "_") == 0;
}

message_kind relief_message_kind(const char *topic, const char *type) {
    for (int i = 0; i < LENGTH(KNOWN_TYPES); i++) {
        const known_type *known = &KNOWN_TYPES[i];
        if (is_type(type, known) && relief_has_suffix(topic, known->topic_suffix)) return known->kind;
    }
    return KIND_OTHER;
}
