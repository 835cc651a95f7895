/* Reading MCAP. */
#include "formats/mcap/mcap.h"

#include <libdeflate.h>

#include "formats/bag/bag_file.h"
#include "formats/text/text.h"

typedef char schema_name[LONGEST_NAME];

static relief_status read_schema(bag_file *file, bytes *body, relief_error *error) {
    size_t id = take_u16(body);
    bytes name = take_counted(body);
    TRY(relief_buffer_zero_extend(&file->schemas, (id + 1) * sizeof(schema_name), error));
    relief_printable(name.data, name.size, ((schema_name *)file->schemas.data)[id], sizeof(schema_name));
    return RELIEF_OK;
}

static relief_status read_channel(bag_file *file, bytes *body, relief_error *error) {
    size_t id = take_u16(body), schema = take_u16(body);
    bytes name = take_counted(body), encoding = take_counted(body);
    const char *type =
        schema < file->schemas.size / sizeof(schema_name) ? ((schema_name *)file->schemas.data)[schema] : "";
    wire_format format = bytes_are(encoding, "cdr") ? WIRE_CDR : bytes_are(encoding, "ros1") ? WIRE_ROS1 : WIRE_OTHER;
    return body->cut ? RELIEF_OK : relief_bag_declare(file, id, name, bytes_of(type, strlen(type)), format, error);
}

static relief_status read_message(bag_file *file, bag_piece *piece, bytes *body, relief_error *error) {
    uint16_t channel = take_u16(body);
    take_u32(body); /* the sequence number */
    int64_t log_time = (int64_t)take_u64(body);
    take_u64(body); /* the time of publishing */
    return body->cut ? RELIEF_OK : relief_bag_add(file, piece, channel, log_time, *body, error);
}

/* The records that may lie inside a chunk as well as outside one. */
static relief_status read_content(bag_file *file, bag_piece *piece, int kind, bytes body, relief_error *error) {
    if (kind == MCAP_SCHEMA)
        TRY(read_schema(file, &body, error));
    else if (kind == MCAP_CHANNEL)
        TRY(read_channel(file, &body, error));
    else if (kind == MCAP_MESSAGE)
        TRY(read_message(file, piece, &body, error));
    return body.cut || !kind ? REFUSE(error, "a record is damaged") : RELIEF_OK;
}

static bytes take_record(bytes *records, int *kind) {
    *kind = take_u8(records);
    return take_bytes(records, take_u64(records));
}

static relief_status read_chunk(bag_file *file, bag_piece *piece, bytes body, relief_error *error) {
    take_bytes(&body, 2 * sizeof(uint64_t)); /* its first and last times */
    uint64_t size = take_u64(&body);
    uint32_t checksum = take_u32(&body);
    bytes method = take_counted(&body), records = take_bytes(&body, take_u64(&body));
    if (method.size && !body.cut) {
        TRY(relief_decompress(&file->decompressor, method, records, &piece->plain, error));
        records = bytes_of(piece->plain.data, piece->plain.size);
    }
    if (body.cut || records.size != size) return REFUSE(error, "a chunk does not have the size that it gives");
    if (checksum && libdeflate_crc32(0, records.data, records.size) != checksum)
        return REFUSE(error, "a chunk does not match its checksum");
    for (int kind; records.size;) {
        bytes record = take_record(&records, &kind);
        TRY(read_content(file, piece, kind, record, error));
    }
    return RELIEF_OK;
}

static relief_status read_record(bag_file *file, bag_piece *piece, relief_error *error) {
    bytes read;
    TRY(relief_bag_read(file, MCAP_PREFIX_BYTES, &piece->raw, &read, error));
    int kind = take_u8(&read);
    uint64_t size = take_u64(&read);
    if (file->spans.size && kind != MCAP_CHUNK) return REFUSE(error, "the index gives a chunk here, but there is none");
    if (kind == MCAP_FOOTER) {
        TRY(relief_bag_read(file, MCAP_FOOTER_BYTES - MCAP_PREFIX_BYTES + MCAP_MAGIC_BYTES, &piece->raw, &read, error));
        take_bytes(&read, size), file->ended = true;
        return bytes_are(read, MCAP_MAGIC) ? RELIEF_OK : REFUSE(error, "the footer is damaged");
    }
    /* Attachments can be large, and are of no use here. */
    if (kind > MCAP_CHUNK && size <= file->size - file->cursor) return file->cursor += size, RELIEF_OK;
    TRY(relief_bag_read(file, size, &piece->raw, &read, error));
    return kind == MCAP_CHUNK ? read_chunk(file, piece, read, error) : read_content(file, piece, kind, read, error);
}

