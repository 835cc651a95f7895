/* Reads ROS 1 bags of version 2.0: http://wiki.ros.org/Bags/Format/2.0 */
#include "formats/ros1_bag/ros1_bag.h"

#define SIGNATURE "#ROSBAG V2.0\n"

enum { OP_MESSAGE = 2, OP_BAG_HEADER, OP_INDEX_DATA, OP_CHUNK, OP_CHUNK_INFO, OP_CONNECTION };

typedef struct record {
    bytes header; /* a list of "name=value" fields, each after its length */
    bytes data;
    uint64_t op; /* 0 if the record is incomplete */
} record;

/* The result has `cut` set if the field is missing. */
static bytes find_field(bytes header, const char *name) {
    while (header.size) {
        bytes field = take_counted(&header);
        if (bytes_are(take_bytes(&field, strlen(name)), name) && take_u8(&field) == '=') return field;
    }
    return (bytes){.cut = true};
}

/* Returns UINT64_MAX if the field is missing, which no later check accepts. */
static uint64_t number_field(bytes header, const char *name) {
    bytes value = find_field(header, name);
    return value.size && value.size <= sizeof(uint64_t) ? take_unsigned(&value, value.size) : UINT64_MAX;
}

/* Returns nanoseconds. The field holds 32 bits of seconds, and then 32 bits of nanoseconds. */
static int64_t time_field(bytes header, const char *name) {
    uint64_t both = number_field(header, name);
    return (int64_t)(both & UINT32_MAX) * 1000000000 + (int64_t)(both >> 32);
}

static record take_record(bytes *from) {
    record taken = {.header = take_counted(from)};
    taken.data = take_counted(from);
    taken.op = from->cut ? 0 : number_field(taken.header, "op");
    return taken;
}

/* Moves the cursor past a 32-bit length and the bytes that it counts. */
static relief_status skip_counted(bag_file *file, buffer *memory, relief_error *error) {
    bytes length;
    TRY(relief_bag_read(file, sizeof(uint32_t), memory, &length, error));
    file->cursor += take_u32(&length);
    return RELIEF_OK;
}

static relief_status measure_record(bag_file *file, buffer *memory, uint64_t *size, relief_error *error) {
    uint64_t start = file->cursor;
    TRY(skip_counted(file, memory, error));
    TRY(skip_counted(file, memory, error));
    *size = file->cursor - start;
    file->cursor = start;
    return RELIEF_OK;
}

static relief_status load_measured_record(bag_file *file, buffer *memory, uint64_t size, record *loaded,
                                          relief_error *error) {
    bytes whole;
    TRY(relief_bag_read(file, size, memory, &whole, error));
    *loaded = take_record(&whole);
    return RELIEF_OK;
}

static relief_status load_record(bag_file *file, buffer *memory, record *loaded, relief_error *error) {
    uint64_t size;
    TRY(measure_record(file, memory, &size, error));
    return load_measured_record(file, memory, size, loaded, error);
}

static relief_status read_connection(bag_file *file, const record *connection, relief_error *error) {
    return relief_bag_declare_channel(file, number_field(connection->header, "conn"),
                                      find_field(connection->header, "topic"), find_field(connection->data, "type"),
                                      WIRE_ROS1, error);
}

static relief_status read_data_record(bag_file *file, message_batch *batch, const record *next, relief_error *error) {
    if (next->op == OP_CONNECTION) return read_connection(file, next, error);
    if (next->op != OP_MESSAGE) return REFUSE(error, "a record is damaged");
    return relief_bag_add_message(file, batch, number_field(next->header, "conn"), time_field(next->header, "time"),
                                  next->data, error);
}

static relief_status read_chunk(bag_file *file, message_batch *batch, const record *chunk, relief_error *error) {
    bytes compression = find_field(chunk->header, "compression");
    bytes records = chunk->data;
    if (!bytes_are(compression, "none")) {
        TRY(relief_decompress(&file->decompressor, compression, records, &batch->decompressed, error));
        records = bytes_of(batch->decompressed.data, batch->decompressed.size);
    }
    if (records.size != number_field(chunk->header, "size"))
        return REFUSE(error, "a chunk does not have the size that it gives");
    while (records.size) {
        record next = take_record(&records);
        TRY(read_data_record(file, batch, &next, error));
    }
    return RELIEF_OK;
}

