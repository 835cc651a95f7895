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
        .name = "/relief/grid_map",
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
        .type_hash = "343b0e72887541beda6b035cc053f2d6fffaad9d6dcb2773c15a808dfca31fde"},
    [OUTPUT_OCCUPANCY] = {
        .name = "/relief/occupancy",
        .type = "nav_msgs/msg/OccupancyGrid",
        .definition =
            "std_msgs/Header header\nnav_msgs/MapMetaData info\nint8[] data\n"
            USES("nav_msgs/MapMetaData", "builtin_interfaces/Time map_load_time\nfloat32 resolution\nuint32 width\n"
                                         "uint32 height\ngeometry_msgs/Pose origin\n")
            USES_HEADER USES_POSE,
        .dds_type = "nav_msgs::msg::dds_::OccupancyGrid_",
        .type_hash = "8d348150c12913a31ee0ec170fbf25089e4745d17035792a1ba94d6f0bc0cfc7"},
    [OUTPUT_TRANSFORMS] = {
        .name = "/tf",
        .type = "tf2_msgs/msg/TFMessage",
        .definition =
            "geometry_msgs/TransformStamped[] transforms\n"
            USES("geometry_msgs/TransformStamped",
                 "std_msgs/Header header\nstring child_frame_id\ngeometry_msgs/Transform transform\n")
            USES("geometry_msgs/Transform", "geometry_msgs/Vector3 translation\ngeometry_msgs/Quaternion rotation\n")
            USES("geometry_msgs/Vector3", "float64 x\nfloat64 y\nfloat64 z\n")
            USES_QUATERNION USES_HEADER},
    [OUTPUT_DIAGNOSTICS] = {
        .name = "/diagnostics",
        .type = "diagnostic_msgs/msg/DiagnosticArray",
        .dds_type = "diagnostic_msgs::msg::dds_::DiagnosticArray_",
        .type_hash = "5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e"},
    [OUTPUT_FOOTHOLDS] = {
        .name = "/relief/footholds",
        .type = "visualization_msgs/msg/MarkerArray",
        .dds_type = "visualization_msgs::msg::dds_::MarkerArray_",
        .type_hash = "86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf"},
};
// clang-format on
