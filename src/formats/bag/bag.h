/* Reads the messages of a ROS 1 or ROS 2 bag, in the order in which they were recorded. */
#ifndef RELIEF_FORMATS_BAG_BAG_H
#define RELIEF_FORMATS_BAG_BAG_H

#include "files/paths.h"
#include "formats/bag/message.h"

typedef struct bag_reader bag_reader;

bool relief_holds_bag_files(const char *folder);

/* `path` is one file, or a folder of files that follow one another. */
relief_status relief_bag_open(const char *path, bag_reader **opened, relief_error *error);
void relief_bag_close(bag_reader *bag);
void relief_bag_rewind(bag_reader *bag);

/* The message is valid until the next call, and NULL after the last one.
 * Damage ends only the file that it is in. After the last file, the first damage is reported with its offset. */
relief_status relief_bag_next(bag_reader *bag, const bag_message **message, relief_error *error);

/* If the bag has no index, this list grows while the bag is read, and may move in memory. */
bag_topic *relief_bag_topics(const bag_reader *bag, int *count);
bool relief_bag_is_indexed(const bag_reader *bag);

/* Puts the file and the offset of the latest message before an error's text. */
void relief_bag_locate(const bag_reader *bag, relief_error *error);

#endif
