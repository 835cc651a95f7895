/* The topics and messages of a bag, in the same form for every file format. */
#ifndef RELIEF_FORMATS_BAG_MESSAGE_H
#define RELIEF_FORMATS_BAG_MESSAGE_H

#include "formats/common/bytes.h"

enum { MAX_TOPICS = 4096, MAX_NAME_BYTES = 256 };

/* How a topic's messages are serialised. */
typedef enum wire_format { WIRE_OTHER, WIRE_ROS1, WIRE_CDR } wire_format;

typedef struct bag_topic {
    char name[MAX_NAME_BYTES];
    char type[MAX_NAME_BYTES];
    wire_format format;
    uint64_t indexed; /* the number of its messages, according to the files' indexes */
    bool skipped;     /* the caller sets this to skip the topic's messages */
} bag_topic;

typedef struct bag_message {
    int topic;
    int64_t log_time; /* nanoseconds */
    bytes data;
    uint64_t offset; /* in bytes, of its chunk or record; in a db3 file, its row */
} bag_message;

#endif
