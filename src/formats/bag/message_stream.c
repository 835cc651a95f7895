/* Opens one bag file, and merges its chunks by time.
 * Chunks can overlap in time, because converters often write one whole topic after another. */
#include "formats/bag/message_stream.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/portable.h"
#include "formats/db3/db3.h"
#include "formats/mcap/mcap_reader.h"
#include "formats/ros1_bag/ros1_bag.h"

/* This bounds the memory of open chunks. Beyond it, chunks that overlap are read one after another. */
#define MAX_OPEN_BYTES ((size_t)48 << 20)

static const bag_format *const formats[] = {&relief_mcap_format, &relief_ros1_format, &relief_db3_format};

static void note_damage(message_stream *stream, relief_status status, const relief_error *cause) {
    if (stream->damage != RELIEF_OK) return;
    stream->damage = status;
    stream->damage_cause = *cause;
}

static relief_status report_damage(const message_stream *stream, relief_error *error) {
    if (stream->damage == RELIEF_OK) return RELIEF_OK;
    return FAIL(error, stream->damage, "%s", stream->damage_cause.message);
}

/* ---- Opening and closing ---- */

static bool starts_with(const bag_file *file, const char *signature) {
    char start[32];
    ssize_t size = pread(file->descriptor, start, sizeof start, 0);
    return size > 0 && bytes_start_with(bytes_of(start, (size_t)size), signature);
}

/* rosbag2 can compress whole files. SQLite and the indexes need random access, so a temporary copy is unpacked. */
static relief_status unpack_file(message_stream *stream, relief_error *error) {
    bag_file *file = &stream->file;
    relief_error cause;
    relief_status status = relief_decompress_file(file->descriptor, &file->unpacked, &cause);
    if (status != RELIEF_OK) note_damage(stream, status, &cause);
    if (!file->unpacked.is_open) {
        TRY(report_damage(stream, error));
        return REFUSE(error, "it unpacks to nothing");
    }
    close(file->descriptor);
    file->descriptor = file->unpacked.descriptor;
    return RELIEF_OK;
}

static int compare_offsets(const void *first, const void *second) {
    const chunk_entry *a = first;
    const chunk_entry *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static int compare_start_times(const void *first, const void *second) {
    const chunk_entry *a = first;
    const chunk_entry *b = second;
    if (a->start_time != b->start_time) return a->start_time < b->start_time ? -1 : 1;
    return compare_offsets(a, b);
}

/* An index that is incomplete, or that lists a chunk twice, is discarded. */
static void sort_index(bag_file *file) {
    chunk_entry *chunks = file->index.data;
    size_t count = indexed_chunk_count(file);
    if (!count) return;
    qsort(chunks, count, sizeof *chunks, compare_offsets);
    for (size_t i = 1; i < count; i++)
        if (chunks[i].offset == chunks[i - 1].offset) file->is_indexed = false;
    if (file->is_indexed)
        qsort(chunks, count, sizeof *chunks, compare_start_times);
    else
        file->index.size = 0;
}

relief_status relief_stream_open(message_stream *stream, const char *path, buffer *topics, bool counts_messages,
                                 relief_error *error) {
    *stream = (message_stream){.file = {.path = path, .topics = topics, .counts_messages = counts_messages}};
    bag_file *file = &stream->file;
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) return REFUSE(error, "it is not a plain file");
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (file->descriptor < 0) return REFUSE(error, "%m");
    stream->is_open = true;
    if (starts_with(file, ZSTD_SIGNATURE)) TRY(unpack_file(stream, error));
    if (fstat(file->descriptor, &info) != 0) return REFUSE(error, "%m");
    file->size = (uint64_t)info.st_size;

    for (int i = 0; i < LENGTH(formats); i++)
        if (starts_with(file, formats[i]->signature)) stream->format = formats[i];
    if (!stream->format) {
        TRY(report_damage(stream, error));
        return REFUSE(error, "offset 0: it does not start as an MCAP, db3 or ROS 1 bag 2.0 file does");
    }
    TRY(stream->format->open(file, &stream->batches[0].raw, error));
    sort_index(file);
    return RELIEF_OK;
}

static void free_batch(message_batch *batch) {
    relief_buffer_free(&batch->raw);
    relief_buffer_free(&batch->decompressed);
    relief_buffer_free(&batch->messages);
}

void relief_stream_close(message_stream *stream) {
    bag_file *file = &stream->file;
    if (file->state) stream->format->close(file->state);
    if (stream->is_open) close(file->descriptor);
    for (int i = 0; i < MAX_OPEN_BATCHES; i++)
        free_batch(&stream->batches[i]);
    relief_buffer_free(&file->channels);
    relief_buffer_free(&file->index);
    relief_decompressor_free(&file->decompressor);
    *stream = (message_stream){0};
}

