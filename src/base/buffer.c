#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

relief_status relief_buffer_resize(buffer *b, size_t size, relief_error *error) {
    if (size >= b->room) {
        size_t room = size < 2 * b->room ? 2 * b->room : size + 1;
        void *grown = realloc(b->data, room);
        if (!grown) return OUT_OF_MEMORY(error);
        b->data = grown, b->room = room;
    }
    b->size = size;
    return RELIEF_OK;
}

relief_status relief_buffer_zero_extend(buffer *b, size_t size, relief_error *error) {
    size_t before = b->size;
    if (size <= before) return RELIEF_OK;
    TRY(relief_buffer_resize(b, size, error));
    memset((char *)b->data + before, 0, size - before);
    return RELIEF_OK;
}

relief_status relief_buffer_append(buffer *b, const void *data, size_t size, relief_error *error) {
    TRY(relief_buffer_resize(b, b->size + size, error));
    if (size) memcpy((char *)b->data + b->size - size, data, size);
    return RELIEF_OK;
}

void relief_buffer_free(buffer *b) {
    free(b->data);
    *b = (buffer){0};
}
