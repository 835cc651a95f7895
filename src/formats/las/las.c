/* Reads the header of a LAS file, and the variable-length records (VLRs) that hold its coordinate system and name its
 * extra fields. */
#include "formats/las/las.h"

#include <stdlib.h>

int relief_las_class(const cloud_file *cloud, double value) {
    /* Point formats 0 to 5 have the class and its flags in the first byte. Later ones have the flags there, and the
     * class in the second byte. */
    enum { CLASS_BITS = 0x1F, WITHHELD = 0x80, EXTENDED_WITHHELD = 0x04 };
    int bits = (int)value;
    if (cloud->has_extended_classes) return bits & EXTENDED_WITHHELD ? LAS_NOISE : bits >> 8;
    return bits & WITHHELD ? LAS_NOISE : bits & CLASS_BITS;
}

typedef struct vlr_list {
    uint64_t offset;
    uint32_t count;
    size_t length_bytes; /* the size of each record's length: 2 before the points, and 8 after them */
} vlr_list;

typedef struct las_header {
    bool prefers_wkt;
    int point_format;
    vlr_list before_points;
    vlr_list after_points;
} las_header;

/* ---- The coordinate system ---- */

enum { VLR_GEO_KEYS, VLR_GEO_NUMBERS, VLR_GEO_TEXT, VLR_WKT, VLR_EXTRA_BYTES, PROJECTION_VLRS };
enum { WKT_RECORD_ID = 2112, EXTRA_BYTES_RECORD_ID = 4, MAX_PROJECTION_BYTES = UINT16_MAX };
enum { MAX_VLRS = 100000 }; /* real files have a few; this bounds the time that a damaged one takes */

typedef struct projection_records {
    size_t sizes[PROJECTION_VLRS];
    char data[PROJECTION_VLRS][MAX_PROJECTION_BYTES + 1];
} projection_records;

/* Returns -1 for a record of any other kind. The GeoTIFF records have the numbers of their TIFF tags. */
static int projection_kind(bytes user, int record_id) {
    static const int ids[VLR_EXTRA_BYTES] = {GEO_KEYS_TAG, GEO_NUMBERS_TAG, GEO_TEXT_TAG, WKT_RECORD_ID};
    if (record_id == EXTRA_BYTES_RECORD_ID && memcmp(user.data, "LASF_Spec", sizeof "LASF_Spec") == 0)
        return VLR_EXTRA_BYTES;
    if (memcmp(user.data, "LASF_Projection", user.size) != 0) return -1;
    for (int kind = 0; kind < VLR_EXTRA_BYTES; kind++)
        if (record_id == ids[kind]) return kind;
    return -1;
}

/* Moves `offset` to the next record. Returns false if this one is damaged. */
static bool read_vlr(FILE *file, uint64_t *offset, size_t length_bytes, projection_records *records) {
    enum { FIXED_BYTES = 52, USER_BYTES = 16 };
    if (*offset >= INT64_MAX || fseeko(file, (off_t)*offset, SEEK_SET) != 0) return false;
    uint8_t memory[FIXED_BYTES + sizeof(uint64_t)];
    size_t header_size = FIXED_BYTES + length_bytes;
    bytes header = bytes_of(memory, fread(memory, 1, header_size, file));
    take_u16(&header); /* reserved */
    bytes user = take_bytes(&header, USER_BYTES);
    int record_id = take_u16(&header);
    uint64_t length = take_unsigned(&header, length_bytes);
    if (header.cut || length > INT64_MAX) return false;

    int kind = projection_kind(user, record_id);
    if (kind >= 0) {
        if (length > MAX_PROJECTION_BYTES || fread(records->data[kind], 1, length, file) < length) return false;
        records->sizes[kind] = length;
        records->data[kind][length] = '\0';
    }
    *offset += header_size + length;
    return true;
}

static relief_status read_vlrs(FILE *file, vlr_list list, projection_records *records, relief_error *error) {
    if (list.count > MAX_VLRS)
        return REFUSE(error, "it claims %u variable-length records, but may have %d", list.count, MAX_VLRS);
    for (uint32_t i = 0; i < list.count; i++)
        if (!read_vlr(file, &list.offset, list.length_bytes, records))
            return REFUSE(error, "its variable-length record at byte %llu is cut short or damaged",
                          (unsigned long long)list.offset);
    return RELIEF_OK;
}

