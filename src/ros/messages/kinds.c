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
    {"point_cloud_interfaces", "CompressedPointCloud2", "", KIND_COMPRESSED_CLOUD},
    {"livox", "CustomMsg", "", KIND_LIVOX},
    {"sensor_msgs", "Image", "", KIND_IMAGE},
    {"sensor_msgs", "CompressedImage", "", KIND_COMPRESSED_IMAGE},
    {"sensor_msgs", "CameraInfo", "", KIND_CAMERA_INFO},
    {"std_msgs", "Float32", "/option/Depth Units/value", KIND_DEPTH_UNITS},
    {"std_msgs", "Float32", "/option/Depth_Units/value", KIND_DEPTH_UNITS},
    {"tf", "TFMessage", "", KIND_TRANSFORMS},
    {"nav_msgs", "Odometry", "", KIND_ODOMETRY},
    {"geometry_msgs", "PoseStamped", "", KIND_POSE},
    {"sensor_msgs", "Imu", "", KIND_IMU},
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

static bool type_ends_with(const char *type, const char *ending) {
    size_t type_length = strlen(type) - relief_has_suffix(type, "_");
    size_t length = strlen(ending);
    return type_length >= length && strncasecmp(type + type_length - length, ending, length) == 0;
}

/* These are older and foreign cloud types, 2-D scans, and the raw packets of Velodyne, Hesai and RoboSense lidars.
 * Other types, such as a video stream or Ouster's packets, carry ranges only if the topic's name says so. */
static bool holds_ranges(const char *topic, const char *type) {
    static const char *const range_types[] = {"PointCloud", "PointCloud2", "LaserScan",     "VelodyneScan",
                                              "PandarScan", "UdpFrame",    "RslidarScan",   "RslidarPacket",
                                              "RGBD",       "RGBDImage",   "DisparityImage"};
    static const char *const general_types[] = {"Image", "Video", "Packet", "PacketMsg", "CustomMsg"};
    for (int i = 0; i < LENGTH(range_types); i++)
        if (type_ends_with(type, range_types[i])) return true;
    if (!strcasestr(topic, "depth") && !strcasestr(topic, "lidar")) return false;
    for (int i = 0; i < LENGTH(general_types); i++)
        if (type_ends_with(type, general_types[i])) return true;
    return false;
}

message_kind relief_message_kind(const char *topic, const char *type, wire_format format) {
    /* A Relief node's heartbeat is a cloud, but it is no sensor's. */
    if (relief_has_suffix(topic, "/heartbeat")) return KIND_OTHER;
    for (int i = 0; format != WIRE_OTHER && i < LENGTH(KNOWN_TYPES); i++) {
        const known_type *known = &KNOWN_TYPES[i];
        if (is_type(type, known) && relief_has_suffix(topic, known->topic_suffix)) return known->kind;
    }
    return holds_ranges(topic, type) ? KIND_UNREADABLE : KIND_OTHER;
}
