/* Reads the header of a PLY file. It lists elements, such as vertices and faces, and each element lists properties. */
#include "formats/ply/ply.h"

#include "formats/text/text.h"

#define MAX_BYTES_BEFORE_VERTICES 1e15 /* up to here, a double counts bytes exactly */

typedef struct ply_header {
    bool has_format;
    bool has_vertices; /* the element of the vertices has ended */
    double bytes_before_vertices;

    /* These describe the current element. */
    bool is_vertex;
    uint64_t count;
    size_t item_size; /* in bytes, or for text in columns */
} ply_header;

typedef struct property_type {
    const char *name;
    const char *sized_name;
    char kind;
    size_t size;
} property_type;

static const property_type *find_type(const char *name) {
    static const property_type types[] = {{"char", "int8", 'I', 1},     {"uchar", "uint8", 'U', 1},
                                          {"short", "int16", 'I', 2},   {"ushort", "uint16", 'U', 2},
                                          {"int", "int32", 'I', 4},     {"uint", "uint32", 'U', 4},
                                          {"long", "int64", 'I', 8},    {"ulong", "uint64", 'U', 8},
                                          {"float", "float32", 'F', 4}, {"double", "float64", 'F', 8}};
    for (int i = 0; i < LENGTH(types); i++)
        if (strcasecmp(name, types[i].name) == 0 || strcasecmp(name, types[i].sized_name) == 0) return &types[i];
    return NULL;
}

static relief_status read_format(cloud_file *cloud, ply_header *header, const char *name, relief_error *error) {
    bool is_text = strcasecmp(name, "ascii") == 0;
    cloud->encoding = is_text ? CLOUD_TEXT : CLOUD_BINARY;
    cloud->big_endian = strcasecmp(name, "binary_big_endian") == 0;
    header->has_format = is_text || cloud->big_endian || strcasecmp(name, "binary_little_endian") == 0;
    if (header->has_format) return RELIEF_OK;
    return REFUSE(error, "the format must be ascii, binary_little_endian or binary_big_endian");
}

static void end_element(cloud_file *cloud, ply_header *header) {
    if (header->is_vertex) {
        cloud->points = header->count;
        cloud->point_size = header->item_size;
        header->has_vertices = true;
    } else if (!header->has_vertices) {
        cloud->rows_before_points += header->count;
        header->bytes_before_vertices += (double)header->count * (double)header->item_size;
    }
    header->item_size = 0;
}

static relief_status start_element(cloud_file *cloud, ply_header *header, const char *name, const char *count,
                                   relief_error *error) {
    end_element(cloud, header);
    header->is_vertex = !header->has_vertices && strcasecmp(name, "vertex") == 0;
    return relief_cloud_parse_count(count, MAX_CLOUD_POINTS, &header->count, error);
}

static relief_status read_property(cloud_file *cloud, ply_header *header, const char *type_name, const char *name,
                                   relief_error *error) {
    /* Another element's properties matter only if its bytes must be skipped to reach the vertices. */
    bool must_be_skipped = cloud->encoding != CLOUD_TEXT && header->count;
    if (header->has_vertices || !(header->is_vertex || must_be_skipped)) return RELIEF_OK;
    if (strcasecmp(type_name, "list") == 0) return REFUSE(error, "a list in or before the vertices cannot be read");
    const property_type *type = find_type(type_name);
    if (!type || !name) return REFUSE(error, "a property needs a type, such as float, and a name");
    int k = relief_point_field_named(name, strlen(name));
    point_field at = {.kind = type->kind, .size = type->size, .offset = header->item_size};
    if (header->is_vertex && k >= 0) cloud->fields[k] = at;
    if (header->is_vertex) relief_name_field(&cloud->named, name, strlen(name), at);
    header->item_size += cloud->encoding == CLOUD_TEXT ? 1 : type->size;
    return RELIEF_OK;
}

static relief_status read_line(cloud_file *cloud, ply_header *header, const char *key, text_rows *rows,
                               relief_error *error) {
    if (strcasecmp(key, "comment") == 0 || strcasecmp(key, "obj_info") == 0) return RELIEF_OK;
    const char *first = relief_text_next_field(rows);
    const char *second = relief_text_next_field(rows);
    if (first && header->has_format) {
        if (strcasecmp(key, "property") == 0) return read_property(cloud, header, first, second, error);
        if (strcasecmp(key, "element") == 0) return start_element(cloud, header, first, second, error);
    } else if (first && strcasecmp(key, "format") == 0) {
        return read_format(cloud, header, first, error);
    }
    return REFUSE(error, "this is not the next line of a PLY header");
}

relief_status relief_read_ply_header(cloud_file *cloud, relief_error *error) {
    ply_header header = {0};
    text_rows rows = relief_text_rows(cloud->head);
    if (!relief_text_next_row(&rows) || strcasecmp(rows.row, "ply") != 0)
        return REFUSE(error, "it is not PLY: its first line is not \"ply\"");
    for (;;) {
        if (!relief_text_next_row(&rows)) return REFUSE(error, "its header has no end_header line");
        const char *key = relief_text_next_field(&rows);
        if (strcasecmp(key, "end_header") == 0) break;
        if (!rows.is_comment) TRY_AT(read_line(cloud, &header, key, &rows, error), error, "line %zu", rows.line);
    }
    end_element(cloud, &header);
    if (!header.has_vertices || header.bytes_before_vertices > MAX_BYTES_BEFORE_VERTICES)
        return REFUSE(error, "it has no vertices that can be reached");

    for (int k = 0; k < POINT_FIELDS; k++)
        cloud->fields[k].stride = cloud->point_size;
    cloud->data_offset = (uint64_t)(rows.rest - cloud->head) + (uint64_t)header.bytes_before_vertices;
    cloud->header_lines = rows.line;
    cloud->allows_rows_after_points = true;
    return RELIEF_OK;
}