static relief_status read_chunk_index(bag_file *file, bytes body, relief_error *error) {
    bag_span span = {.start = (int64_t)take_u64(&body)};
    take_u64(&body), span.offset = take_u64(&body), take_u64(&body);
    bytes channels = take_counted(&body);
    if (!channels.size) span.topics = UINT64_MAX;
    for (; channels.size; take_u64(&channels))
        relief_bag_mark(file, &span, take_u16(&channels));
    return body.cut ? REFUSE(error, "the index is damaged")
                    : relief_buffer_append(&file->spans, &span, sizeof span, error);
}

/* True if the summary declared every channel and listed every chunk. */
static bool read_statistics(bag_file *file, bytes body) {
    uint64_t messages = take_u64(&body), counted = 0;
    take_bytes(&body, sizeof(uint16_t) + 3 * sizeof(uint32_t));
    size_t chunks = take_u32(&body);
    take_bytes(&body, 2 * sizeof(uint64_t));
    for (bytes counts = take_counted(&body); counts.size;) {
        uint16_t channel = take_u16(&counts);
        uint64_t count = take_u64(&counts);
        relief_bag_count(file, channel, count);
        if (relief_bag_topic_of(file, channel) >= 0) counted += count;
    }
    return !body.cut && counted == messages && chunks == file->spans.size / sizeof(bag_span);
}

static relief_status read_summary(bag_file *file, buffer *memory) {
    enum { CHECKSUM_BYTES = sizeof(uint32_t), END_BYTES = MCAP_FOOTER_BYTES + MCAP_MAGIC_BYTES };
    bytes footer, summary;
    file->cursor = file->size - END_BYTES;
    TRY(relief_bag_read(file, END_BYTES, memory, &footer, NULL));
    take_bytes(&footer, MCAP_PREFIX_BYTES), file->cursor = take_u64(&footer), take_u64(&footer);
    uint32_t checksum = take_u32(&footer);
    if (!file->cursor || file->cursor > file->size - END_BYTES || !bytes_are(footer, MCAP_MAGIC)) return RELIEF_OK;
    TRY(relief_bag_read(file, file->size - MCAP_MAGIC_BYTES - CHECKSUM_BYTES - file->cursor, memory, &summary, NULL));
    if (checksum && libdeflate_crc32(0, summary.data, summary.size) != checksum) return RELIEF_OK;
    summary.size -= MCAP_FOOTER_BYTES - CHECKSUM_BYTES;

    /* The groups may come in any order, but each of these refers to the one before. */
    static const int kinds[] = {MCAP_SCHEMA, MCAP_CHANNEL, MCAP_CHUNK_INDEX, MCAP_STATISTICS, 0};
    for (const int *wanted = kinds; *wanted; wanted++)
        for (bytes records = summary; records.size;) {
            int kind;
            bytes body = take_record(&records, &kind);
            if (kind != *wanted) continue;
            if (kind == MCAP_STATISTICS)
                file->is_indexed = read_statistics(file, body);
            else
                TRY(kind == MCAP_CHUNK_INDEX ? read_chunk_index(file, body, NULL)
                                             : read_content(file, NULL, kind, body, NULL));
        }
    return RELIEF_OK;
}

/* Without its summary the file is read from start to end, and that finds whatever is wrong with it. */
static relief_status begin(bag_file *file, relief_error *error) {
    (void)error;
    read_summary(file, &file->pieces->raw);
    if (!file->is_indexed) file->channels.size = file->schemas.size = 0;
    file->cursor = MCAP_MAGIC_BYTES;
    return RELIEF_OK;
}

const bag_format relief_mcap_format = {MCAP_MAGIC, "offset", begin, read_record};
