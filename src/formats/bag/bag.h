/* The messages of a ROS 1 or ROS 2 bag, in the order in which they were recorded. */
#ifndef RELIEF_FORMATS_BAG_BAG_H
#define RELIEF_FORMATS_BAG_BAG_H

#include "files/paths.h"
#include "formats/common/bytes.h"

enum { MOST_TOPICS = 4096, LONGEST_NAME = 256 };

typedef enum wire_format { WIRE_OTHER, WIRE_ROS1, WIRE_CDR } wire_format;

typedef struct bag_topic {
    char name[LONGEST_NAME], type[LONGEST_NAME];
    wire_format format;
    uint64_t indexed; /* messages, by the files' indexes */
    bool skipped;     /* set it to pass over the topic's messages */
} bag_topic;

typedef struct bag_message {
    int topic;
    int64_t log_time; /* nanoseconds */
    bytes data;
    uint64_t offset; /* of its chunk or record; in a db3 file, its row */
} bag_message;

typedef struct bag_reader bag_reader;

bool relief_holds_bag_files(const char *folder);

relief_status relief_bag_open(const char *path, bag_reader **opened, relief_error *error);
void relief_bag_close(bag_reader *b);
void relief_bag_rewind(bag_reader *b);

/* Lends a message until the next call; NULL after the last. It fails at damage, and names the file and the offset. */
relief_status relief_bag_next(bag_reader *b, const bag_message **message, relief_error *error);

/* Unless the bag is indexed, the list grows, and may move, as it is read. */
bag_topic *relief_bag_topics(const bag_reader *b, int *count);
bool relief_bag_is_indexed(const bag_reader *b);

/* Puts the file and the place of the newest message before an error's message. */
void relief_bag_locate(const bag_reader *b, relief_error *error);

#endif
