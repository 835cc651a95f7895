/* The Point Cloud Library's format, version 0.7: ascii, binary and binary_compressed. */
#include <lzf.h>

#include "base/rotation.h"
#include "io/formats.h"
#include "io/text.h"

enum { MOST_FIELDS = 64, MOST_COUNT = 4096, LZF_BEST_RATIO = 100 };
enum { X, Y, Z, TIME, WANTED };

typedef struct field {
    const char *name;
    char type;
    size_t size, count;
    size_t offset, column; /* within a point: in bytes, and in numbers */
} field;

typedef struct header {
    field fields[MOST_FIELDS];
    const field *wanted[WANTED];
    int field_count;
    size_t width, height, points, point_bytes, columns;
    double viewpoint[7]; /* tx ty tz qw qx qy qz */
    const char *encoding;
} header;

static relief_status read_count(const char *text, size_t most, size_t *count, relief_error *error) {
    double value;
    if (!text || !relief_parse_number(text, &value) || !(value >= 0 && value <= (double)most) || value != floor(value))
        return REFUSE(error, "\"%.40s\" is not a whole number from 0 to %zu", text ? text : "", most);
    *count = (size_t)value;
    return RELIEF_OK;
}

static relief_status read_field_line(header *h, const char *key, text_rows *rows, relief_error *error) {
    int i = 0;
    for (const char *text; (text = relief_text_next_field(rows)); i++) {
        if (i == MOST_FIELDS) return REFUSE(error, "a point may have at most %d fields", MOST_FIELDS);
        field *f = &h->fields[i];
        if (strcasecmp(key, "FIELDS") == 0) f->name = text, f->count = 1, h->field_count = i + 1;
        else if (strcasecmp(key, "TYPE") == 0) f->type = (char)(*text & ~0x20);
        else if (strcasecmp(key, "SIZE") == 0) TRY(read_count(text, 8, &f->size, error));
        else TRY(read_count(text, MOST_COUNT, &f->count, error));
    }
    return i == h->field_count ? RELIEF_OK
                               : REFUSE(error, "%s has %d entries, but FIELDS has %d", key, i, h->field_count);
}

static bool is_one_of(const char *text, const char *const *names) {
    while (*names && strcasecmp(text, *names) != 0) names++;
    return *names != NULL;
}

static relief_status read_header_line(header *h, text_rows *rows, relief_error *error) {
    const char *key = relief_text_next_field(rows);
    if (is_one_of(key, (const char *[]){"FIELDS", "SIZE", "TYPE", "COUNT", NULL}))
        return read_field_line(h, key, rows, error);
    const char *value = relief_text_next_field(rows);
    if (strcasecmp(key, "WIDTH") == 0) return read_count(value, RELIEF_MAX_POINTS, &h->width, error);
    if (strcasecmp(key, "HEIGHT") == 0) return read_count(value, RELIEF_MAX_POINTS, &h->height, error);
    if (strcasecmp(key, "POINTS") == 0) return read_count(value, RELIEF_MAX_POINTS, &h->points, error);
    if (strcasecmp(key, "DATA") == 0) h->encoding = value ? value : "";
    else if (strcasecmp(key, "VIEWPOINT") == 0) {
        for (int k = 0; k < 7; k++, value = relief_text_next_field(rows))
            if (!value || !relief_parse_number(value, &h->viewpoint[k]))
                return REFUSE(error, "VIEWPOINT needs 7 numbers");
        if (!is_unit_quaternion(h->viewpoint + 3)) return REFUSE(error, "VIEWPOINT does not end in a unit quaternion");
    } else if (strcasecmp(key, "VERSION") != 0) return REFUSE(error, "this is not a line of a PCD header");
    return RELIEF_OK;
}

static relief_status lay_out(header *h, relief_error *error) {
    static const char *const names[WANTED][6] = {
        {"x"}, {"y"}, {"z"}, {"t", "time", "timestamp", "offset_time", "time_stamp"}};
    for (field *f = h->fields; f < h->fields + h->field_count; f++) {
        f->offset = h->point_bytes, f->column = h->columns;
        h->point_bytes += f->size * f->count, h->columns += f->count;
        bool readable =
            f->count && (f->size == 4 || f->size == 8) && (f->type == 'F' || f->type == 'U' || f->type == 'I');
        for (int k = 0; k < WANTED; k++)
            if (readable && is_one_of(f->name, names[k])) h->wanted[k] = f;
    }
    if (!h->wanted[X] || !h->wanted[Y] || !h->wanted[Z])
        return REFUSE(error, "it needs the fields x, y and z, of 4 or 8 bytes each");
    if (h->points == SIZE_MAX) h->points = h->width * h->height;
    if (h->points > RELIEF_MAX_POINTS)
        return REFUSE(error, "it has %zu points, but a scan may have %d", h->points, RELIEF_MAX_POINTS);
    return RELIEF_OK;
}

static double number_at(const field *f, const uint8_t *bytes) {
    union {
        float f32;
        double f64;
        uint32_t u32;
        uint64_t u64;
        int32_t i32;
        int64_t i64;
    } n;
    if (f->size == 4)
        return memcpy(&n, bytes, 4), f->type == 'F' ? (double)n.f32 : f->type == 'U' ? (double)n.u32 : (double)n.i32;
    return memcpy(&n, bytes, 8), f->type == 'F' ? n.f64 : f->type == 'U' ? (double)n.u64 : (double)n.i64;
}

