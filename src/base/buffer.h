/* Memory that grows as needed. */
#ifndef RELIEF_BASE_BUFFER_H
#define RELIEF_BASE_BUFFER_H

#include "base/error.h"

typedef struct buffer {
    void *data;
    size_t size, room; /* bytes */
} buffer;

relief_status relief_buffer_resize(buffer *b, size_t size, relief_error *error);

/* Grows to at least `size`, with zeros. */
relief_status relief_buffer_zero_extend(buffer *b, size_t size, relief_error *error);
relief_status relief_buffer_append(buffer *b, const void *data, size_t size, relief_error *error);
void relief_buffer_free(buffer *b);

#endif
