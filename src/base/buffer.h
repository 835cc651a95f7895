/* A growable array of bytes. */
#ifndef RELIEF_BASE_BUFFER_H
#define RELIEF_BASE_BUFFER_H

#include "base/error.h"

/* A struct of all zeros is an empty buffer. */
typedef struct buffer {
    void *data;
    size_t size; /* bytes in use */
    size_t room; /* bytes allocated */
} buffer;

/* New bytes are not initialised. After a success `data` is never NULL, and at least one spare byte follows the end. */
relief_status relief_buffer_resize(buffer *array, size_t size, relief_error *error);

/* Appends zeros until the buffer holds at least `size` bytes. */
relief_status relief_buffer_zero_extend(buffer *array, size_t size, relief_error *error);
relief_status relief_buffer_append(buffer *array, const void *data, size_t size, relief_error *error);
void relief_buffer_free(buffer *array);

#endif
