/* Loads a checkpoint: an archive that is kept up to date part by part.
 *
 * It is an SQLite database with the table parts(key, data). Each part is a zstd frame with a checksum. In the order of
 * their keys, the parts hold the same arrays as a whole file. SQLite makes each update all or nothing, and reuses the
 * space of the parts that it replaces. So the file never needs to be rewritten. */
#ifndef RELIEF_FORMATS_ARCHIVE_CHECKPOINT_READER_H
#define RELIEF_FORMATS_ARCHIVE_CHECKPOINT_READER_H

#include "formats/archive/array_stream.h"

enum {
    CHECKPOINT_APPLICATION_ID = 0x526c6631, /* "Rlf1", in the database's header; its user_version is STATE_VERSION */
    CHECKPOINT_LOCK_WAIT_MS = 2000          /* for another process that is reading or writing the file */
};

bool relief_is_checkpoint(const char *path);

/* If the writer was killed during an update, this first undoes that update. */
relief_status relief_checkpoint_load(const char *path, archive_contents *serialise, void *context, relief_error *error);

#endif
