#include "ros/encode.h"

#include <stdio.h>

#include "base/c_locale.h"
#include "base/portable.h"
#include "formats/nav2/occupancy.h"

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
const sent_topic relief_sent_topics[SENT_KINDS] = {
    {"/relief/grid_map", "grid_map_msgs/msg/GridMap",
     "std_msgs/Header header\ngrid_map_msgs/GridMapInfo info\nstring[] layers\nstring[] basic_layers\n"
     "std_msgs/Float32MultiArray[] data\nuint16 outer_start_index\nuint16 inner_start_index\n"
     USES("grid_map_msgs/GridMapInfo", "float64 resolution\nfloat64 length_x\nfloat64 length_y\ngeometry_msgs/Pose pose\n")
     USES("std_msgs/Float32MultiArray", "std_msgs/MultiArrayLayout layout\nfloat32[] data\n")
     USES("std_msgs/MultiArrayLayout", "std_msgs/MultiArrayDimension[] dim\nuint32 data_offset\n")
     USES("std_msgs/MultiArrayDimension", "string label\nuint32 size\nuint32 stride\n")
     USES_HEADER USES_POSE},
    {"/relief/occupancy", "nav_msgs/msg/OccupancyGrid",
     "std_msgs/Header header\nnav_msgs/MapMetaData info\nint8[] data\n"
     USES("nav_msgs/MapMetaData", "builtin_interfaces/Time map_load_time\nfloat32 resolution\nuint32 width\n"
                                  "uint32 height\ngeometry_msgs/Pose origin\n")
     USES_HEADER USES_POSE},
    {"/tf", "tf2_msgs/msg/TFMessage",
     "geometry_msgs/TransformStamped[] transforms\n"
     USES("geometry_msgs/TransformStamped", "std_msgs/Header header\nstring child_frame_id\ngeometry_msgs/Transform transform\n")
     USES("geometry_msgs/Transform", "geometry_msgs/Vector3 translation\ngeometry_msgs/Quaternion rotation\n")
     USES("geometry_msgs/Vector3", "float64 x\nfloat64 y\nfloat64 z\n")
     USES_QUATERNION USES_HEADER},
    {"/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", NULL},
};
// clang-format on

enum { OPENING_BYTES = 4 }; /* alignment is counted from after them */

static void begin(packer *out) { out->data.size = 0, out->failed = false, pack_bytes(out, "\0\1\0\0", OPENING_BYTES); }

static void put(packer *out, const void *value, size_t size) {
    pack_number(out, 0, (OPENING_BYTES - out->data.size) & (size - 1)), pack_bytes(out, value, size);
}

static void put_count(packer *out, size_t count) { put(out, &(uint32_t){(uint32_t)count}, sizeof(uint32_t)); }

static void put_doubles(packer *out, const double *values, int count) {
    for (int i = 0; i < count; i++)
        put(out, &values[i], sizeof *values);
}

static void put_string(packer *out, const char *text) {
    put_count(out, strlen(text) + 1), pack_bytes(out, text, strlen(text) + 1);
}

static void put_time(packer *out, double time) {
    uint64_t nanoseconds = relief_nanoseconds(time);
    put_count(out, nanoseconds / 1000000000), put_count(out, nanoseconds % 1000000000);
}

static void put_header(packer *out, stamp at) {
    put_time(out, at.time), put_string(out, *at.frame ? at.frame : "odom");
}

/* RTPS sends whole words. */
static relief_status finish(packer *out, relief_error *error) {
    pack_number(out, 0, (0 - out->data.size) & 3);
    return pack_check(out, error);
}

static relief_status get_layer(relief_map *map, relief_layer layer, relief_grid *grid, relief_error *error) {
    relief_frame_report report;
    *grid = relief_map_layer(map, layer);
    if (!grid->values) TRY(relief_map_report(map, &report, error));
    return grid->values ? RELIEF_OK : OUT_OF_MEMORY(error);
}

/* A GridMap's matrix is column-major, with rows along -x and columns along -y: that is Relief's order, backwards. */
static void put_matrix(packer *out, relief_layer layer, const relief_grid *grid) {
    size_t cells = (size_t)grid->width * (size_t)grid->height;
    put_count(out, 2);
    put_string(out, "column_index"), put_count(out, (size_t)grid->height), put_count(out, cells);
    put_string(out, "row_index"), put_count(out, (size_t)grid->width), put_count(out, (size_t)grid->width);
    put_count(out, 0), put_count(out, cells);
    float *values = pack_room(out, cells * sizeof *values);
    const float *floats = grid->values;
    const uint8_t *costs = grid->values;
    if (values && relief_layer_describe(layer).value_bytes == sizeof *floats)
        for (size_t i = 0; i < cells; i++)
            values[cells - 1 - i] = floats[i];
    else if (values)
        for (size_t i = 0; i < cells; i++)
            values[cells - 1 - i] = costs[i] == RELIEF_COST_UNKNOWN ? NAN : (float)costs[i];
}