/* Reads the complete records of a chunk in which the file ends, and then reports the cut. */
static relief_status read_cut_chunk(bag_file *file, message_batch *batch, uint64_t offset, relief_error *error) {
    file->cursor = offset;
    bytes records;
    TRY(relief_bag_read_rest(file, &batch->raw, &records, error));
    bytes header = take_counted(&records);
    take_u32(&records); /* the length of the data */
    if (number_field(header, "op") != OP_CHUNK) return relief_bag_refuse_cut(file, error);
    bytes compression = find_field(header, "compression");
    if (!bytes_are(compression, "none")) TRY(relief_bag_decompress_start(file, batch, compression, &records, error));
    for (record next = take_record(&records); !records.cut; next = take_record(&records))
        TRY(read_data_record(file, batch, &next, error));
    return relief_bag_refuse_cut(file, error);
}

/* rosbag writes a chunk's length when it closes the chunk, so a recorder that was killed leaves a length of 0. If the
 * chunk is not compressed, its records can simply be read as the next records of the file. */
static bool is_open_compressed_chunk(const record *next) {
    return next->op == OP_CHUNK && !next->data.size && !bytes_are(find_field(next->header, "compression"), "none");
}

static relief_status read_record(bag_file *file, message_batch *batch, relief_error *error) {
    /* A complete file is read through its index, so only an incomplete one is read up to its last byte. */
    if (file->cursor == file->size)
        return REFUSE(error, "the file ends without a whole index; it is cut or was never closed");
    uint64_t offset = file->cursor;
    uint64_t size;
    TRY(measure_record(file, &batch->raw, &size, error));
    if (size > bytes_left(file)) return read_cut_chunk(file, batch, offset, error);
    record next;
    TRY(load_measured_record(file, &batch->raw, size, &next, error));
    if (is_open_compressed_chunk(&next)) return read_cut_chunk(file, batch, offset, error);
    if (next.op == OP_CHUNK) return read_chunk(file, batch, &next, error);
    if (indexed_chunk_count(file)) return REFUSE(error, "the index gives a chunk here, but there is none");
    if (next.op == OP_INDEX_DATA || next.op == OP_CHUNK_INFO) return RELIEF_OK;
    return read_data_record(file, batch, &next, error);
}

static relief_status read_chunk_info(bag_file *file, record info) {
    chunk_entry chunk = {.offset = number_field(info.header, "chunk_pos"),
                         .start_time = time_field(info.header, "start_time")};
    while (info.data.size) {
        uint32_t connection = take_u32(&info.data);
        chunk.topic_mask |= relief_bag_channel_mask(file, connection);
        relief_bag_count_messages(file, connection, take_u32(&info.data));
    }
    return relief_buffer_append(&file->index, &chunk, sizeof chunk, NULL);
}

/* Its errors need no text, because the reader then goes on without the index. */
static relief_status read_index(bag_file *file, buffer *memory, uint64_t offset, uint64_t chunk_count) {
    if (!offset) return RELIEF_BAD_INPUT;
    file->cursor = offset;
    while (indexed_chunk_count(file) < chunk_count) {
        record next;
        TRY(load_record(file, memory, &next, NULL));
        if (next.op != OP_CHUNK_INFO && next.op != OP_CONNECTION) return RELIEF_BAD_INPUT;
        TRY(next.op == OP_CHUNK_INFO ? read_chunk_info(file, next) : read_connection(file, &next, NULL));
    }
    return RELIEF_OK;
}

static relief_status open_bag(bag_file *file, buffer *memory, relief_error *error) {
    size_t start = strlen(SIGNATURE);
    record first;
    file->cursor = start;
    TRY_AT(load_record(file, memory, &first, error), error, "offset %zu", start);
    if (first.op != OP_BAG_HEADER) return REFUSE(error, "offset %zu: the bag's header is damaged", start);
    if (!find_field(first.header, "encryptor").cut)
        return REFUSE(error, "it is encrypted; run rosbag decrypt on it first");

    uint64_t data_start = file->cursor;
    uint64_t chunk_count = number_field(first.header, "chunk_count");
    relief_status status = read_index(file, memory, number_field(first.header, "index_pos"), chunk_count);
    if (status == RELIEF_NO_MEMORY) return OUT_OF_MEMORY(error);
    file->is_indexed = status == RELIEF_OK;
    file->has_ended = file->is_indexed && !chunk_count;
    file->cursor = data_start;
    return RELIEF_OK;
}

const bag_format relief_ros1_format = {
    .signature = SIGNATURE, .position_name = "offset", .open = open_bag, .read = read_record};