static bytes record_bytes(const projection_records *records, int kind) {
    return bytes_of(records->data[kind], records->sizes[kind]);
}

static relief_status read_coordinate_system(cloud_file *cloud, const las_header *header, projection_records *records,
                                            relief_error *error) {
    TRY(read_vlrs(cloud->file, header->before_points, records, error));
    TRY(read_vlrs(cloud->file, header->after_points, records, error));
    bool has_keys = records->sizes[VLR_GEO_KEYS] > 0;
    const char *wkt = records->data[VLR_WKT];
    /* Some writers store a pair of quotes when they have no coordinate system. */
    bool has_wkt = wkt[strspn(wkt, "'\" \r\n")] != '\0';
    if (has_wkt && (header->prefers_wkt || !has_keys)) return relief_system_from_wkt(&cloud->system, wkt, error);
    if (!has_keys) return RELIEF_OK;
    geo_keys keys;
    TRY(relief_geo_keys_parse(&keys, record_bytes(records, VLR_GEO_KEYS), record_bytes(records, VLR_GEO_NUMBERS),
                              record_bytes(records, VLR_GEO_TEXT), error));
    return relief_system_from_keys(&cloud->system, &keys, error);
}

/* ---- The fields of a point ---- */

static named_field *name_field(cloud_file *cloud, const char *name, size_t size, size_t offset) {
    return relief_name_field(&cloud->named, name, strlen(name), (point_field){'U', size, offset, 0});
}

static void name_standard_fields(cloud_file *cloud, int format) {
    static const char *const channels[] = {"red", "green", "blue", "nir"};
    static const uint8_t colour_offsets[] = {0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30};
    static const uint8_t channel_counts[] = {0, 0, 3, 3, 0, 3, 0, 3, 4, 0, 4};
    name_field(cloud, "intensity", sizeof(uint16_t), LAS_INTENSITY_OFFSET);
    name_field(cloud, "classification", sizeof(uint16_t), LAS_CLASS_OFFSET)->is_las_class = true;
    name_field(cloud, "user_data", 1, LAS_USER_DATA_OFFSET);
    cloud->tail.colour_offset = colour_offsets[format];
    cloud->tail.colour_size = channel_counts[format] * sizeof(uint16_t);
    for (size_t k = 0; k < channel_counts[format]; k++)
        name_field(cloud, channels[k], sizeof(uint16_t), colour_offsets[format] + k * sizeof(uint16_t));
}

/* Types 1 to 10 are single numbers, the next twenty are pairs and triples of them, and type 0 is bytes of no meaning.
 */
static void name_extra_fields(cloud_file *cloud, bytes descriptors) {
    enum { DESCRIPTOR_BYTES = 192, NAME_BYTES = 32, TYPES = 10, HAS_SCALE = 1 << 3, HAS_OFFSET = 1 << 4 };
    static const uint8_t sizes[TYPES] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    size_t offset = cloud->tail.extra_offset;
    while (descriptors.size >= DESCRIPTOR_BYTES) {
        bytes in = take_bytes(&descriptors, DESCRIPTOR_BYTES);
        take_u16(&in); /* reserved */
        size_t type = take_u8(&in);
        size_t options = take_u8(&in);
        const char *name = (const char *)take_bytes(&in, NAME_BYTES).data;
        take_bytes(&in, 76); /* unused bytes, and the values for no data, the least and the greatest */
        double scale = take_f64(&in);
        take_bytes(&in, 16); /* those of a triple's other numbers */
        double shift = take_f64(&in);
        size_t base = (type + TYPES - 1) % TYPES;
        point_field at = {"UIUIUIUIFF"[base], sizes[base], offset, 0};
        offset += type ? at.size * ((type + TYPES - 1) / TYPES) : options;
        if (!type || offset > cloud->point_size) continue;
        named_field *field = relief_name_field(&cloud->named, name, strnlen(name, NAME_BYTES), at);
        if (field && options & HAS_SCALE) field->scale = scale;
        if (field && options & HAS_OFFSET) field->offset = shift;
    }
}

