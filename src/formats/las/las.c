/* The header of ASPRS LAS, versions 1.0 to 1.4, and of LAZ. */
#include <stdlib.h>

#include "formats/cloud/cloud_file.h"

enum { HAS_WKT = 1 << 4, IS_COMPRESSED = 1 << 7, FIRST_WIDE_FORMAT = 6, CLASS_OFFSET = 15, WKT_RECORD = 2112 };
enum { KEYS, NUMBERS, TEXT, WKT, PROJECTION_RECORDS };
enum { MOST_RECORDS = 100000, LONGEST_PROJECTION = UINT16_MAX };

int relief_las_class(const cloud_file *c, double value) {
    int both = (int)value;
    if (c->has_wide_classes) return both & 0x04 ? LAS_NOISE : both >> 8;
    return both & 0x80 ? LAS_NOISE : both & 0x1F;
}

typedef struct projection {
    size_t sizes[PROJECTION_RECORDS];
    char records[PROJECTION_RECORDS][LONGEST_PROJECTION + 1];
} projection;

/* Records before the points have 2 bytes of length. Those after them have 8. */
static relief_status read_records(FILE *file, uint64_t at, uint32_t count, size_t length_bytes, projection *p,
                                  relief_error *error) {
    if (count > MOST_RECORDS)
        return REFUSE(error, "it claims %u variable-length records, but may have %d", count, MOST_RECORDS);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t start[60];
        size_t size = 52 + length_bytes;
        bool is_there = at < INT64_MAX && fseeko(file, (off_t)at, SEEK_SET) == 0;
        bytes b = bytes_of(start, is_there ? fread(start, 1, size, file) : 0);
        take_u16(&b);
        bytes user = take_bytes(&b, 16);
        int number = take_u16(&b), kind = number == WKT_RECORD ? WKT : number - GEO_KEYS_TAG;
        uint64_t length = take_unsigned(&b, length_bytes);
        bool is_wanted = !b.cut && memcmp(user.data, "LASF_Projection", 16) == 0 &&
                         (number == WKT_RECORD || (kind >= KEYS && kind <= TEXT));
        if (b.cut || length > INT64_MAX ||
            (is_wanted && (length > LONGEST_PROJECTION || fread(p->records[kind], 1, length, file) < length)))
            return REFUSE(error, "its variable-length record at byte %llu is cut short or damaged",
                          (unsigned long long)at);
        if (is_wanted) p->sizes[kind] = length, p->records[kind][length] = '\0';
        at += size + length;
    }
    return RELIEF_OK;
}

static relief_status choose_system(cloud_file *c, const projection *p, bool prefers_wkt, relief_error *error) {
    bytes parts[WKT];
    for (int k = 0; k < WKT; k++)
        parts[k] = bytes_of(p->records[k], p->sizes[k]);
    if (*p->records[WKT] && (prefers_wkt || !p->sizes[KEYS]))
        return relief_geo_keys_from_wkt(&c->system, p->records[WKT], error);
    return p->sizes[KEYS] ? relief_geo_keys_parse(&c->system, parts[KEYS], parts[NUMBERS], parts[TEXT], error)
                          : RELIEF_OK;
}

static relief_status lay_out(cloud_file *c, int format, relief_error *error) {
    static const uint8_t least_sizes[] = {20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
    c->encoding = format & IS_COMPRESSED ? CLOUD_LAZ : CLOUD_BINARY, format &= 0x3F;
    if (format >= LENGTH(least_sizes)) return REFUSE(error, "its point format is %d, but LAS has only 0 to 10", format);
    if (c->point_size < least_sizes[format])
        return REFUSE(error, "its points have %zu bytes, too few for format %d", c->point_size, format);
    if ((double)c->points > MOST_CLOUD_POINTS)
        return REFUSE(error, "it claims more than %.0e points", MOST_CLOUD_POINTS);
    for (int k = 0; k < 3; k++) {
        if (!isnormal(c->scale[k]) || !isfinite(c->shift[k]))
            return REFUSE(error, "its scale or offset in %c is unusable", "xyz"[k]);
        c->fields[k] = (point_field){'I', sizeof(int32_t), k * sizeof(int32_t), c->point_size};
    }
    c->fields[POINT_CLASS] = (point_field){'U', 2, CLASS_OFFSET, c->point_size};
    c->has_wide_classes = format >= FIRST_WIDE_FORMAT;
    return RELIEF_OK;
}

relief_status relief_read_las_header(cloud_file *c, relief_error *error) {
    bytes b = bytes_of(c->text, c->text_size);
    if (!bytes_are(take_bytes(&b, 4), "LASF")) return REFUSE(error, "it is not LAS: it does not start with LASF");
    take_u16(&b); /* the source */
    bool prefers_wkt = take_u16(&b) & HAS_WKT;
    take_bytes(&b, 16); /* the project */
    int major = take_u8(&b), minor = take_u8(&b);
    take_bytes(&b, 68); /* who made it, and when */
    uint64_t first_record = take_u16(&b), first_late_record = 0;
    c->start = take_u32(&b);
    uint32_t records = take_u32(&b), late_records = 0;
    int format = take_u8(&b);
    c->point_size = take_u16(&b), c->points = take_u32(&b);
    take_bytes(&b, 20); /* the counts by return */
    for (int k = 0; k < 3; k++)
        c->scale[k] = take_f64(&b);
    for (int k = 0; k < 3; k++)
        c->shift[k] = take_f64(&b);
    take_bytes(&b, 48); /* the bounds, which are often stale */
    if (minor >= 4) {
        take_u64(&b); /* the waveforms */
        first_late_record = take_u64(&b), late_records = take_u32(&b);
        uint64_t points = take_u64(&b);
        if (points) c->points = points;
    }
    if (b.cut || first_record < c->text_size - b.size || c->start < first_record)
        return REFUSE(error, "its header is cut short");
    if (major != 1) return REFUSE(error, "it is LAS %d.%d, but only 1.x can be read", major, minor);
    TRY(lay_out(c, format, error));

    projection *p = calloc(1, sizeof *p);
    if (!p) return OUT_OF_MEMORY(error);
    relief_status status = read_records(c->file, first_record, records, sizeof(uint16_t), p, error);
    if (status == RELIEF_OK)
        status = read_records(c->file, first_late_record, late_records, sizeof(uint64_t), p, error);
    if (status == RELIEF_OK) status = choose_system(c, p, prefers_wkt, error);
    free(p);
    return status;
}
