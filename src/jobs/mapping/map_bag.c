/* The window over time as a ROS 2 bag: MCAP, with a compressed and indexed chunk for each moment. */
#include <libdeflate.h>
#include <relief/io.h>
#include <stdlib.h>
#include <zstd.h>

#include "files/folder.h"
#include "formats/bag/bag.h"
#include "formats/mcap/mcap.h"
#include "ros/messages/cdr_writer.h"
#include "ros/messages/encode.h"
#include "ros/messages/output_topics.h"

enum { CHANNELS = OUTPUT_DIAGNOSTICS, U16 = 2, U32 = 4, U64 = 8 };

struct relief_map_bag {
    output_folder out;
    char frame[LONGEST_NAME];
    uint64_t written, chunks, first_time, last_time;
    packer message, chunk, records, index;
    buffer packed;
};

static size_t begin_record(packer *p, mcap_record kind) {
    pack_number(p, kind, 1), pack_number(p, 0, U64);
    return p->data.size;
}

static void end_record(packer *p, size_t start) {
    uint64_t size = p->data.size - start;
    if (!p->failed) memcpy((char *)p->data.data + start - U64, &size, U64);
}

/* A channel and its schema share a number, counted from 1. */
static void declare_channels(packer *p) {
    for (int i = 0; i < CHANNELS; i++) {
        size_t start = begin_record(p, MCAP_SCHEMA);
        pack_number(p, i + 1, U16), pack_text(p, relief_output_topics[i].type), pack_text(p, "ros2msg");
        pack_text(p, relief_output_topics[i].definition), end_record(p, start);
    }
    for (int i = 0; i < CHANNELS; i++) {
        const char *key = "offered_qos_profiles";
        size_t start = begin_record(p, MCAP_CHANNEL);
        pack_number(p, i + 1, U16), pack_number(p, i + 1, U16), pack_text(p, relief_output_topics[i].name),
            pack_text(p, "cdr");
        pack_number(p, strlen(key) + 2 * U32, U32), pack_text(p, key), pack_text(p, ""), end_record(p, start);
    }
}

static relief_status flush(relief_map_bag *bag, relief_error *error) {
    TRY(pack_check(&bag->records, error));
    if (fwrite(bag->records.data.data, 1, bag->records.data.size, bag->out.file) != bag->records.data.size)
        return relief_folder_end_file(&bag->out, RELIEF_WRITE_FAILED, error);
    bag->written += bag->records.data.size, bag->records.data.size = 0;
    return RELIEF_OK;
}

relief_status relief_map_bag_create(const char *path, const char *frame, relief_map_bag **made, relief_error *error) {
    relief_map_bag *bag = *made = calloc(1, sizeof *bag);
    if (!bag) return OUT_OF_MEMORY(error);
    snprintf(bag->frame, sizeof bag->frame, "%s", frame ? frame : "");
    pack_bytes(&bag->records, MCAP_MAGIC, MCAP_MAGIC_BYTES);
    size_t start = begin_record(&bag->records, MCAP_HEADER);
    pack_text(&bag->records, "ros2"), pack_text(&bag->records, "relief " RELIEF_VERSION),
        end_record(&bag->records, start);
    declare_channels(&bag->records);
    relief_status status = relief_folder_begin_file(&bag->out, path, error);
    if (status == RELIEF_OK) status = flush(bag, error);
    if (status != RELIEF_OK) relief_map_bag_destroy(bag), *made = NULL;
    return status;
}

void relief_map_bag_destroy(relief_map_bag *bag) {
    if (!bag) return;
    relief_folder_end(&bag->out);
    relief_buffer_free(&bag->message.data), relief_buffer_free(&bag->chunk.data),
        relief_buffer_free(&bag->records.data);
    relief_buffer_free(&bag->index.data), relief_buffer_free(&bag->packed);
    free(bag);
}

static relief_status fill_chunk(relief_map_bag *bag, relief_map *map, const relief_pose *pose, size_t offsets[CHANNELS],
                                relief_error *error) {
    output_header at = {pose->time, bag->frame};
    packer *chunk = &bag->chunk, *message = &bag->message;
    chunk->data.size = 0;
    for (int i = 0; i < CHANNELS; i++) {
        TRY(i == OUTPUT_GRID_MAP    ? relief_encode_grid_map(message, map, at, error)
            : i == OUTPUT_OCCUPANCY ? relief_encode_occupancy(message, map, at, pose->position[2], error)
                                    : relief_encode_transform(message, at, "relief_base", pose, error));
        offsets[i] = chunk->data.size;
        size_t start = begin_record(chunk, MCAP_MESSAGE);
        pack_number(chunk, i + 1, U16), pack_number(chunk, bag->chunks, U32);
        pack_number(chunk, stamp_nanoseconds(at.stamp), U64), pack_number(chunk, stamp_nanoseconds(at.stamp), U64);
        pack_bytes(chunk, message->data.data, message->data.size), end_record(chunk, start);
    }
    TRY(pack_check(chunk, error));
    TRY(relief_buffer_resize(&bag->packed, ZSTD_compressBound(chunk->data.size), error));
    bag->packed.size = ZSTD_compress(bag->packed.data, bag->packed.size, chunk->data.data, chunk->data.size, 1);
    return ZSTD_isError(bag->packed.size) ? OUT_OF_MEMORY(error) : RELIEF_OK;
}

