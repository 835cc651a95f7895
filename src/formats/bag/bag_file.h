/* One file of a bag, and what its three formats share. */
#ifndef RELIEF_FORMATS_BAG_BAG_FILE_H
#define RELIEF_FORMATS_BAG_BAG_FILE_H

#include "formats/bag/bag.h"
#include "formats/bag/decompress.h"

enum { MOST_OPEN_PIECES = 64, MOST_CHANNELS = 1 << 16 };

/* A chunk or a lone record, with its messages. */
typedef struct bag_piece {
    buffer raw, plain;
    buffer messages; /* of bag_message */
    size_t next;
} bag_piece;

/* Where the index says that a chunk is. */
typedef struct bag_span {
    uint64_t offset;
    int64_t start;
    uint64_t topics; /* bit n is set if it may hold a topic whose number is n modulo 64 */
} bag_span;

typedef struct bag_file bag_file;

typedef struct bag_format {
    const char *magic, *place; /* what the file starts with, and what its offsets count */

    /* Sets the cursor to the first record. If the index is whole, it declares every topic and lists the spans. */
    relief_status (*begin)(bag_file *file, relief_error *error);

    /* Reads the record at the cursor, and moves on. */
    relief_status (*read)(bag_file *file, bag_piece *piece, relief_error *error);
} bag_format;

extern const bag_format relief_mcap_format, relief_ros1_format, relief_db3_format;

struct bag_file {
    const char *path;
    const bag_format *format;
    int descriptor; /* of the file, or of `unpacked` */
    scratch_file unpacked;
    uint64_t size, cursor;
    bool is_open, is_indexed, counts, ended;
    buffer *topics;  /* the bag's */
    buffer channels; /* of int: one more than the topic of each of the file's own numbers */
    buffer schemas;  /* MCAP's names of types */
    struct db3 *db3; /* SQLite's state */
    decompressor decompressor;

    buffer spans;
    size_t next_span;
    bag_piece pieces[MOST_OPEN_PIECES];
    int open_pieces;
    relief_status damage; /* which ends the file, once the open pieces are used up */
    relief_error damage_cause;
};

/* With `counts`, the index's counts are added to the topics. Close the file even if this fails. */
relief_status relief_bag_file_open(bag_file *file, const char *path, buffer *topics, bool counts, relief_error *error);
relief_status relief_bag_file_next(bag_file *file, const bag_message **message, relief_error *error);
void relief_bag_file_close(bag_file *file);

/* ---- For the formats ---- */

/* Reads at the cursor and moves on. The size is checked against the file's before any memory is taken. */
relief_status relief_bag_read(bag_file *file, uint64_t size, buffer *into, bytes *read, relief_error *error);

relief_status relief_bag_declare(bag_file *file, uint64_t channel, bytes name, bytes type, wire_format format,
                                 relief_error *error);

/* -1 for a channel that has not been declared. */
int relief_bag_topic_of(const bag_file *file, uint64_t channel);
void relief_bag_count(bag_file *file, uint64_t channel, uint64_t messages);
bool relief_bag_skips(const bag_file *file, uint64_t channel);

/* Adds a channel to a span's topics. */
void relief_bag_mark(const bag_file *file, bag_span *span, uint64_t channel);

relief_status relief_bag_add(bag_file *file, bag_piece *piece, uint64_t channel, int64_t log_time, bytes data,
                             relief_error *error);

void relief_db3_close(bag_file *file);

#endif
