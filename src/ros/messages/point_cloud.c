/* Decodes PointCloud2 and Livox's CustomMsg. */
#include "ros/messages/point_cloud.h"

#include "base/portable.h"
#include "formats/cloud/points.h"

/* Metres. Up to here a float resolves 0.1 mm, so nearer points need no origin of their own. */
#define FAR_COORDINATE 1000

/* Indexed by PointField's datatype. */
static const point_field DATATYPES[] = {
    [1] = {.kind = 'I', .size = 1},  [2] = {.kind = 'U', .size = 1}, [3] = {.kind = 'I', .size = 2},
    [4] = {.kind = 'U', .size = 2},  [5] = {.kind = 'I', .size = 4}, [6] = {.kind = 'U', .size = 4},
    [7] = {.kind = 'F', .size = 4},  [8] = {.kind = 'F', .size = 8}, [9] = {.kind = 'I', .size = 8},
    [10] = {.kind = 'U', .size = 8},
};

static void read_point_field(message_reader *reader, point_layout *layout) {
    bytes name = message_string(reader);
    size_t offset = message_u32(reader);
    size_t datatype = message_u8(reader);
    message_u32(reader); /* count; only the first value is used */
    int field = relief_point_field_named((const char *)name.data, name.size);
    if (field < 0 || datatype >= LENGTH(DATATYPES)) return;
    /* A field of one or two bytes is too small for seconds or nanoseconds. */
    if (field == POINT_TIME && DATATYPES[datatype].size < sizeof(float)) return;
    layout->fields[field] = DATATYPES[datatype];
    layout->fields[field].offset = offset;
}

/* Doubles may be UTM coordinates. If the first real value on an axis is far out, it becomes the origin. */
static double choose_origin(const point_field *axis, bytes data, bool big_endian) {
    if (axis->size != sizeof(double) || !axis->stride) return 0;
    for (size_t offset = axis->offset; offset + axis->size <= data.size; offset += axis->stride) {
        double value = relief_point_value(axis, data.data + offset, big_endian);
        if (isfinite(value) && value != 0) return fabs(value) > FAR_COORDINATE ? value : 0;
    }
    return 0;
}

static relief_status copy_points(point_layout *layout, size_t point_step, bytes data, range_message *range,
                                 relief_error *error) {
    for (int k = 0; k < POINT_FIELDS; k++)
        layout->fields[k].stride = point_step;
    for (int k = 0; k < 3; k++)
        range->origin[k] = choose_origin(&layout->fields[k], data, layout->big_endian);
    TRY(relief_pack_points(layout, data.data, data.size, range->header.stamp, range->origin, &range->data, error));
    range->frame.cloud = relief_packed_cloud(&range->data, layout->fields[POINT_TIME].kind);
    return RELIEF_OK;
}

relief_status relief_decode_point_cloud(message_reader *reader, range_message *range, relief_error *error) {
    point_layout layout = {0};
    layout.rows = message_u32(reader);
    layout.columns = message_u32(reader);
    uint32_t field_count = message_u32(reader);
    for (uint32_t i = 0; i < field_count && !reader->rest.cut; i++)
        read_point_field(reader, &layout);
    layout.big_endian = message_u8(reader);
    size_t point_step = message_u32(reader);
    layout.row_bytes = message_u32(reader);
    bytes data = message_bytes(reader);
    TRY(message_check(reader, error));
    /* Some drivers leave row_step at 0, or set it to the size of the whole cloud. */
    if (data.size == layout.rows * layout.columns * point_step) layout.row_bytes = layout.columns * point_step;
    return copy_points(&layout, point_step, data, range, error);
}

/* A CustomPoint is offset_time, x, y and z of four bytes each, and then reflectivity, tag and line of one byte each. */
relief_status relief_decode_livox(message_reader *reader, range_message *range, relief_error *error) {
    enum { ROS1_POINT_STEP = 19, CDR_POINT_STEP = 20 };
    point_layout layout = {.fields = {[POINT_TIME] = {.kind = 'U', .size = 4, .offset = 0},
                                      [POINT_X] = {.kind = 'F', .size = 4, .offset = 4},
                                      [POINT_Y] = {.kind = 'F', .size = 4, .offset = 8},
                                      [POINT_Z] = {.kind = 'F', .size = 4, .offset = 12}},
                           .big_endian = reader->rest.big_endian,
                           .rows = 1};
    message_u64(reader);          /* timebase, which equals the stamp */
    message_u32(reader);          /* point_num */
    take_bytes(&reader->rest, 4); /* lidar_id and rsvd */
    layout.columns = message_u32(reader);
    TRY(message_check(reader, error));
    return copy_points(&layout, reader->is_cdr ? CDR_POINT_STEP : ROS1_POINT_STEP, reader->rest, range, error);
}
