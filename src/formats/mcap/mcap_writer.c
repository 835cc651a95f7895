/* Packs the records of an MCAP file. https://mcap.dev/spec gives their fields in the order that they have here. */
#include "formats/mcap/mcap_writer.h"

#include <libdeflate.h>
#include <zstd.h>

#include "formats/mcap/mcap.h"

enum { U8 = 1, U16 = 2, U32 = 4, U64 = 8 }; /* bytes in each type of number */
enum { COMPRESSION_LEVEL = 1 };             /* the fastest, since the mapper waits meanwhile */

/* Gives the place where the record's content starts, for end_record. */
static size_t begin_record(packer *out, mcap_record kind) {
    pack_number(out, kind, U8);
    pack_number(out, 0, U64);
    return out->data.size;
}

/* Fills in the record's length. */
static void end_record(packer *out, size_t start) {
    uint64_t size = out->data.size - start;
    if (!out->failed) memcpy((char *)out->data.data + start - U64, &size, U64);
}

/* A channel and its schema share an id. Ids start at 1, because schema 0 means that there is none. */
static void pack_id(packer *out, int channel) { pack_number(out, channel + 1, U16); }

/* The caller has written the previous output by now. */
static packer *begin_output(mcap_writer *writer) {
    writer->output_offset += writer->output.data.size;
    writer->output.data.size = 0;
    return &writer->output;
}

static void pack_schemas_and_channels(const mcap_writer *writer, packer *out) {
    for (int i = 0; i < writer->channel_count; i++) {
        size_t start = begin_record(out, MCAP_SCHEMA);
        pack_id(out, i);
        pack_text(out, writer->channels[i].type);
        pack_text(out, "ros2msg");
        pack_text(out, writer->channels[i].definition);
        end_record(out, start);
    }
    for (int i = 0; i < writer->channel_count; i++) {
        size_t start = begin_record(out, MCAP_CHANNEL);
        pack_id(out, i);
        pack_id(out, i);
        pack_text(out, writer->channels[i].topic);
        pack_text(out, "cdr");
        /* The metadata is one key that rosbag2 expects, with an empty value. */
        const char *key = "offered_qos_profiles";
        pack_number(out, strlen(key) + 2 * U32, U32);
        pack_text(out, key);
        pack_text(out, "");
        end_record(out, start);
    }
}

relief_status relief_mcap_write_start(mcap_writer *writer, relief_error *error) {
    packer *out = begin_output(writer);
    pack_bytes(out, MCAP_MAGIC, MCAP_MAGIC_BYTES);
    size_t start = begin_record(out, MCAP_HEADER);
    pack_text(out, "ros2");
    pack_text(out, "relief " RELIEF_VERSION);
    end_record(out, start);
    pack_schemas_and_channels(writer, out);
    return pack_check(out, error);
}

/* `offsets` gets the place of each message in the uncompressed chunk. */
static relief_status compress_messages(mcap_writer *writer, uint64_t time, const packer *messages, size_t *offsets,
                                       relief_error *error) {
    packer *chunk = &writer->chunk;
    chunk->data.size = 0;
    for (int i = 0; i < writer->channel_count; i++) {
        offsets[i] = chunk->data.size;
        size_t start = begin_record(chunk, MCAP_MESSAGE);
        pack_id(chunk, i);
        pack_number(chunk, writer->chunk_count, U32); /* the sequence number */
        pack_number(chunk, time, U64);                /* when it was logged */
        pack_number(chunk, time, U64);                /* when it was published */
        pack_bytes(chunk, messages[i].data.data, messages[i].data.size);
        end_record(chunk, start);
    }
    TRY(pack_check(chunk, error));
    buffer *compressed = &writer->compressed_chunk;
    TRY(relief_buffer_resize(compressed, ZSTD_compressBound(chunk->data.size), error));
    size_t size =
        ZSTD_compress(compressed->data, compressed->size, chunk->data.data, chunk->data.size, COMPRESSION_LEVEL);
    if (ZSTD_isError(size)) return OUT_OF_MEMORY(error);
    compressed->size = size;
    return RELIEF_OK;
}

static void pack_chunk(const mcap_writer *writer, uint64_t time, packer *out) {
    const buffer *plain = &writer->chunk.data;
    size_t start = begin_record(out, MCAP_CHUNK);
    pack_number(out, time, U64); /* of the first message */
    pack_number(out, time, U64); /* of the last message */
    pack_number(out, plain->size, U64);
    pack_number(out, libdeflate_crc32(0, plain->data, plain->size), U32);
    pack_text(out, "zstd");
    pack_number(out, writer->compressed_chunk.size, U64);
    pack_bytes(out, writer->compressed_chunk.data, writer->compressed_chunk.size);
    end_record(out, start);
}

