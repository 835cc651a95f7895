/* Reading ROS 1 bags, version 2.0: http://wiki.ros.org/Bags/Format/2.0 */
#include "formats/bag/bag_file.h"

#define MAGIC "#ROSBAG V2.0\n"

enum { MESSAGE = 2, BAG_HEADER, INDEX_DATA, CHUNK, CHUNK_INFO, CONNECTION };

typedef struct record {
    bytes header, data;
    uint64_t kind;
} record;

/* A header is a list of "name=value". A missing field is cut. */
static bytes field_of(bytes header, const char *name) {
    while (header.size) {
        bytes value = take_counted(&header);
        if (bytes_are(take_bytes(&value, strlen(name)), name) && take_u8(&value) == '=') return value;
    }
    return (bytes){.cut = true};
}

static uint64_t number_of(bytes header, const char *name) {
    bytes value = field_of(header, name);
    return value.size && value.size <= sizeof(uint64_t) ? take_unsigned(&value, value.size) : UINT64_MAX;
}

static int64_t time_of(bytes header, const char *name) {
    uint64_t both = number_of(header, name);
    return (int64_t)(both & UINT32_MAX) * 1000000000 + (int64_t)(both >> 32);
}

static record take_record(bytes *from) {
    record r = {.header = take_counted(from)};
    r.data = take_counted(from), r.kind = from->cut ? 0 : number_of(r.header, "op");
    return r;
}

/* Its two lengths are read first, to find how long the whole is. */
static relief_status fetch_record(bag_file *file, buffer *memory, record *r, relief_error *error) {
    uint64_t start = file->cursor;
    bytes read;
    for (int part = 0; part < 2; part++) {
        TRY(relief_bag_read(file, sizeof(uint32_t), memory, &read, error));
        file->cursor += take_u32(&read);
    }
    uint64_t size = file->cursor - start;
    file->cursor = start;
    TRY(relief_bag_read(file, size, memory, &read, error));
    *r = take_record(&read);
    return RELIEF_OK;
}

static relief_status read_content(bag_file *file, bag_piece *piece, const record *r, relief_error *error) {
    uint64_t connection = number_of(r->header, "conn");
    if (r->kind == MESSAGE) return relief_bag_add(file, piece, connection, time_of(r->header, "time"), r->data, error);
    if (r->kind != CONNECTION) return REFUSE(error, "a record is damaged");
    return relief_bag_declare(file, connection, field_of(r->header, "topic"), field_of(r->data, "type"), WIRE_ROS1,
                              error);
}

static relief_status read_chunk(bag_file *file, bag_piece *piece, const record *chunk, relief_error *error) {
    bytes method = field_of(chunk->header, "compression"), records = chunk->data;
    if (!bytes_are(method, "none")) {
        TRY(relief_decompress(&file->decompressor, method, records, &piece->plain, error));
        records = bytes_of(piece->plain.data, piece->plain.size);
    }
    if (records.size != number_of(chunk->header, "size"))
        return REFUSE(error, "a chunk does not have the size that it gives");
    while (records.size) {
        record r = take_record(&records);
        TRY(read_content(file, piece, &r, error));
    }
    return RELIEF_OK;
}

/* A file whose index is whole is read through it, so reading to the end means that the end is missing. */
static relief_status read_record(bag_file *file, bag_piece *piece, relief_error *error) {
    if (file->cursor == file->size)
        return REFUSE(error, "the file ends without a whole index; it is cut or was never closed");
    record r;
    TRY(fetch_record(file, &piece->raw, &r, error));
    if (r.kind == CHUNK) return read_chunk(file, piece, &r, error);
    if (file->spans.size) return REFUSE(error, "the index gives a chunk here, but there is none");
    return r.kind == INDEX_DATA || r.kind == CHUNK_INFO ? RELIEF_OK : read_content(file, piece, &r, error);
}

static relief_status read_index(bag_file *file, uint64_t chunks) {
    for (record r; file->spans.size / sizeof(bag_span) < chunks;) {
        TRY(fetch_record(file, &file->pieces->raw, &r, NULL));
        if (r.kind != CHUNK_INFO) {
            TRY(r.kind == CONNECTION ? read_content(file, NULL, &r, NULL) : RELIEF_BAD_INPUT);
            continue;
        }
        bag_span span = {.offset = number_of(r.header, "chunk_pos"), .start = time_of(r.header, "start_time")};
        while (r.data.size) {
            uint32_t connection = take_u32(&r.data);
            relief_bag_mark(file, &span, connection), relief_bag_count(file, connection, take_u32(&r.data));
        }
        TRY(relief_buffer_append(&file->spans, &span, sizeof span, NULL));
    }
    return RELIEF_OK;
}

static relief_status begin(bag_file *file, relief_error *error) {
    record r;
    file->cursor = strlen(MAGIC);
    TRY_AT(fetch_record(file, &file->pieces->raw, &r, error), error, "offset %zu", strlen(MAGIC));
    if (r.kind != BAG_HEADER) return REFUSE(error, "offset %zu: the bag's header is damaged", strlen(MAGIC));
    if (!field_of(r.header, "encryptor").cut) return REFUSE(error, "it is encrypted; run rosbag decrypt on it first");
    uint64_t first = file->cursor, chunks = number_of(r.header, "chunk_count");
    file->cursor = number_of(r.header, "index_pos");
    relief_status index = file->cursor ? read_index(file, chunks) : RELIEF_BAD_INPUT;
    if (index == RELIEF_NO_MEMORY) return OUT_OF_MEMORY(error);
    file->is_indexed = index == RELIEF_OK;
    file->ended = file->is_indexed && !chunks, file->cursor = first;
    return RELIEF_OK;
}

const bag_format relief_ros1_format = {MAGIC, "offset", begin, read_record};
