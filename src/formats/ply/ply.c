/* The header of Stanford's PLY: ascii, and binary in either byte order. Only the vertices are read. */
#include "formats/cloud/cloud_file.h"

typedef struct header {
    bool has_format, is_vertex, has_vertices;
    uint64_t count;      /* of the current element */
    size_t size;         /* of one of them */
    double bytes_before; /* the vertices */
} header;

static relief_status read_format(cloud_file *c, header *h, const char *name, relief_error *error) {
    c->big_endian = strcasecmp(name, "binary_big_endian") == 0;
    c->encoding = strcasecmp(name, "ascii") == 0 ? CLOUD_TEXT : CLOUD_BINARY;
    h->has_format = c->big_endian || c->encoding == CLOUD_TEXT || strcasecmp(name, "binary_little_endian") == 0;
    return h->has_format ? RELIEF_OK
                         : REFUSE(error, "the format must be ascii, binary_little_endian or binary_big_endian");
}

static void end_element(cloud_file *c, header *h) {
    if (h->is_vertex)
        c->points = h->count, c->point_size = h->size, h->has_vertices = true;
    else if (!h->has_vertices)
        c->rows_before += h->count, h->bytes_before += (double)h->count * (double)h->size;
    h->size = 0;
}

static relief_status read_property(cloud_file *c, header *h, const char *type, const char *name, relief_error *error) {
    static const struct {
        const char *name, *other_name;
        char kind;
        size_t size;
    } types[] = {{"char", "int8", 'I', 1},     {"uchar", "uint8", 'U', 1},  {"short", "int16", 'I', 2},
                 {"ushort", "uint16", 'U', 2}, {"int", "int32", 'I', 4},    {"uint", "uint32", 'U', 4},
                 {"long", "int64", 'I', 8},    {"ulong", "uint64", 'U', 8}, {"float", "float32", 'F', 4},
                 {"double", "float64", 'F', 8}};
    if (h->has_vertices || (!h->is_vertex && (c->encoding == CLOUD_TEXT || !h->count))) return RELIEF_OK;
    if (strcasecmp(type, "list") == 0) return REFUSE(error, "a list in or before the vertices cannot be read");
    int i = 0;
    while (i < LENGTH(types) && strcasecmp(type, types[i].name) != 0 && strcasecmp(type, types[i].other_name) != 0)
        i++;
    if (i == LENGTH(types) || !name) return REFUSE(error, "a property needs a type, such as float, and a name");
    int k = relief_point_field_named(name, strlen(name));
    if (h->is_vertex && k >= 0) c->fields[k] = (point_field){types[i].kind, types[i].size, h->size, 0};
    h->size += c->encoding == CLOUD_TEXT ? 1 : types[i].size;
    return RELIEF_OK;
}

static relief_status read_line(cloud_file *c, header *h, const char *key, text_rows *rows, relief_error *error) {
    if (strcasecmp(key, "comment") == 0 || strcasecmp(key, "obj_info") == 0) return RELIEF_OK;
    const char *first = relief_text_next_field(rows), *second = relief_text_next_field(rows);
    if (first && !h->has_format && strcasecmp(key, "format") == 0) return read_format(c, h, first, error);
    if (first && h->has_format && strcasecmp(key, "property") == 0) return read_property(c, h, first, second, error);
    if (!first || !h->has_format || strcasecmp(key, "element") != 0)
        return REFUSE(error, "this is not the next line of a PLY header");
    end_element(c, h);
    h->is_vertex = !h->has_vertices && strcasecmp(first, "vertex") == 0;
    return relief_cloud_read_count(second, MOST_CLOUD_POINTS, &h->count, error);
}

relief_status relief_read_ply_header(cloud_file *c, relief_error *error) {
    header h = {0};
    text_rows rows = relief_text_rows(c->text);
    if (!relief_text_next_row(&rows) || strcasecmp(rows.row, "ply") != 0)
        return REFUSE(error, "it is not PLY: its first line is not \"ply\"");
    for (;;) {
        if (!relief_text_next_row(&rows)) return REFUSE(error, "its header has no end_header line");
        const char *key = relief_text_next_field(&rows);
        if (strcasecmp(key, "end_header") == 0) break;
        if (!rows.is_comment) TRY_AT(read_line(c, &h, key, &rows, error), error, "line %zu", rows.line);
    }
    end_element(c, &h);
    if (!h.has_vertices || h.bytes_before > 1e15) return REFUSE(error, "it has no vertices that can be reached");
    for (int k = 0; k < POINT_FIELDS; k++)
        c->fields[k].stride = c->point_size;
    c->start = (uint64_t)(rows.rest - c->text) + (uint64_t)h.bytes_before, c->line = rows.line, c->may_go_on = true;
    return RELIEF_OK;
}
