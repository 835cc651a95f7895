/* Reads MCAP: https://mcap.dev/spec
 * With a valid summary, only the chunks that are needed are read. Without one, the file is read from its start. */
#include "formats/mcap/mcap_reader.h"

#include <libdeflate.h>
#include <stdlib.h>

#include "base/portable.h"
#include "formats/mcap/mcap.h"
#include "formats/text/text.h"

typedef char schema_name[MAX_NAME_BYTES];

typedef struct mcap_state {
    buffer schemas; /* of schema_name, by id */
} mcap_state;

typedef struct record {
    int opcode;
    bytes body;
} record;

static record take_record(bytes *from) {
    record taken = {.opcode = take_u8(from)};
    taken.body = take_bytes(from, take_u64(from));
    return taken;
}

/* A checksum of 0 means that the writer computed none. */
static bool matches_checksum(bytes data, uint32_t checksum) {
    return !checksum || libdeflate_crc32(0, data.data, data.size) == checksum;
}

/* ---- Schemas, channels and messages. They may be inside a chunk or outside. ---- */

static relief_status read_schema(bag_file *file, bytes *body, relief_error *error) {
    mcap_state *state = file->state;
    size_t id = take_u16(body);
    bytes name = take_counted(body);
    TRY(relief_buffer_zero_extend(&state->schemas, (id + 1) * sizeof(schema_name), error));
    schema_name *names = state->schemas.data;
    relief_printable(name.data, name.size, names[id], sizeof names[id]);
    return RELIEF_OK;
}

static bytes name_of_schema(const mcap_state *state, size_t id) {
    schema_name *names = state->schemas.data;
    const char *name = id < state->schemas.size / sizeof *names ? names[id] : "";
    return bytes_of(name, strlen(name));
}

static wire_format wire_format_of(bytes encoding) {
    if (bytes_are(encoding, "cdr")) return WIRE_CDR;
    return bytes_are(encoding, "ros1") ? WIRE_ROS1 : WIRE_OTHER;
}

static relief_status read_channel(bag_file *file, bytes *body, relief_error *error) {
    size_t id = take_u16(body);
    bytes type = name_of_schema(file->state, take_u16(body));
    bytes topic = take_counted(body);
    bytes encoding = take_counted(body);
    if (body->cut) return RELIEF_OK;
    return relief_bag_declare_channel(file, id, topic, type, wire_format_of(encoding), error);
}

static relief_status read_message(bag_file *file, message_batch *batch, bytes *body, relief_error *error) {
    uint16_t channel = take_u16(body);
    take_u32(body); /* sequence */
    int64_t log_time = (int64_t)take_u64(body);
    take_u64(body); /* publish_time */
    if (body->cut) return RELIEF_OK;
    return relief_bag_add_message(file, batch, channel, log_time, *body, error);
}

/* Records of other kinds are skipped, as the specification asks. No kind has the opcode 0. */
static relief_status read_data_record(bag_file *file, message_batch *batch, record data, relief_error *error) {
    if (data.opcode == MCAP_SCHEMA) TRY(read_schema(file, &data.body, error));
    if (data.opcode == MCAP_CHANNEL) TRY(read_channel(file, &data.body, error));
    if (data.opcode == MCAP_MESSAGE) TRY(read_message(file, batch, &data.body, error));
    return data.body.cut || !data.opcode ? REFUSE(error, "a record is damaged") : RELIEF_OK;
}

/* ---- The data section ---- */

typedef struct chunk_header {
    uint64_t plain_size;
    uint32_t checksum;
    bytes compression;
    uint64_t stored_size;
} chunk_header;

static chunk_header take_chunk_header(bytes *body) {
    take_u64(body); /* message_start_time */
    take_u64(body); /* message_end_time */
    chunk_header header = {.plain_size = take_u64(body)};
    header.checksum = take_u32(body);
    header.compression = take_counted(body);
    header.stored_size = take_u64(body);
    return header;
}

