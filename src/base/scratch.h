/* Room on a disk for what does not fit in memory. The file has no name, so nothing is left of it however the process
 * ends. It is made by the first write. */
#ifndef RELIEF_BASE_SCRATCH_H
#define RELIEF_BASE_SCRATCH_H

#include "base/error.h"

/* All zeros is an empty one. */
typedef struct scratch_file {
    bool is_open;
    int descriptor;
    char folder[256]; /* for messages */
} scratch_file;

relief_status relief_scratch_write(scratch_file *file, uint64_t offset, const void *data, size_t size,
                                   relief_error *error);

/* What was never written reads as zeros. */
relief_status relief_scratch_read(const scratch_file *file, uint64_t offset, void *data, size_t size,
                                  relief_error *error);
void relief_scratch_close(scratch_file *file);

#endif