relief_status relief_map_bag_add(relief_map_bag *bag, relief_map *map, const relief_pose *pose, relief_error *error) {
    if (!bag->out.file) return REFUSE(error, "the bag has been closed");
    size_t offsets[CHANNELS];
    TRY(fill_chunk(bag, map, pose, offsets, error));
    uint64_t time = stamp_nanoseconds(pose->time);
    const buffer *plain = &bag->chunk.data;
    packer *p = &bag->records, *index = &bag->index;
    size_t start = begin_record(p, MCAP_CHUNK);
    pack_number(p, time, U64), pack_number(p, time, U64), pack_number(p, plain->size, U64);
    pack_number(p, libdeflate_crc32(0, plain->data, plain->size), U32), pack_text(p, "zstd");
    pack_number(p, bag->packed.size, U64), pack_bytes(p, bag->packed.data, bag->packed.size), end_record(p, start);

    size_t chunk_bytes = p->data.size, entry = begin_record(index, MCAP_CHUNK_INDEX);
    pack_number(index, time, U64), pack_number(index, time, U64), pack_number(index, bag->written, U64);
    pack_number(index, chunk_bytes, U64), pack_number(index, CHANNELS * (U16 + U64), U32);
    for (int i = 0; i < CHANNELS; i++) {
        pack_number(index, i + 1, U16), pack_number(index, bag->written + p->data.size, U64);
        start = begin_record(p, MCAP_MESSAGE_INDEX);
        pack_number(p, i + 1, U16), pack_number(p, 2 * U64, U32), pack_number(p, time, U64),
            pack_number(p, offsets[i], U64);
        end_record(p, start);
    }
    pack_number(index, p->data.size - chunk_bytes, U64), pack_text(index, "zstd");
    pack_number(index, bag->packed.size, U64), pack_number(index, plain->size, U64), end_record(index, entry);
    if (!bag->chunks++ || time < bag->first_time) bag->first_time = time;
    if (time > bag->last_time) bag->last_time = time;
    return flush(bag, error);
}

static void add_statistics(const relief_map_bag *bag, packer *p) {
    size_t start = begin_record(p, MCAP_STATISTICS);
    pack_number(p, CHANNELS * bag->chunks, U64), pack_number(p, CHANNELS, U16), pack_number(p, CHANNELS, U32);
    pack_number(p, 0, U32), pack_number(p, 0, U32); /* attachments and metadata */
    pack_number(p, bag->chunks, U32), pack_number(p, bag->first_time, U64), pack_number(p, bag->last_time, U64);
    pack_number(p, CHANNELS * (U16 + U64), U32);
    for (int i = 0; i < CHANNELS; i++)
        pack_number(p, i + 1, U16), pack_number(p, bag->chunks, U64);
    end_record(p, start);
}

relief_status relief_map_bag_finish(relief_map_bag *bag, relief_error *error) {
    if (!bag->out.file) return REFUSE(error, "the bag has been closed");
    packer *p = &bag->records;
    size_t start = begin_record(p, MCAP_DATA_END);
    pack_number(p, 0, U32), end_record(p, start);
    TRY(flush(bag, error));
    TRY(pack_check(&bag->index, error));

    declare_channels(p), add_statistics(bag, p), pack_bytes(p, bag->index.data.data, bag->index.data.size);
    pack_number(p, MCAP_FOOTER, 1), pack_number(p, MCAP_FOOTER_BYTES - MCAP_PREFIX_BYTES, U64);
    pack_number(p, bag->written, U64), pack_number(p, 0, U64);
    TRY(pack_check(p, error));
    pack_number(p, libdeflate_crc32(0, p->data.data, p->data.size), U32), pack_bytes(p, MCAP_MAGIC, MCAP_MAGIC_BYTES);
    TRY(flush(bag, error));
    TRY(relief_folder_end_file(&bag->out, RELIEF_OK, error));
    return relief_folder_commit(&bag->out, error);
}
