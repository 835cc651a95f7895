/* The header of the Point Cloud Library's format, version 0.7: ascii, binary and binary_compressed. */
#include "base/rotation.h"
#include "base/words.h"
#include "formats/cloud/cloud_file.h"

enum { MOST_FIELDS = 64, MOST_COUNT = 4096 };

typedef struct field {
    const char *name;
    char type;
    uint64_t size, count;
} field;

typedef struct header {
    field fields[MOST_FIELDS];
    int field_count;
    uint64_t width, height;
    bool has_count;
    const char *encoding;
} header;

static relief_status read_field_line(header *h, const char *key, text_rows *rows, relief_error *error) {
    int i = 0;
    for (const char *text; (text = relief_text_next_field(rows)); i++) {
        if (i == MOST_FIELDS) return REFUSE(error, "a point may have at most %d fields", MOST_FIELDS);
        field *f = &h->fields[i];
        if (strcasecmp(key, "FIELDS") == 0)
            f->name = text, f->count = 1, h->field_count = i + 1;
        else if (strcasecmp(key, "TYPE") == 0)
            f->type = (char)(*text & ~0x20);
        else if (strcasecmp(key, "SIZE") == 0)
            TRY(relief_cloud_read_count(text, 8, &f->size, error));
        else
            TRY(relief_cloud_read_count(text, MOST_COUNT, &f->count, error));
    }
    return i == h->field_count ? RELIEF_OK
                               : REFUSE(error, "%s has %d entries, but FIELDS has %d", key, i, h->field_count);
}

static relief_status read_header_line(cloud_file *c, header *h, text_rows *rows, relief_error *error) {
    const char *key = relief_text_next_field(rows);
    if (ONE_OF(key, "FIELDS", "SIZE", "TYPE", "COUNT")) return read_field_line(h, key, rows, error);
    const char *value = relief_text_next_field(rows);
    if (strcasecmp(key, "WIDTH") == 0) return relief_cloud_read_count(value, MOST_CLOUD_POINTS, &h->width, error);
    if (strcasecmp(key, "HEIGHT") == 0) return relief_cloud_read_count(value, 1e6, &h->height, error);
    if (strcasecmp(key, "POINTS") == 0)
        return h->has_count = true, relief_cloud_read_count(value, MOST_CLOUD_POINTS, &c->points, error);
    if (strcasecmp(key, "DATA") == 0)
        h->encoding = value ? value : "";
    else if (strcasecmp(key, "VIEWPOINT") == 0) {
        for (int k = 0; k < 7; k++, value = relief_text_next_field(rows))
            if (!value || !relief_parse_number(value, &c->viewpoint[k]))
                return REFUSE(error, "VIEWPOINT needs 7 numbers");
        if (!is_unit_quaternion(c->viewpoint + 3)) return REFUSE(error, "VIEWPOINT does not end in a unit quaternion");
    } else if (strcasecmp(key, "VERSION") != 0)
        return REFUSE(error, "this is not a line of a PCD header");
    return RELIEF_OK;
}

static void lay_out(cloud_file *c, const header *h) {
    for (const field *f = h->fields; f < h->fields + h->field_count; f++) {
        int k = relief_point_field_named(f->name, strlen(f->name));
        bool is_number = f->type == 'F' ? f->size == 4 || f->size == 8 : (f->type == 'U' || f->type == 'I') && f->size;
        if (k >= 0 && is_number && f->count)
            c->fields[k] = (point_field){f->type, f->size, c->point_size, f->size * f->count};
        c->point_size += c->encoding == CLOUD_TEXT ? f->count : f->size * f->count;
    }
    for (int k = 0; k < POINT_FIELDS && c->encoding == CLOUD_BINARY; k++)
        c->fields[k].stride = c->point_size;
}

relief_status relief_read_pcd_header(cloud_file *c, relief_error *error) {
    header h = {.height = 1};
    text_rows rows = relief_text_rows(c->text);
    while (!h.encoding && relief_text_next_row(&rows))
        if (!rows.is_comment) TRY_AT(read_header_line(c, &h, &rows, error), error, "line %zu", rows.line);
    if (!h.encoding) return REFUSE(error, "its header has no DATA line");
    if (strcasecmp(h.encoding, "ascii") == 0)
        c->encoding = CLOUD_TEXT;
    else if (strcasecmp(h.encoding, "binary") == 0)
        c->encoding = CLOUD_BINARY;
    else if (strcasecmp(h.encoding, "binary_compressed") == 0)
        c->encoding = CLOUD_LZF;
    else
        return REFUSE(error, "line %zu: DATA must be ascii, binary or binary_compressed", rows.line);

    if (!h.has_count) c->points = h.width * h.height;
    if ((double)c->points > MOST_CLOUD_POINTS)
        return REFUSE(error, "it claims more than %.0e points", MOST_CLOUD_POINTS);
    c->start = (uint64_t)(rows.rest - c->text), c->line = rows.line;
    lay_out(c, &h);
    return RELIEF_OK;
}
