/* Memory that grows as needed, and whole files read into it. */
#ifndef RELIEF_IO_BUFFER_H
#define RELIEF_IO_BUFFER_H

#include <limits.h>

#include "base/error.h"

#define LARGEST_FILE ((size_t)1 << 30)

typedef struct buffer {
    void *data;
    size_t size, room; /* bytes */
} buffer;

typedef char path_text[PATH_MAX];

relief_status relief_buffer_resize(buffer *b, size_t size, relief_error *error);
relief_status relief_buffer_append(buffer *b, const void *data, size_t size, relief_error *error);
void relief_buffer_free(buffer *b);

/* A zero byte follows the contents. The message of a failure does not name the file. */
relief_status relief_read_file(const char *path, size_t largest, buffer *contents, relief_error *error);

/* `name` as seen from the folder that holds the file `from`. */
relief_status relief_path_beside(const char *from, const char *name, path_text path, relief_error *error);
relief_status relief_path_in(const char *folder, const char *name, path_text path, relief_error *error);

/* Passes a status on, with a place put before a failure's message. */
#define TRY_AT(call, error, ...)                                                                                       \
    do {                                                                                                               \
        relief_status tried = (call);                                                                                  \
        if (tried != RELIEF_OK) return relief_error_prefix(error, __VA_ARGS__), tried;                                 \
    } while (0)

#endif
