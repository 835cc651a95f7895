/* Builds little-endian binary data. A failed allocation is remembered, so a writer checks once, at its end. */
#ifndef RELIEF_FORMATS_COMMON_PACKER_H
#define RELIEF_FORMATS_COMMON_PACKER_H

#include <string.h>

#include "base/buffer.h"

typedef struct packer {
    buffer data;
    bool failed;
} packer;

/* NULL after a failure. */
static inline void *pack_room(packer *p, size_t size) {
    p->failed = p->failed || relief_buffer_resize(&p->data, p->data.size + size, NULL) != RELIEF_OK;
    return p->failed ? NULL : (char *)p->data.data + p->data.size - size;
}

static inline void pack_bytes(packer *p, const void *data, size_t size) {
    void *room = pack_room(p, size);
    if (room && size) memcpy(room, data, size);
}

static inline void pack_number(packer *p, uint64_t value, size_t size) { pack_bytes(p, &value, size); }

/* After its 32-bit length. */
static inline void pack_text(packer *p, const char *text) {
    pack_number(p, strlen(text), sizeof(uint32_t)), pack_bytes(p, text, strlen(text));
}

static inline relief_status pack_check(const packer *p, relief_error *error) {
    return p->failed ? OUT_OF_MEMORY(error) : RELIEF_OK;
}

#endif