/* Drivers write nanoseconds or seconds, since the scan's stamp or since the epoch. Their sizes tell them apart. */
static double seconds_after(double stamp, const field *f, double time) {
    bool is_seconds = f->type == 'F' && (fabs(time) < 10 || fabs(time - stamp) < 10);
    if (!is_seconds) time *= 1e-9;
    return fabs(time) >= 10 ? time - stamp : time;
}

/* VIEWPOINT is the sensor's pose among the points. */
static void store_point(const header *h, decoding *d, size_t i, const double values[WANTED]) {
    const double *view = h->viewpoint;
    vector point = minus(vector_from(values), vector_from(view));
    if (view[3] != 1) point = rotated(inverse_of(normalised(vector_from(view + 4), view[3])), point);
    float *out = (float *)d->values.data + WANTED * i;
    out[X] = (float)point.x, out[Y] = (float)point.y, out[Z] = (float)point.z;
    out[TIME] = h->wanted[TIME] ? (float)seconds_after(d->frame.pose.time, h->wanted[TIME], values[TIME]) : 0;
}

static relief_status read_ascii(const header *h, text_rows *rows, decoding *d, relief_error *error) {
    size_t i = 0;
    for (; relief_text_next_row(rows); i += !rows->is_comment) {
        if (rows->is_comment) continue;
        if (i == h->points)
            return REFUSE(error, "line %zu: there are more than the %zu points that the header gives", rows->line, i);
        double values[WANTED] = {0};
        size_t column = 0;
        for (const char *text; (text = relief_text_next_field(rows)); column++)
            for (int k = 0; k < WANTED; k++)
                if (h->wanted[k] && h->wanted[k]->column == column && !relief_parse_field(text, &values[k]))
                    return REFUSE(error, "line %zu: \"%.40s\" is not a number", rows->line, text);
        if (column != h->columns)
            return REFUSE(error, "line %zu: found %zu numbers, but a point has %zu", rows->line, column, h->columns);
        TRY(relief_buffer_resize(&d->values, (i + 1) * sizeof(float[WANTED]), error));
        store_point(h, d, i, values);
    }
    return i == h->points ? RELIEF_OK : REFUSE(error, "it ends after %zu of its %zu points", i, h->points);
}

/* Compressed data holds one field of every point, then the next field. */
static relief_status read_binary(const header *h, const uint8_t *data, size_t size, bool by_field, decoding *d,
                                 relief_error *error) {
    if (size / h->point_bytes < h->points)
        return REFUSE(error, "it ends after %zu of its %zu points", size / h->point_bytes, h->points);
    TRY(relief_buffer_resize(&d->values, h->points * sizeof(float[WANTED]), error));
    for (size_t i = 0; i < h->points; i++) {
        double values[WANTED] = {0};
        for (int k = 0; k < WANTED && h->wanted[k]; k++) {
            const field *f = h->wanted[k];
            values[k] = number_at(
                f, data + (by_field ? f->offset * h->points + i * f->size * f->count : i * h->point_bytes + f->offset));
        }
        store_point(h, d, i, values);
    }
    return RELIEF_OK;
}

static relief_status read_compressed(const header *h, const uint8_t *data, size_t size, decoding *d,
                                     relief_error *error) {
    uint32_t sizes[2] = {0, 0}; /* compressed, and plain */
    if (h->points == 0) return RELIEF_OK;
    if (size >= sizeof sizes) memcpy(sizes, data, sizeof sizes);
    if (size < sizeof sizes + sizes[0]) return REFUSE(error, "its compressed data is cut short");
    if (sizes[1] != h->points * h->point_bytes || sizes[1] > LARGEST_FILE || sizes[1] / LZF_BEST_RATIO > sizes[0] ||
        !sizes[0])
        return REFUSE(error, "its compressed data claims %u bytes, which does not fit %zu points", sizes[1], h->points);
    TRY(relief_buffer_resize(&d->scratch, sizes[1], error));
    if (lzf_decompress(data + sizeof sizes, sizes[0], d->scratch.data, sizes[1]) != sizes[1])
        return REFUSE(error, "its compressed data is damaged");
    return read_binary(h, d->scratch.data, sizes[1], true, d, error);
}

relief_status relief_decode_pcd(decoding *d, relief_error *error) {
    header h = {.height = 1, .points = SIZE_MAX, .viewpoint = {0, 0, 0, 1}};
    text_rows rows = relief_text_rows(d->file.data);
    while (!h.encoding && relief_text_next_row(&rows))
        if (!rows.is_comment) TRY_AT(read_header_line(&h, &rows, error), error, "line %zu", rows.line);
    if (!h.encoding) return REFUSE(error, "its header has no DATA line");
    TRY(lay_out(&h, error));

    const uint8_t *data = (const uint8_t *)rows.rest;
    size_t size = d->file.size - (size_t)(rows.rest - (char *)d->file.data);
    if (strcasecmp(h.encoding, "ascii") == 0) TRY(read_ascii(&h, &rows, d, error));
    else if (strcasecmp(h.encoding, "binary") == 0) TRY(read_binary(&h, data, size, false, d, error));
    else if (strcasecmp(h.encoding, "binary_compressed") == 0) TRY(read_compressed(&h, data, size, d, error));
    else return REFUSE(error, "line %zu: DATA must be ascii, binary or binary_compressed", rows.line);

    d->frame.cloud = (relief_cloud){.points = d->values.data, .count = h.points, .point_bytes = sizeof(float[WANTED])};
    if (h.wanted[TIME])
        d->frame.cloud.time.format = RELIEF_TIME_F32, d->frame.cloud.time.offset = TIME * sizeof(float),
        d->frame.cloud.time.scale = 1;
    return RELIEF_OK;
}
