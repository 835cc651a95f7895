/* The growable array. Its allocation doubles, so appending takes constant time on average. */
#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

relief_status relief_buffer_resize(buffer *array, size_t size, relief_error *error) {
    if (size >= array->room) {
        size_t room = size < 2 * array->room ? 2 * array->room : size + 1;
        void *grown = realloc(array->data, room);
        if (!grown) return OUT_OF_MEMORY(error);
        array->data = grown;
        array->room = room;
    }
    array->size = size;
    return RELIEF_OK;
}

relief_status relief_buffer_zero_extend(buffer *array, size_t size, relief_error *error) {
    size_t old_size = array->size;
    if (size <= old_size) return RELIEF_OK;
    TRY(relief_buffer_resize(array, size, error));
    memset((char *)array->data + old_size, 0, size - old_size);
    return RELIEF_OK;
}

relief_status relief_buffer_append(buffer *array, const void *data, size_t size, relief_error *error) {
    TRY(relief_buffer_resize(array, array->size + size, error));
    if (size) memcpy((char *)array->data + array->size - size, data, size);
    return RELIEF_OK;
}

void relief_buffer_free(buffer *array) {
    free(array->data);
    *array = (buffer){0};
}
