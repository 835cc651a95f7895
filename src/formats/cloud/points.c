#include "formats/cloud/points.h"

#include "base/portable.h"
#include "formats/common/bytes.h"

#define LONGEST_SWEEP 1.0 /* seconds */

int relief_point_field_named(const char *name, size_t length) {
    static const char *const names[] = {"x", "y", "z", "t", "time", "timestamp", "offset_time", "time_stamp"};
    for (int i = 0; i < LENGTH(names); i++)
        if (strlen(names[i]) == length && strncasecmp(name, names[i], length) == 0) return min_int(i, POINT_TIME);
    return -1;
}

static inline double value_of(const point_field *field, const uint8_t *value, bool big_endian) {
    bytes from = {.data = value, .size = field->size, .big_endian = big_endian};
    if (field->kind == 'F') return field->size == sizeof(float) ? take_f32(&from) : take_f64(&from);
    uint64_t whole = field->size == sizeof(uint32_t) ? take_u32(&from) : take_unsigned(&from, field->size);
    size_t unused_bits = (64 - 8 * field->size) % 64;
    return field->kind == 'U' ? (double)whole : (double)((int64_t)(whole << unused_bits) >> unused_bits);
}

double relief_point_value(const point_field *field, const uint8_t *value, bool big_endian) {
    return value_of(field, value, big_endian);
}

static double since_stamp(double seconds, double stamp) {
    return fabs(seconds - stamp) < fabs(seconds) ? seconds - stamp : seconds;
}

/* Their sizes tell the four kinds apart. A time that is none of them is on another clock, and of no use. */
double relief_point_seconds(const point_field *field, double value, double stamp) {
    double seconds = field->kind == 'F' ? since_stamp(value, stamp) : INFINITY;
    if (!(fabs(seconds) < LONGEST_SWEEP)) seconds = since_stamp(1e-9 * value, stamp);
    return fabs(seconds) < LONGEST_SWEEP ? seconds : 0;
}

relief_cloud relief_packed_cloud(const buffer *packed, bool has_times) {
    relief_cloud cloud = {
        .points = packed->data, .count = packed->size / sizeof(packed_point), .point_bytes = sizeof(packed_point)};
    if (has_times)
        cloud.time.format = RELIEF_TIME_F32, cloud.time.offset = POINT_TIME * sizeof(float), cloud.time.scale = 1;
    return cloud;
}

static relief_status check_layout(const point_layout *layout, size_t size, relief_error *error) {
    double count = (double)layout->columns * (double)layout->rows;
    if (count > RELIEF_MAX_POINTS)
        return REFUSE(error, "it has %.0f points, but a scan may have %d", count, RELIEF_MAX_POINTS);
    for (int k = 0; k < POINT_FIELDS && count; k++) {
        const point_field *f = &layout->fields[k];
        if (!f->kind && k != POINT_TIME) return REFUSE(error, "its points need the fields x, y and z");
        double row_end = (double)f->offset + (double)f->stride * (double)(layout->columns - 1) + (double)f->size;
        bool overlaps = f->stride < f->size || (layout->rows > 1 && (double)layout->row_bytes < row_end);
        if (f->kind && (overlaps || row_end + (double)layout->row_bytes * (double)(layout->rows - 1) > (double)size))
            return REFUSE(error, "its %zu bytes do not hold %.0f points of the layout that it gives", size, count);
    }
    return RELIEF_OK;
}

static void pack_row(const point_layout *layout, const uint8_t *row, double stamp, const double origin[3],
                     packed_point *out) {
    for (int k = 0; k < POINT_FIELDS; k++) {
        const point_field f = layout->fields[k];
        const uint8_t *in = row + f.offset;
        bool swapped = layout->big_endian;
        size_t count = layout->columns;
        if (!f.kind)
            for (size_t i = 0; i < count; i++)
                out[i][k] = 0;
        else if (k == POINT_TIME)
            for (size_t i = 0; i < count; i++)
                out[i][k] = (float)relief_point_seconds(&f, value_of(&f, in + i * f.stride, swapped), stamp);
        else if (f.kind == 'F' && f.size == sizeof(float) && !swapped && origin[k] == 0)
            for (size_t i = 0; i < count; i++)
                memcpy(&out[i][k], in + i * f.stride, sizeof(float));
        else
            for (size_t i = 0; i < count; i++)
                out[i][k] = (float)(value_of(&f, in + i * f.stride, swapped) - origin[k]);
    }
}

relief_status relief_pack_points(const point_layout *layout, const uint8_t *data, size_t size, double stamp,
                                 const double origin[3], buffer *packed, relief_error *error) {
    TRY(check_layout(layout, size, error));
    TRY(relief_buffer_resize(packed, layout->columns * layout->rows * sizeof(packed_point), error));
    for (size_t row = 0; layout->columns && row < layout->rows; row++)
        pack_row(layout, data + row * layout->row_bytes, stamp, origin,
                 (packed_point *)packed->data + row * layout->columns);
    return RELIEF_OK;
}
