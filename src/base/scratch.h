/* A scratch file on disk, for data that does not fit in memory. The first write creates it. It has no name, so nothing
 * is left behind, even after a crash. */
#ifndef RELIEF_BASE_SCRATCH_H
#define RELIEF_BASE_SCRATCH_H

#include "base/error.h"

/* A struct of all zeros is an empty file. */
typedef struct scratch_file {
    bool is_open;
    int descriptor;
    char folder[256]; /* for messages */
} scratch_file;

relief_status relief_scratch_write(scratch_file *file, uint64_t offset, const void *data, size_t size,
                                   relief_error *error);

/* Bytes that were never written are read as zeros. */
relief_status relief_scratch_read(const scratch_file *file, uint64_t offset, void *data, size_t size,
                                  relief_error *error);
void relief_scratch_close(scratch_file *file);

#endif
