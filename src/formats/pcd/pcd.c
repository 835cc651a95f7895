/* Reads the header of a PCD file. */
#include "formats/pcd/pcd.h"

#include "base/rotation.h"
#include "base/words.h"
#include "formats/text/text.h"

/* These limits are far beyond real files, and keep the products of sizes from overflowing. */
enum { MAX_FIELDS = 64, MAX_VALUES_IN_FIELD = 4096, MAX_HEIGHT = 1000000 };

typedef struct pcd_field {
    const char *name;
    char type;      /* 'F', 'I' or 'U' */
    uint64_t size;  /* bytes in one value */
    uint64_t count; /* of values */
} pcd_field;

typedef struct pcd_header {
    pcd_field fields[MAX_FIELDS];
    int field_count;
    uint64_t width;
    uint64_t height;
    bool has_point_count;
    const char *encoding; /* set by DATA, which is the last line */
} pcd_header;

/* Reads a line that has one entry for each field. */
static relief_status read_field_list(pcd_header *header, const char *key, text_rows *rows, relief_error *error) {
    int count = 0;
    for (const char *text = relief_text_next_field(rows); text; text = relief_text_next_field(rows)) {
        if (count == MAX_FIELDS) return REFUSE(error, "a point may have at most %d fields", MAX_FIELDS);
        pcd_field *field = &header->fields[count++];
        if (strcasecmp(key, "FIELDS") == 0) {
            field->name = text;
            field->count = 1;
            header->field_count = count;
        } else if (strcasecmp(key, "TYPE") == 0) {
            field->type = (char)(*text & ~0x20); /* upper case, whatever the locale */
        } else if (strcasecmp(key, "SIZE") == 0) {
            TRY(relief_cloud_parse_count(text, sizeof(uint64_t), &field->size, error));
        } else {
            TRY(relief_cloud_parse_count(text, MAX_VALUES_IN_FIELD, &field->count, error));
        }
    }
    if (count == header->field_count) return RELIEF_OK;
    return REFUSE(error, "%s has %d entries, but FIELDS has %d", key, count, header->field_count);
}

static relief_status read_viewpoint(cloud_file *cloud, text_rows *rows, relief_error *error) {
    for (int k = 0; k < LENGTH(cloud->viewpoint); k++) {
        const char *text = relief_text_next_field(rows);
        if (!text || !relief_parse_number(text, &cloud->viewpoint[k]))
            return REFUSE(error, "VIEWPOINT needs 7 numbers");
    }
    if (!is_unit_quaternion(cloud->viewpoint + 3)) return REFUSE(error, "VIEWPOINT does not end in a unit quaternion");
    return RELIEF_OK;
}

static relief_status read_line(cloud_file *cloud, pcd_header *header, text_rows *rows, relief_error *error) {
    const char *key = relief_text_next_field(rows);
    if (ONE_OF(key, "FIELDS", "SIZE", "TYPE", "COUNT")) return read_field_list(header, key, rows, error);
    if (strcasecmp(key, "VIEWPOINT") == 0) return read_viewpoint(cloud, rows, error);
    if (strcasecmp(key, "VERSION") == 0) return RELIEF_OK;

    const char *value = relief_text_next_field(rows);
    if (strcasecmp(key, "WIDTH") == 0) return relief_cloud_parse_count(value, MAX_CLOUD_POINTS, &header->width, error);
    if (strcasecmp(key, "HEIGHT") == 0) return relief_cloud_parse_count(value, MAX_HEIGHT, &header->height, error);
    if (strcasecmp(key, "POINTS") == 0) {
        header->has_point_count = true;
        return relief_cloud_parse_count(value, MAX_CLOUD_POINTS, &cloud->points, error);
    }
    if (strcasecmp(key, "DATA") != 0) return REFUSE(error, "this is not a line of a PCD header");
    header->encoding = value ? value : "";
    return RELIEF_OK;
}

static bool holds_a_number(const pcd_field *field) {
    if (!field->count) return false;
    if (field->type == 'F') return field->size == sizeof(float) || field->size == sizeof(double);
    return (field->type == 'U' || field->type == 'I') && field->size;
}

static void set_layout(cloud_file *cloud, const pcd_header *header) {
    for (int i = 0; i < header->field_count; i++) {
        const pcd_field *field = &header->fields[i];
        size_t field_bytes = field->size * field->count;
        int k = relief_point_field_named(field->name, strlen(field->name));
        point_field at = {field->type, field->size, cloud->point_size, field_bytes};
        if (k >= 0 && holds_a_number(field)) cloud->fields[k] = at;
        if (holds_a_number(field)) relief_name_field(&cloud->named, field->name, strlen(field->name), at);
        cloud->point_size += cloud->encoding == CLOUD_TEXT ? field->count : field_bytes;
    }
    /* Compressed data is stored field by field, and keeps the strides from above. */
    if (cloud->encoding == CLOUD_BINARY)
        for (int k = 0; k < POINT_FIELDS; k++)
            cloud->fields[k].stride = cloud->point_size;
}

relief_status relief_read_pcd_header(cloud_file *cloud, relief_error *error) {
    pcd_header header = {.height = 1};
    text_rows rows = relief_text_rows(cloud->head);
    while (!header.encoding && relief_text_next_row(&rows))
        if (!rows.is_comment) TRY_AT(read_line(cloud, &header, &rows, error), error, "line %zu", rows.line);
    if (!header.encoding) return REFUSE(error, "its header has no DATA line");
    if (strcasecmp(header.encoding, "ascii") == 0)
        cloud->encoding = CLOUD_TEXT;
    else if (strcasecmp(header.encoding, "binary") == 0)
        cloud->encoding = CLOUD_BINARY;
    else if (strcasecmp(header.encoding, "binary_compressed") == 0)
        cloud->encoding = CLOUD_LZF;
    else
        return REFUSE(error, "line %zu: DATA must be ascii, binary or binary_compressed", rows.line);

    if (!header.has_point_count) cloud->points = header.width * header.height;
    cloud->data_offset = (uint64_t)(rows.rest - cloud->head);
    cloud->header_lines = rows.line;
    set_layout(cloud, &header);
    return RELIEF_OK;
}