/* ---- Merging ---- */

/* Messages with the same time stay in the order of the file. */
static int compare_messages(const void *first, const void *second) {
    const bag_message *a = first;
    const bag_message *b = second;
    if (a->log_time != b->log_time) return a->log_time < b->log_time ? -1 : 1;
    if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
    return (a->data.data > b->data.data) - (a->data.data < b->data.data);
}

static size_t message_count(const message_batch *batch) { return batch->messages.size / sizeof(bag_message); }

static const bag_message *next_message(const message_batch *batch) {
    return (bag_message *)batch->messages.data + batch->next;
}

/* Returns NULL if no batch is open. */
static message_batch *earliest_batch(message_stream *stream) {
    message_batch *earliest = NULL;
    for (int i = 0; i < stream->open_batches; i++) {
        message_batch *batch = &stream->batches[i];
        if (!earliest || compare_messages(next_message(batch), next_message(earliest)) < 0) earliest = batch;
    }
    return earliest;
}

static uint64_t wanted_topic_mask(const bag_file *file) {
    uint64_t mask = 0;
    const bag_topic *topics = file->topics->data;
    for (size_t i = 0; i < file->topics->size / sizeof *topics; i++)
        if (!topics[i].skipped) mask |= topic_bit(i);
    return mask;
}

static bool has_room_for_a_batch(const message_stream *stream) {
    size_t open_bytes = 0;
    for (int i = 0; i < stream->open_batches; i++)
        open_bytes += stream->batches[i].raw.room + stream->batches[i].decompressed.room;
    return stream->open_batches < MAX_OPEN_BATCHES && open_bytes <= MAX_OPEN_BYTES;
}

/* Returns whether another batch must be read before the next message is known, and puts the cursor on it.
 * Without an index, the file is read in its own order, one batch at a time. */
static bool seek_needed_batch(message_stream *stream) {
    bag_file *file = &stream->file;
    if (file->has_ended) return false;
    if (!indexed_chunk_count(file)) return stream->open_batches == 0;
    if (!has_room_for_a_batch(stream)) return false;
    const message_batch *earliest = earliest_batch(stream);
    while (stream->next_chunk < indexed_chunk_count(file)) {
        const chunk_entry *chunk = (const chunk_entry *)file->index.data + stream->next_chunk;
        if (earliest && chunk->start_time > next_message(earliest)->log_time) return false;
        stream->next_chunk++;
        file->cursor = chunk->offset;
        if (chunk->topic_mask & wanted_topic_mask(file)) return true;
    }
    return false;
}

static void read_batch(message_stream *stream) {
    message_batch *batch = &stream->batches[stream->open_batches];
    batch->messages.size = 0;
    batch->next = 0;
    uint64_t offset = stream->file.cursor;
    relief_error cause;
    relief_status status = stream->format->read(&stream->file, batch, &cause);
    if (status != RELIEF_OK) {
        relief_error_prefix(&cause, "%s %llu", stream->format->position_name, (unsigned long long)offset);
        note_damage(stream, status, &cause);
        stream->file.has_ended = true;
    }
    size_t count = message_count(batch);
    if (!count) return;
    bag_message *messages = batch->messages.data;
    for (size_t i = 0; i < count; i++)
        messages[i].offset = offset;
    qsort(messages, count, sizeof *messages, compare_messages);
    stream->open_batches++;
}

/* The slot just after the open batches keeps its memory, so that the next chunk needs no allocation. */
static void close_finished_batches(message_stream *stream) {
    for (int i = stream->open_batches - 1; i >= 0; i--) {
        if (stream->batches[i].next < message_count(&stream->batches[i])) continue;
        if (stream->open_batches < MAX_OPEN_BATCHES) free_batch(&stream->batches[stream->open_batches]);
        stream->open_batches--;
        message_batch finished = stream->batches[i];
        stream->batches[i] = stream->batches[stream->open_batches];
        stream->batches[stream->open_batches] = finished;
    }
}

relief_status relief_stream_next(message_stream *stream, const bag_message **message, relief_error *error) {
    *message = NULL;
    close_finished_batches(stream);
    while (seek_needed_batch(stream))
        read_batch(stream);
    message_batch *batch = earliest_batch(stream);
    if (!batch) return report_damage(stream, error);
    *message = next_message(batch);
    batch->next++;
    return RELIEF_OK;
}
