/* Decodes the fields of points, for files and for ROS messages. */
#include "formats/cloud/points.h"

#include "base/portable.h"
#include "formats/common/bytes.h"

#define MAX_SWEEP_SECONDS 1.0 /* lidars sweep at 5 Hz or more, so a later point is on another clock */

int relief_point_field_named(const char *name, size_t length) {
    static const struct {
        const char *name;
        int field;
    } names[] = {{"x", POINT_X},
                 {"y", POINT_Y},
                 {"z", POINT_Z},
                 {"t", POINT_TIME},
                 {"time", POINT_TIME},
                 {"timestamp", POINT_TIME},
                 {"offset_time", POINT_TIME},
                 {"time_stamp", POINT_TIME}};
    for (int i = 0; i < LENGTH(names); i++)
        if (strlen(names[i].name) == length && strncasecmp(name, names[i].name, length) == 0) return names[i].field;
    return -1;
}

static inline double decode_value(const point_field *field, const uint8_t *value, bool big_endian) {
    bytes from = {.data = value, .size = field->size, .big_endian = big_endian};
    if (field->kind == 'F') return field->size == sizeof(float) ? take_f32(&from) : take_f64(&from);
    /* With a constant size, the common case compiles to a single load. */
    uint64_t bits = field->size == sizeof(uint32_t) ? take_u32(&from) : take_unsigned(&from, field->size);
    if (field->kind == 'U') return (double)bits;
    /* Shifting up and back down extends the sign. */
    size_t unused_bits = (64 - 8 * field->size) % 64;
    return (double)((int64_t)(bits << unused_bits) >> unused_bits);
}

double relief_point_value(const point_field *field, const uint8_t *value, bool big_endian) {
    return decode_value(field, value, big_endian);
}

void relief_point_values(const point_field *field, const uint8_t *first, bool big_endian, size_t count,
                         double *values) {
    const point_field copy = *field;
    for (size_t i = 0; i < count; i++)
        values[i] = decode_value(&copy, first + i * copy.stride, big_endian);
}

/* A time that is nearer to the stamp than to zero counts from the epoch. */
static double relative_to_stamp(double seconds, double stamp) {
    return fabs(seconds - stamp) < fabs(seconds) ? seconds - stamp : seconds;
}

/* Drivers write seconds or nanoseconds, from the scan's stamp or from the epoch. Only one of those four readings falls
 * within a sweep. An integer is never in seconds. */
double relief_point_seconds(const point_field *field, double value, double stamp) {
    double seconds = field->kind == 'F' ? relative_to_stamp(value, stamp) : INFINITY;
    if (!(fabs(seconds) < MAX_SWEEP_SECONDS)) seconds = relative_to_stamp(1e-9 * value, stamp);
    return fabs(seconds) < MAX_SWEEP_SECONDS ? seconds : 0;
}

relief_cloud relief_packed_cloud(const buffer *packed, bool has_times) {
    relief_cloud cloud = {
        .points = packed->data, .count = packed->size / sizeof(packed_point), .point_bytes = sizeof(packed_point)};
    if (has_times) {
        cloud.time.format = RELIEF_TIME_F32;
        cloud.time.offset = POINT_TIME * sizeof(float);
        cloud.time.scale = 1;
    }
    return cloud;
}

/* The sums are in doubles, so that a damaged layout cannot overflow them. */
bool relief_field_fits(const point_layout *layout, const point_field *field, size_t size) {
    double row_end =
        (double)field->offset + (double)field->stride * (double)(layout->columns - 1) + (double)field->size;
    bool values_overlap = field->stride < field->size;
    bool rows_overlap = layout->rows > 1 && (double)layout->row_bytes < row_end;
    double end = row_end + (double)layout->row_bytes * (double)(layout->rows - 1);
    return !values_overlap && !rows_overlap && end <= (double)size;
}

static relief_status check_layout(const point_layout *layout, size_t size, relief_error *error) {
    double count = (double)layout->columns * (double)layout->rows;
    if (count > RELIEF_MAX_POINTS)
        return REFUSE(error, "it has %.0f points, but a scan may have %d", count, RELIEF_MAX_POINTS);
    if (count == 0) return RELIEF_OK;
    for (int k = 0; k < POINT_FIELDS; k++) {
        const point_field *field = &layout->fields[k];
        if (!field->kind && k != POINT_TIME) return REFUSE(error, "its points need the fields x, y and z");
        if (field->kind && !relief_field_fits(layout, field, size))
            return REFUSE(error, "its %zu bytes do not hold %.0f points of the layout that it gives", size, count);
    }
    return RELIEF_OK;
}

/* Each case has a loop of its own, so that no loop has to test the field's type for every point. */
static void pack_row(const point_layout *layout, const uint8_t *row, double stamp, const double origin[3],
                     packed_point *out) {
    bool big_endian = layout->big_endian;
    size_t count = layout->columns;
    for (int k = 0; k < POINT_FIELDS; k++) {
        const point_field field = layout->fields[k];
        const uint8_t *in = row + field.offset;
        if (!field.kind) {
            for (size_t i = 0; i < count; i++)
                out[i][k] = 0;
        } else if (k == POINT_TIME) {
            for (size_t i = 0; i < count; i++) {
                double time = decode_value(&field, in + i * field.stride, big_endian);
                out[i][k] = (float)relief_point_seconds(&field, time, stamp);
            }
        } else if (field.kind == 'F' && field.size == sizeof(float) && !big_endian && origin[k] == 0) {
            for (size_t i = 0; i < count; i++)
                memcpy(&out[i][k], in + i * field.stride, sizeof(float));
        } else {
            for (size_t i = 0; i < count; i++)
                out[i][k] = (float)(decode_value(&field, in + i * field.stride, big_endian) - origin[k]);
        }
    }
}

relief_status relief_pack_points(const point_layout *layout, const uint8_t *data, size_t size, double stamp,
                                 const double origin[3], buffer *packed, relief_error *error) {
    TRY(check_layout(layout, size, error));
    TRY(relief_buffer_resize(packed, layout->columns * layout->rows * sizeof(packed_point), error));
    if (!layout->columns) return RELIEF_OK;
    packed_point *out = packed->data;
    for (size_t row = 0; row < layout->rows; row++)
        pack_row(layout, data + row * layout->row_bytes, stamp, origin, out + row * layout->columns);
    return RELIEF_OK;
}
