/* Builds little-endian binary data. A failed allocation is remembered, so a writer checks only once, at its end. */
#ifndef RELIEF_FORMATS_COMMON_PACKER_H
#define RELIEF_FORMATS_COMMON_PACKER_H

#include <string.h>

#include "base/buffer.h"

typedef struct packer {
    buffer data;
    bool failed;
} packer;

/* Appends `size` bytes for the caller to fill. Returns NULL after a failure. */
static inline void *pack_room(packer *out, size_t size) {
    out->failed = out->failed || relief_buffer_resize(&out->data, out->data.size + size, NULL) != RELIEF_OK;
    return out->failed ? NULL : (char *)out->data.data + out->data.size - size;
}

static inline void pack_bytes(packer *out, const void *data, size_t size) {
    void *room = pack_room(out, size);
    if (room && size) memcpy(room, data, size);
}

/* Appends an integer of 1 to 8 bytes. */
static inline void pack_number(packer *out, uint64_t value, size_t size) { pack_bytes(out, &value, size); }

/* Appends a 32-bit length and then the text, with no zero byte. */
static inline void pack_text(packer *out, const char *text) {
    pack_number(out, strlen(text), sizeof(uint32_t));
    pack_bytes(out, text, strlen(text));
}

static inline relief_status pack_check(const packer *out, relief_error *error) {
    return out->failed ? OUT_OF_MEMORY(error) : RELIEF_OK;
}

#endif
