/* Decodes PointCloud2, point_cloud_transport's CompressedPointCloud2, and Livox's CustomMsg. */
#include "ros/messages/point_cloud.h"

#include "base/portable.h"
#include "formats/cloud/fields.h"
#include "ros/messages/unpack.h"

/* Metres. Up to here a float resolves 0.1 mm, so nearer points need no origin of their own. */
#define FAR_COORDINATE 1000

/* In Livox's tag, bits 0 and 1 mark noise between adjacent objects, and bits 2 and 3 mark rain, fog and dust.
 * The Mid-360's protocol and the older lidars' manuals grade that noise in opposite orders, so any mark counts. */
#define LIVOX_NOISE_BITS 0x0F

typedef struct cloud_format {
    point_layout layout;
    size_t point_step;
    bool has_tag, has_line; /* fields of one byte; only Livox's drivers write both */
    size_t tag_offset;
    field_table named;
} cloud_format;

/* Indexed by PointField's datatype. */
static const point_field DATATYPES[] = {
    [1] = {.kind = 'I', .size = 1},  [2] = {.kind = 'U', .size = 1}, [3] = {.kind = 'I', .size = 2},
    [4] = {.kind = 'U', .size = 2},  [5] = {.kind = 'I', .size = 4}, [6] = {.kind = 'U', .size = 4},
    [7] = {.kind = 'F', .size = 4},  [8] = {.kind = 'F', .size = 8}, [9] = {.kind = 'I', .size = 8},
    [10] = {.kind = 'U', .size = 8},
};

