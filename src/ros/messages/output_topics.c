/* The table of output topics. A definition lists a type's own fields, and then those of each type that it uses. */
#include "ros/messages/output_topics.h"

#define USES(type, fields)                                                                                             \
    "================================================================================\nMSG: " type "\n" fields
#define USES_HEADER                                                                                                    \
    USES("std_msgs/Header", "builtin_interfaces/Time stamp\nstring frame_id\n")                                        \
    USES("builtin_interfaces/Time", "int32 sec\nuint32 nanosec\n")
#define USES_QUATERNION USES("geometry_msgs/Quaternion", "float64 x\nfloat64 y\nfloat64 z\nfloat64 w\n")
#define USES_POSE                                                                                                      \
    USES("geometry_msgs/Pose", "geometry_msgs/Point position\ngeometry_msgs/Quaternion orientation\n")                 \
    USES("geometry_msgs/Point", "float64 x\nfloat64 y\nfloat64 z\n") USES_QUATERNION

// clang-format off
const output_topic relief_output_topics[OUTPUT_TOPIC_COUNT] = {
    [OUTPUT_GRID_MAP] = {
        .name = "~/grid_map",
        .type = "grid_map_msgs/msg/GridMap",
        .definition =
            "std_msgs/Header header\ngrid_map_msgs/GridMapInfo info\nstring[] layers\nstring[] basic_layers\n"
            "std_msgs/Float32MultiArray[] data\nuint16 outer_start_index\nuint16 inner_start_index\n"
            USES("grid_map_msgs/GridMapInfo",
                 "float64 resolution\nfloat64 length_x\nfloat64 length_y\ngeometry_msgs/Pose pose\n")
            USES("std_msgs/Float32MultiArray", "std_msgs/MultiArrayLayout layout\nfloat32[] data\n")
            USES("std_msgs/MultiArrayLayout", "std_msgs/MultiArrayDimension[] dim\nuint32 data_offset\n")
            USES("std_msgs/MultiArrayDimension", "string label\nuint32 size\nuint32 stride\n")
            USES_HEADER USES_POSE,
        .dds_type = "grid_map_msgs::msg::dds_::GridMap_",
        .type_hash = "343b0e72887541beda6b035cc053f2d6fffaad9d6dcb2773c15a808dfca31fde",
        .is_large = true},
    [OUTPUT_OCCUPANCY] = {
        .name = "~/occupancy",
        .type = "nav_msgs/msg/OccupancyGrid",
        .definition =
            "std_msgs/Header header\nnav_msgs/MapMetaData info\nint8[] data\n"
            USES("nav_msgs/MapMetaData", "builtin_interfaces/Time map_load_time\nfloat32 resolution\nuint32 width\n"
                                         "uint32 height\ngeometry_msgs/Pose origin\n")
            USES_HEADER USES_POSE,
        .dds_type = "nav_msgs::msg::dds_::OccupancyGrid_",
        .type_hash = "8d348150c12913a31ee0ec170fbf25089e4745d17035792a1ba94d6f0bc0cfc7",
        .is_large = true},
    [OUTPUT_TRANSFORMS] = {
        .name = "/tf",
        .type = "tf2_msgs/msg/TFMessage",
        .definition =
            "geometry_msgs/TransformStamped[] transforms\n"
            USES("geometry_msgs/TransformStamped",
                 "std_msgs/Header header\nstring child_frame_id\ngeometry_msgs/Transform transform\n")
            USES("geometry_msgs/Transform", "geometry_msgs/Vector3 translation\ngeometry_msgs/Quaternion rotation\n")
            USES("geometry_msgs/Vector3", "float64 x\nfloat64 y\nfloat64 z\n")
            USES_QUATERNION USES_HEADER,
        .dds_type = "tf2_msgs::msg::dds_::TFMessage_",
        .type_hash = "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
        .delivery = DELIVERY_RELIABLE,
        .is_optional = true},
    [OUTPUT_ODOMETRY] = {
        .name = "~/odometry",
        .type = "nav_msgs/msg/Odometry",
        .dds_type = "nav_msgs::msg::dds_::Odometry_",
        .type_hash = "3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0",
        .delivery = DELIVERY_RELIABLE,
        .is_optional = true},
    [OUTPUT_DIAGNOSTICS] = {
        .name = "/diagnostics",
        .type = "diagnostic_msgs/msg/DiagnosticArray",
        .dds_type = "diagnostic_msgs::msg::dds_::DiagnosticArray_",
        .type_hash = "5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e"},
    [OUTPUT_FOOTHOLDS] = {
        .name = "~/footholds",
        .type = "visualization_msgs/msg/MarkerArray",
        .dds_type = "visualization_msgs::msg::dds_::MarkerArray_",
        .type_hash = "86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf",
        .is_large = true},
    [OUTPUT_ROBOT_DIAGNOSTICS] = {
        .name = "diagnostics",
        .type = "diagnostic_msgs/msg/DiagnosticArray",
        .dds_type = "diagnostic_msgs::msg::dds_::DiagnosticArray_",
        .type_hash = "5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e",
        .is_optional = true},
    [OUTPUT_HEARTBEAT] = {
        .name = "~/heartbeat",
        .type = "sensor_msgs/msg/PointCloud2",
        .dds_type = "sensor_msgs::msg::dds_::PointCloud2_",
        .type_hash = "9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5",
        .delivery = DELIVERY_RELIABLE},
    [OUTPUT_TWIST] = {
        .name = "cmd_vel",
        .type = "geometry_msgs/msg/Twist",
        .dds_type = "geometry_msgs::msg::dds_::Twist_",
        .type_hash = "9c45bf16fe0983d80e3cfe750d6835843d265a9a6c46bd2e609fcddde6fb8d2a",
        .delivery = DELIVERY_RELIABLE,
        .is_optional = true},
    [OUTPUT_TWIST_STAMPED] = {
        .name = "cmd_vel",
        .type = "geometry_msgs/msg/TwistStamped",
        .dds_type = "geometry_msgs::msg::dds_::TwistStamped_",
        .type_hash = "5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64",
        .delivery = DELIVERY_RELIABLE,
        .is_optional = true},
    [OUTPUT_PATH] = {
        .name = "~/path",
        .type = "nav_msgs/msg/Path",
        .dds_type = "nav_msgs::msg::dds_::Path_",
        .type_hash = "1957a5bb3cee5da65c4e52e52b65a93df227efce4c20f8458b36e73066ca334b",
        .is_optional = true,
        .is_large = true},
    [OUTPUT_STATE] = {
        .name = "~/state",
        .type = "std_msgs/msg/String",
        .dds_type = "std_msgs::msg::dds_::String_",
        .type_hash = "df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18",
        .is_optional = true},
    [OUTPUT_STATE_MARKER] = {
        .name = "~/state_marker",
        .type = "visualization_msgs/msg/Marker",
        .dds_type = "visualization_msgs::msg::dds_::Marker_",
        .type_hash = "45b13ccf791f225962bf74e746f9644518855d783a6f42ba0cc14fde2b4f3ce0",
        .is_optional = true},
};
// clang-format on