/* ---- The header ---- */

static relief_status parse_header(cloud_file *cloud, las_header *header, relief_error *error) {
    enum { WKT_FLAG = 1 << 4 };
    bytes in = bytes_of(cloud->head, cloud->head_size);
    if (!bytes_are(take_bytes(&in, 4), "LASF")) return REFUSE(error, "it is not LAS: it does not start with LASF");
    take_u16(&in); /* the source's id */
    header->prefers_wkt = take_u16(&in) & WKT_FLAG;
    take_bytes(&in, 16); /* the project's id */
    int major = take_u8(&in);
    int minor = take_u8(&in);
    take_bytes(&in, 68); /* the system, the software and the date */
    uint64_t header_size = take_u16(&in);
    cloud->data_offset = take_u32(&in);
    header->before_points = (vlr_list){.offset = header_size, .count = take_u32(&in), .length_bytes = sizeof(uint16_t)};
    header->point_format = take_u8(&in);
    cloud->point_size = take_u16(&in);
    cloud->points = take_u32(&in);
    take_bytes(&in, 20); /* the counts of points by return */
    for (int k = 0; k < 3; k++)
        cloud->scale[k] = take_f64(&in);
    for (int k = 0; k < 3; k++)
        cloud->offset[k] = take_f64(&in);
    take_bytes(&in, 48); /* the bounds, which are often out of date */
    if (minor >= 4) {
        take_u64(&in); /* the offset of the waveforms */
        header->after_points.offset = take_u64(&in);
        header->after_points.count = take_u32(&in);
        header->after_points.length_bytes = sizeof(uint64_t);
        uint64_t points = take_u64(&in);
        if (points) cloud->points = points;
    }
    size_t bytes_read = cloud->head_size - in.size;
    if (in.cut || header_size < bytes_read || cloud->data_offset < header_size)
        return REFUSE(error, "its header is cut short");
    if (major != 1) return REFUSE(error, "it is LAS %d.%d, but only 1.x can be read", major, minor);
    return RELIEF_OK;
}

static relief_status set_layout(cloud_file *cloud, int format_byte, relief_error *error) {
    enum { COMPRESSED_FLAG = 1 << 7, FORMAT_BITS = 0x3F, FIRST_EXTENDED_FORMAT = 6 };
    static const uint8_t min_point_bytes[] = {20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
    int format = format_byte & FORMAT_BITS;
    if (format >= LENGTH(min_point_bytes))
        return REFUSE(error, "its point format is %d, but LAS has only 0 to 10", format);
    if (cloud->point_size < min_point_bytes[format])
        return REFUSE(error, "its points have %zu bytes, too few for format %d", cloud->point_size, format);
    for (int k = 0; k < 3; k++) {
        if (!isnormal(cloud->scale[k]) || !isfinite(cloud->offset[k]))
            return REFUSE(error, "its scale or offset in %c is unusable", "xyz"[k]);
        cloud->fields[k] = (point_field){'I', sizeof(int32_t), k * sizeof(int32_t), cloud->point_size};
    }
    cloud->fields[POINT_CLASS] = (point_field){'U', sizeof(uint16_t), LAS_CLASS_OFFSET, cloud->point_size};
    cloud->encoding = format_byte & COMPRESSED_FLAG ? CLOUD_LAZ : CLOUD_BINARY;
    cloud->has_extended_classes = format >= FIRST_EXTENDED_FORMAT;
    cloud->tail.extra_offset = min_point_bytes[format];
    cloud->tail.extra_size = cloud->point_size - min_point_bytes[format];
    name_standard_fields(cloud, format);
    return RELIEF_OK;
}

relief_status relief_read_las_header(cloud_file *cloud, relief_error *error) {
    las_header header = {0};
    TRY(parse_header(cloud, &header, error));
    TRY(set_layout(cloud, header.point_format, error));
    projection_records *records = calloc(1, sizeof *records);
    if (!records) return OUT_OF_MEMORY(error);
    relief_status status = read_coordinate_system(cloud, &header, records, error);
    name_extra_fields(cloud, record_bytes(records, VLR_EXTRA_BYTES));
    free(records);
    return status;
}