static void pack_message_index(packer *out, int channel, uint64_t time, size_t offset) {
    size_t start = begin_record(out, MCAP_MESSAGE_INDEX);
    pack_id(out, channel);
    pack_number(out, 2 * U64, U32); /* bytes in the list, which has one entry */
    pack_number(out, time, U64);
    pack_number(out, offset, U64);
    end_record(out, start);
}

/* Adds the message indexes after the chunk in `out`, and keeps a chunk index that points to both. */
static void pack_indexes(mcap_writer *writer, uint64_t time, const size_t *offsets, packer *out) {
    packer *index = &writer->chunk_indexes;
    size_t chunk_bytes = out->data.size;
    size_t start = begin_record(index, MCAP_CHUNK_INDEX);
    pack_number(index, time, U64);
    pack_number(index, time, U64);
    pack_number(index, writer->output_offset, U64);
    pack_number(index, chunk_bytes, U64);
    pack_number(index, writer->channel_count * (U16 + U64), U32);
    for (int i = 0; i < writer->channel_count; i++) {
        pack_id(index, i);
        pack_number(index, writer->output_offset + out->data.size, U64);
        pack_message_index(out, i, time, offsets[i]);
    }
    pack_number(index, out->data.size - chunk_bytes, U64);
    pack_text(index, "zstd");
    pack_number(index, writer->compressed_chunk.size, U64);
    pack_number(index, writer->chunk.data.size, U64);
    end_record(index, start);
}

relief_status relief_mcap_write_chunk(mcap_writer *writer, uint64_t time, const packer *messages, relief_error *error) {
    size_t offsets[MCAP_WRITER_MAX_CHANNELS] = {0};
    TRY(compress_messages(writer, time, messages, offsets, error));
    packer *out = begin_output(writer);
    pack_chunk(writer, time, out);
    pack_indexes(writer, time, offsets, out);
    if (writer->chunk_count == 0 || time < writer->first_time) writer->first_time = time;
    if (time > writer->last_time) writer->last_time = time;
    writer->chunk_count++;
    return pack_check(out, error);
}

static void pack_statistics(const mcap_writer *writer, packer *out) {
    size_t start = begin_record(out, MCAP_STATISTICS);
    pack_number(out, writer->channel_count * writer->chunk_count, U64); /* messages */
    pack_number(out, writer->channel_count, U16);                       /* schemas */
    pack_number(out, writer->channel_count, U32);                       /* channels */
    pack_number(out, 0, U32);                                           /* attachments */
    pack_number(out, 0, U32);                                           /* metadata records */
    pack_number(out, writer->chunk_count, U32);
    pack_number(out, writer->first_time, U64);
    pack_number(out, writer->last_time, U64);
    pack_number(out, writer->channel_count * (U16 + U64), U32);
    for (int i = 0; i < writer->channel_count; i++) {
        pack_id(out, i);
        pack_number(out, writer->chunk_count, U64);
    }
    end_record(out, start);
}

relief_status relief_mcap_write_end(mcap_writer *writer, relief_error *error) {
    TRY(pack_check(&writer->chunk_indexes, error));
    packer *out = begin_output(writer);
    size_t start = begin_record(out, MCAP_DATA_END);
    pack_number(out, 0, U32); /* no checksum over the data; each chunk has its own */
    end_record(out, start);

    size_t summary = out->data.size;
    pack_schemas_and_channels(writer, out);
    pack_statistics(writer, out);
    pack_bytes(out, writer->chunk_indexes.data.data, writer->chunk_indexes.data.size);

    /* The footer's checksum covers the summary and the footer up to that field, so its length is filled in first. */
    pack_number(out, MCAP_FOOTER, U8);
    pack_number(out, MCAP_FOOTER_BYTES - MCAP_PREFIX_BYTES, U64);
    pack_number(out, writer->output_offset + summary, U64);
    pack_number(out, 0, U64); /* there are no summary offsets */
    TRY(pack_check(out, error));
    pack_number(out, libdeflate_crc32(0, (char *)out->data.data + summary, out->data.size - summary), U32);
    pack_bytes(out, MCAP_MAGIC, MCAP_MAGIC_BYTES);
    return pack_check(out, error);
}

void relief_mcap_writer_free(mcap_writer *writer) {
    relief_buffer_free(&writer->output.data);
    relief_buffer_free(&writer->chunk.data);
    relief_buffer_free(&writer->compressed_chunk);
    relief_buffer_free(&writer->chunk_indexes.data);
}
