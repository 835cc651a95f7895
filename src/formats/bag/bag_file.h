/* What the reader of a bag format works with: one open file, its channels and index, and batches of messages.
 * A channel is a file's own number for a topic. ROS 1 calls it a connection.
 * To add a format, fill in a bag_format and list it in message_stream.c. */
#ifndef RELIEF_FORMATS_BAG_BAG_FILE_H
#define RELIEF_FORMATS_BAG_BAG_FILE_H

#include "formats/bag/decompress.h"
#include "formats/bag/message.h"

/* The messages of one chunk, or of one record outside a chunk, and the memory that they point into. */
typedef struct message_batch {
    buffer raw;          /* as in the file */
    buffer decompressed; /* used only for a compressed chunk */
    buffer messages;     /* of bag_message */
    size_t next;         /* the first message that has not been handed out */
} message_batch;

/* What the index says about one chunk. */
typedef struct chunk_entry {
    uint64_t offset;
    int64_t start_time;  /* nanoseconds */
    uint64_t topic_mask; /* holds topic_bit() of each topic that the chunk may contain */
} chunk_entry;

/* Topics share bits, so a mask can only prove that a chunk is of no use. */
static inline uint64_t topic_bit(size_t topic) { return (uint64_t)1 << topic % 64; }

typedef struct bag_file {
    const char *path;
    int descriptor;
    scratch_file unpacked; /* is open if the whole file was compressed; `descriptor` then refers to this copy */
    uint64_t size;
    uint64_t cursor; /* where the next record is */
    bool has_ended;

    buffer *topics;       /* of bag_topic; shared by all the files of the bag */
    buffer channels;      /* of int: each channel's topic plus one, or 0 if it was not declared */
    bool counts_messages; /* the index's counts are added to the topics */
    bool is_indexed;
    buffer index; /* of chunk_entry */

    decompressor decompressor;
    void *state; /* belongs to the format */
} bag_file;

typedef struct bag_format {
    const char *signature;     /* the file's first bytes */
    const char *position_name; /* what the cursor counts, for messages */

    /* Sets the cursor to the first record. If the index is complete, also declares every topic and lists the chunks.
     * `memory` is for temporary use. */
    relief_status (*open)(bag_file *file, buffer *memory, relief_error *error);

    /* Reads the record at the cursor and moves past it. After a failure, the messages in the batch are still used. */
    relief_status (*read)(bag_file *file, message_batch *batch, relief_error *error);

    /* Frees the file's `state`, if that was set. */
    void (*close)(void *state);
} bag_format;

static inline size_t indexed_chunk_count(const bag_file *file) { return file->index.size / sizeof(chunk_entry); }

static inline uint64_t bytes_left(const bag_file *file) {
    return file->cursor < file->size ? file->size - file->cursor : 0;
}

/* Reads `size` bytes at the cursor and moves past them. The size is checked before any memory is allocated. */
relief_status relief_bag_read(bag_file *file, uint64_t size, buffer *memory, bytes *data, relief_error *error);

/* Reads the rest of the file, or as much of it as one record may have. */
relief_status relief_bag_read_rest(bag_file *file, buffer *memory, bytes *data, relief_error *error);

/* Decompresses the start of a chunk whose end is missing, and points `records` at the result. */
relief_status relief_bag_decompress_start(bag_file *file, message_batch *batch, bytes method, bytes *records,
                                          relief_error *error);

/* Reports that the file ends inside a record. */
relief_status relief_bag_refuse_cut(const bag_file *file, relief_error *error);

/* Connects a channel to the topic of that name and type, which is added to the bag if it is new. */
relief_status relief_bag_declare_channel(bag_file *file, uint64_t channel, bytes name, bytes type, wire_format format,
                                         relief_error *error);

/* Returns -1 for a channel that has not been declared. */
int relief_bag_topic_of(const bag_file *file, uint64_t channel);

bool relief_bag_skips_channel(const bag_file *file, uint64_t channel);
void relief_bag_count_messages(bag_file *file, uint64_t channel, uint64_t count);

/* Returns the bits to set in the topic_mask of a chunk that holds this channel. */
uint64_t relief_bag_channel_mask(const bag_file *file, uint64_t channel);

/* Adds a message to the batch, unless its topic is skipped. `data` must point into the batch's own memory. */
relief_status relief_bag_add_message(bag_file *file, message_batch *batch, uint64_t channel, int64_t log_time,
                                     bytes data, relief_error *error);

#endif