static relief_status read_chunk(bag_file *file, message_batch *batch, bytes body, relief_error *error) {
    chunk_header header = take_chunk_header(&body);
    bytes records = take_bytes(&body, header.stored_size);
    if (header.compression.size && !body.cut) {
        TRY(relief_decompress(&file->decompressor, header.compression, records, &batch->decompressed, error));
        records = bytes_of(batch->decompressed.data, batch->decompressed.size);
    }
    if (body.cut || records.size != header.plain_size)
        return REFUSE(error, "a chunk does not have the size that it gives");
    if (!matches_checksum(records, header.checksum)) return REFUSE(error, "a chunk does not match its checksum");
    while (records.size)
        TRY(read_data_record(file, batch, take_record(&records), error));
    return RELIEF_OK;
}

/* Reads the complete records of a chunk in which the file ends, and then reports the cut. */
static relief_status read_cut_chunk(bag_file *file, message_batch *batch, relief_error *error) {
    bytes body;
    TRY(relief_bag_read_rest(file, &batch->raw, &body, error));
    chunk_header header = take_chunk_header(&body);
    bytes records = take_bytes(&body, min_size(header.stored_size, body.size));
    if (header.compression.size) TRY(relief_bag_decompress_start(file, batch, header.compression, &records, error));
    for (record next = take_record(&records); !records.cut; next = take_record(&records))
        TRY(read_data_record(file, batch, next, error));
    return relief_bag_refuse_cut(file, error);
}

static relief_status read_footer(bag_file *file, buffer *memory, uint64_t size, relief_error *error) {
    bytes rest;
    TRY(relief_bag_read(file, MCAP_FOOTER_BYTES - MCAP_PREFIX_BYTES + MCAP_MAGIC_BYTES, memory, &rest, error));
    take_bytes(&rest, size);
    file->has_ended = true;
    return bytes_are(rest, MCAP_MAGIC) ? RELIEF_OK : REFUSE(error, "the footer is damaged");
}

static relief_status read_record(bag_file *file, message_batch *batch, relief_error *error) {
    bytes prefix;
    TRY(relief_bag_read(file, MCAP_PREFIX_BYTES, &batch->raw, &prefix, error));
    record next = {.opcode = take_u8(&prefix)};
    uint64_t size = take_u64(&prefix);
    if (indexed_chunk_count(file) && next.opcode != MCAP_CHUNK)
        return REFUSE(error, "the index gives a chunk here, but there is none");
    if (next.opcode == MCAP_FOOTER) return read_footer(file, &batch->raw, size, error);
    if (next.opcode == MCAP_CHUNK && size > bytes_left(file)) return read_cut_chunk(file, batch, error);
    /* Indexes and attachments are of no use here, and attachments can be large. */
    if (next.opcode > MCAP_CHUNK && size <= bytes_left(file)) {
        file->cursor += size;
        return RELIEF_OK;
    }
    TRY(relief_bag_read(file, size, &batch->raw, &next.body, error));
    if (next.opcode == MCAP_CHUNK) return read_chunk(file, batch, next.body, error);
    return read_data_record(file, batch, next, error);
}

/* ---- The summary section. Its errors need no text, because the reader then goes on without it. ---- */

static relief_status read_chunk_index(bag_file *file, bytes body) {
    chunk_entry chunk = {.start_time = (int64_t)take_u64(&body)};
    take_u64(&body); /* message_end_time */
    chunk.offset = take_u64(&body);
    take_u64(&body); /* chunk_length */
    bytes channels = take_counted(&body);
    if (!channels.size) chunk.topic_mask = UINT64_MAX;
    while (channels.size) {
        chunk.topic_mask |= relief_bag_channel_mask(file, take_u16(&channels));
        take_u64(&channels); /* the offset of the channel's message index */
    }
    return body.cut ? RELIEF_BAD_INPUT : relief_buffer_append(&file->index, &chunk, sizeof chunk, NULL);
}