static void read_point_field(message_reader *reader, cloud_format *format) {
    bytes name = message_string(reader);
    size_t offset = message_u32(reader);
    size_t datatype = message_u8(reader);
    message_u32(reader); /* count; only the first value is used */
    if (datatype >= LENGTH(DATATYPES)) return;
    if (DATATYPES[datatype].size == 1 && bytes_are(name, "line")) format->has_line = true;
    if (DATATYPES[datatype].size == 1 && bytes_are(name, "tag")) {
        format->has_tag = true;
        format->tag_offset = offset;
    }
    point_field at = DATATYPES[datatype];
    at.offset = offset;
    if (at.kind) relief_name_field(&format->named, (const char *)name.data, name.size, at);
    int field = relief_point_field_named((const char *)name.data, name.size);
    if (field < 0) return;
    /* A field of one or two bytes is too small for seconds or nanoseconds. */
    if (field == POINT_TIME && DATATYPES[datatype].size < sizeof(float)) return;
    format->layout.fields[field] = at;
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

/* A point that is NaN is counted as invalid, and casts no ray. */
static void remove_tagged_noise(const cloud_format *format, bytes data, packed_point *points) {
    const point_layout *layout = &format->layout;
    for (size_t row = 0; row < layout->rows; row++)
        for (size_t column = 0; column < layout->columns; column++) {
            size_t offset = row * layout->row_bytes + column * format->point_step + format->tag_offset;
            if (offset >= data.size || !(data.data[offset] & LIVOX_NOISE_BITS)) continue;
            for (int k = 0; k < 3; k++)
                points[row * layout->columns + column][k] = NAN;
        }
}

static relief_status copy_points(cloud_format *format, bytes data, range_message *range, relief_error *error) {
    point_layout *layout = &format->layout;
    /* Some drivers leave row_step at 0, or set it to the size of the whole cloud. */
    size_t tight_row_bytes = layout->columns * format->point_step;
    if (data.size == layout->rows * tight_row_bytes) layout->row_bytes = tight_row_bytes;
    for (int k = 0; k < POINT_FIELDS; k++)
        layout->fields[k].stride = format->point_step;
    for (int k = 0; k < 3; k++)
        range->origin[k] = choose_origin(&layout->fields[k], data, layout->big_endian);
    TRY(relief_pack_points(layout, data.data, data.size, range->header.stamp, range->origin, &range->data, error));
    range->frame.cloud = relief_packed_cloud(&range->data, layout->fields[POINT_TIME].kind);
    if (format->has_tag && format->has_line && range->frame.cloud.count)
        remove_tagged_noise(format, data, range->data.data);
    return relief_take_fields(range->request, &format->named, layout, data.data, data.size, &range->frame.cloud,
                              &range->fields, error);
}

/* Reads the fields from `height` to `row_step`, which a compressed cloud shares with a plain one. */
static cloud_format read_cloud_format(message_reader *reader) {
    cloud_format format = {0};
    format.layout.rows = message_u32(reader);
    format.layout.columns = message_u32(reader);
    uint32_t field_count = message_u32(reader);
    for (uint32_t i = 0; i < field_count && !reader->rest.cut; i++)
        read_point_field(reader, &format);
    format.layout.big_endian = message_u8(reader);
    format.point_step = message_u32(reader);
    format.layout.row_bytes = message_u32(reader);
    return format;
}

relief_status relief_decode_point_cloud(message_reader *reader, range_message *range, relief_error *error) {
    cloud_format format = read_cloud_format(reader);
    bytes data = message_bytes(reader);
    TRY(message_check(reader, error));
    return copy_points(&format, data, range, error);
}

relief_status relief_decode_compressed_cloud(message_reader *reader, buffer *scratch, range_message *range,
                                             relief_error *error) {
    cloud_format format = read_cloud_format(reader);
    bytes packed = message_bytes(reader);
    message_u8(reader); /* is_dense */
    char codec[MAX_ENCODING_BYTES];
    message_text(reader, codec, sizeof codec);
    TRY(message_check(reader, error));
    if (!relief_is_packed_format(codec))
        return FAIL(error, RELIEF_NO_RESULT,
                    "its format is \"%s\", which Relief cannot read; record the raw, zstd or zlib topic", codec);

    size_t row_bytes = format.layout.columns * format.point_step;
    if (format.layout.row_bytes > row_bytes) row_bytes = format.layout.row_bytes;
    TRY(relief_unpack(packed, format.layout.rows * row_bytes, scratch, error));
    return copy_points(&format, bytes_of(scratch->data, scratch->size), range, error);
}

/* A CustomPoint is offset_time, x, y and z of four bytes each, and then reflectivity, tag and line of one byte each. */
relief_status relief_decode_livox(message_reader *reader, range_message *range, relief_error *error) {
    enum { REFLECTIVITY_OFFSET = 16, TAG_OFFSET = 17, ROS1_POINT_STEP = 19, CDR_POINT_STEP = 20 };
    cloud_format format = {.layout = {.fields = {[POINT_TIME] = {.kind = 'U', .size = 4, .offset = 0},
                                                 [POINT_X] = {.kind = 'F', .size = 4, .offset = 4},
                                                 [POINT_Y] = {.kind = 'F', .size = 4, .offset = 8},
                                                 [POINT_Z] = {.kind = 'F', .size = 4, .offset = 12}},
                                      .big_endian = reader->rest.big_endian,
                                      .rows = 1},
                           .point_step = reader->is_cdr ? CDR_POINT_STEP : ROS1_POINT_STEP,
                           .has_tag = true,
                           .has_line = true,
                           .tag_offset = TAG_OFFSET};
    /* The driver's PointCloud2 has the same number under the second name. */
    point_field reflectivity = {.kind = 'U', .size = 1, .offset = REFLECTIVITY_OFFSET};
    relief_name_field(&format.named, "reflectivity", strlen("reflectivity"), reflectivity);
    relief_name_field(&format.named, "intensity", strlen("intensity"), reflectivity);
    message_u64(reader);          /* timebase, which equals the stamp */
    message_u32(reader);          /* point_num */
    take_bytes(&reader->rest, 4); /* lidar_id and rsvd */
    format.layout.columns = message_u32(reader);
    TRY(message_check(reader, error));
    return copy_points(&format, reader->rest, range, error);
}
