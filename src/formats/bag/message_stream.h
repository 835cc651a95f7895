/* The messages of one bag file, of any format, in order of time. */
#ifndef RELIEF_FORMATS_BAG_MESSAGE_STREAM_H
#define RELIEF_FORMATS_BAG_MESSAGE_STREAM_H

#include "formats/bag/bag_file.h"

enum { MAX_OPEN_BATCHES = 64 };

/* All zeros is a closed stream. */
typedef struct message_stream {
    bool is_open;
    const bag_format *format;
    bag_file file;

    size_t next_chunk; /* in the file's index */
    message_batch batches[MAX_OPEN_BATCHES];
    int open_batches;

    /* The first damage is reported only after all the messages before it were handed out. */
    relief_status damage;
    relief_error damage_cause;
} message_stream;

/* New topics are added to `topics`. Close the stream even if this fails. */
relief_status relief_stream_open(message_stream *stream, const char *path, buffer *topics, bool counts_messages,
                                 relief_error *error);

/* The message is valid until the next call, and NULL after the last one. */
relief_status relief_stream_next(message_stream *stream, const bag_message **message, relief_error *error);

void relief_stream_close(message_stream *stream);

#endif