/* Returns whether the summary has declared every channel and listed every chunk. */
static bool read_statistics(bag_file *file, bytes body) {
    uint64_t message_count = take_u64(&body);
    take_bytes(&body, sizeof(uint16_t) + 3 * sizeof(uint32_t)); /* counts of schemas, channels, attachments, metadata */
    size_t chunk_count = take_u32(&body);
    take_bytes(&body, 2 * sizeof(uint64_t)); /* the first and last times */
    bytes channel_counts = take_counted(&body);
    uint64_t on_declared_channels = 0;
    while (channel_counts.size) {
        uint16_t channel = take_u16(&channel_counts);
        uint64_t count = take_u64(&channel_counts);
        relief_bag_count_messages(file, channel, count);
        if (relief_bag_topic_of(file, channel) >= 0) on_declared_channels += count;
    }
    return !body.cut && on_declared_channels == message_count && chunk_count == indexed_chunk_count(file);
}

static relief_status load_summary(bag_file *file, buffer *memory, bytes *summary) {
    enum { CHECKSUM_BYTES = sizeof(uint32_t), TAIL_BYTES = MCAP_FOOTER_BYTES + MCAP_MAGIC_BYTES };
    bytes tail;
    file->cursor = file->size - TAIL_BYTES;
    TRY(relief_bag_read(file, TAIL_BYTES, memory, &tail, NULL));
    take_bytes(&tail, MCAP_PREFIX_BYTES);
    uint64_t start = take_u64(&tail);
    take_u64(&tail); /* summary_offset_start */
    uint32_t checksum = take_u32(&tail);
    if (!start || start > file->size - TAIL_BYTES || !bytes_are(tail, MCAP_MAGIC)) return RELIEF_BAD_INPUT;

    /* The checksum also covers the footer, up to the checksum itself. */
    file->cursor = start;
    TRY(relief_bag_read(file, file->size - MCAP_MAGIC_BYTES - CHECKSUM_BYTES - start, memory, summary, NULL));
    if (!matches_checksum(*summary, checksum)) return RELIEF_BAD_INPUT;
    summary->size -= MCAP_FOOTER_BYTES - CHECKSUM_BYTES;
    return RELIEF_OK;
}

static relief_status read_summary_record(bag_file *file, record next) {
    if (next.opcode == MCAP_CHUNK_INDEX) return read_chunk_index(file, next.body);
    if (next.opcode != MCAP_STATISTICS) return read_data_record(file, NULL, next, NULL);
    file->is_indexed = read_statistics(file, next.body);
    return RELIEF_OK;
}

static relief_status read_summary(bag_file *file, buffer *memory) {
    /* A file may have these in any order, but each kind refers to the kinds before it. */
    static const int opcodes[] = {MCAP_SCHEMA, MCAP_CHANNEL, MCAP_CHUNK_INDEX, MCAP_STATISTICS};
    bytes summary;
    TRY(load_summary(file, memory, &summary));
    for (int i = 0; i < LENGTH(opcodes); i++)
        for (bytes records = summary; records.size;) {
            record next = take_record(&records);
            if (next.opcode == opcodes[i]) TRY(read_summary_record(file, next));
        }
    return RELIEF_OK;
}

static relief_status open_mcap(bag_file *file, buffer *memory, relief_error *error) {
    mcap_state *state = calloc(1, sizeof *state);
    if (!state) return OUT_OF_MEMORY(error);
    file->state = state;
    /* If the summary is of no use, reading from the start will find and report the damage. */
    if (read_summary(file, memory) != RELIEF_OK || !file->is_indexed) {
        file->channels.size = 0;
        state->schemas.size = 0;
    }
    file->cursor = MCAP_MAGIC_BYTES;
    return RELIEF_OK;
}

static void close_mcap(void *context) {
    mcap_state *state = context;
    relief_buffer_free(&state->schemas);
    free(state);
}

const bag_format relief_mcap_format = {
    .signature = MCAP_MAGIC, .position_name = "offset", .open = open_mcap, .read = read_record, .close = close_mcap};