relief_status relief_encode_grid_map(packer *out, relief_map *map, stamp at, relief_error *error) {
    static const relief_layer layers[] = {RELIEF_LAYER_ELEVATION, RELIEF_LAYER_VARIANCE,  RELIEF_LAYER_SLOPE,
                                          RELIEF_LAYER_STEP,      RELIEF_LAYER_ROUGHNESS, RELIEF_LAYER_COST};
    relief_grid grid;
    TRY(get_layer(map, RELIEF_LAYER_COST, &grid, error));
    double length[2] = {grid.width * grid.resolution, grid.height * grid.resolution};
    begin(out), put_header(out, at);
    put_doubles(out, (double[]){grid.resolution, length[0], length[1]}, 3);
    put_doubles(out, (double[]){grid.origin[0] + length[0] / 2, grid.origin[1] + length[1] / 2, 0, 0, 0, 0, 1}, 7);
    put_count(out, LENGTH(layers));
    for (int i = 0; i < LENGTH(layers); i++)
        put_string(out, relief_layer_describe(layers[i]).name);
    put_count(out, 1), put_string(out, relief_layer_describe(RELIEF_LAYER_ELEVATION).name);
    put_count(out, LENGTH(layers));
    for (int i = 0; i < LENGTH(layers); i++) {
        TRY(get_layer(map, layers[i], &grid, error));
        put_matrix(out, layers[i], &grid);
    }
    put_count(out, 0); /* both start indices */
    return finish(out, error);
}

relief_status relief_encode_occupancy(packer *out, relief_map *map, stamp at, double height, relief_error *error) {
    relief_grid cost;
    TRY(get_layer(map, RELIEF_LAYER_COST, &cost, error));
    size_t cells = (size_t)cost.width * (size_t)cost.height;
    begin(out), put_header(out, at), put_time(out, at.time);
    put(out, &(float){(float)cost.resolution}, sizeof(float)), put_count(out, (size_t)cost.width),
        put_count(out, (size_t)cost.height);
    put_doubles(out, (double[]){cost.origin[0], cost.origin[1], height, 0, 0, 0, 1}, 7), put_count(out, cells);
    uint8_t *values = pack_room(out, cells);
    for (size_t i = 0; values && i < cells; i++)
        values[i] = occupancy_of(((const uint8_t *)cost.values)[i]);
    return finish(out, error);
}

relief_status relief_encode_transform(packer *out, stamp at, const char *child, const relief_pose *pose,
                                      relief_error *error) {
    begin(out), put_count(out, 1), put_header(out, at), put_string(out, child);
    put_doubles(out, pose->position, 3), put_doubles(out, pose->orientation, 4);
    return finish(out, error);
}

relief_status relief_encode_diagnostics(packer *out, stamp at, bool is_well, const char *message,
                                        const diagnostic_value *values, int count, relief_error *error) {
    USE_C_LOCALE;
    enum { OK = 0, ERROR = 2 };
    begin(out), put_header(out, at), put_count(out, 1), pack_number(out, is_well ? OK : ERROR, 1);
    put_string(out, "relief: map"), put_string(out, message), put_string(out, "relief"), put_count(out, (size_t)count);
    for (int i = 0; i < count; i++) {
        char value[32];
        snprintf(value, sizeof value, "%.10g", values[i].value);
        put_string(out, values[i].key), put_string(out, value);
    }
    return finish(out, error);
}

static void put_ids(packer *out, const uint8_t *guids, size_t count, size_t id_bytes) {
    for (size_t i = 0; i < count; i++)
        pack_bytes(out, guids + i * GUID_BYTES, GUID_BYTES), pack_number(out, 0, id_bytes - GUID_BYTES);
}

relief_status relief_encode_entities(packer *out, const node_entities *node, relief_error *error) {
    begin(out), put_ids(out, node->participant, 1, node->id_bytes);
    put_count(out, 1), put_string(out, "/"), put_string(out, node->name);
    put_count(out, node->reader_count), put_ids(out, node->readers, node->reader_count, node->id_bytes);
    put_count(out, node->writer_count), put_ids(out, node->writers, node->writer_count, node->id_bytes);
    return finish(out, error);
}
