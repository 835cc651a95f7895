/* The bounds-checked reader that all binary formats use.
 * A read past the end gives zeros and sets `cut`. So a parser can read a whole record and then check once. */
#ifndef RELIEF_FORMATS_COMMON_BYTES_H
#define RELIEF_FORMATS_COMMON_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct bytes {
    const uint8_t *data; /* the next byte to read */
    size_t size;         /* bytes that are left */
    bool cut;            /* a read asked for more bytes than were left */
    bool big_endian;     /* the byte order of numbers */
} bytes;

static inline bytes bytes_of(const void *data, size_t size) { return (bytes){.data = data, .size = size}; }

/* Returns a reader of the next `count` bytes, and moves past them. */
static inline bytes take_bytes(bytes *from, uint64_t count) {
    bytes taken = *from;
    if (count > from->size) {
        from->cut = true;
        from->size = 0;
        taken.cut = true;
        count = 0;
    }
    if (count) {
        from->data += count;
        from->size -= count;
    }
    taken.size = count;
    return taken;
}

/* Reads an integer of 1 to 8 bytes. */
static inline uint64_t take_unsigned(bytes *from, size_t size) {
    bytes taken = take_bytes(from, size);
    uint64_t value = 0;
    if (taken.size) memcpy(&value, taken.data, size);
    return from->big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

static inline uint8_t take_u8(bytes *from) { return (uint8_t)take_unsigned(from, 1); }
static inline uint16_t take_u16(bytes *from) { return (uint16_t)take_unsigned(from, 2); }
static inline uint32_t take_u32(bytes *from) { return (uint32_t)take_unsigned(from, 4); }
static inline uint64_t take_u64(bytes *from) { return take_unsigned(from, 8); }

static inline float take_f32(bytes *from) {
    union {
        uint32_t bits;
        float value;
    } number = {take_u32(from)};
    return number.value;
}

static inline double take_f64(bytes *from) {
    union {
        uint64_t bits;
        double value;
    } number = {take_u64(from)};
    return number.value;
}

/* Reads a 32-bit length, and then that many bytes. */
static inline bytes take_counted(bytes *from) { return take_bytes(from, take_u32(from)); }

static inline bool bytes_are(bytes data, const char *text) {
    return data.size == strlen(text) && (!data.size || memcmp(data.data, text, data.size) == 0);
}

static inline bool bytes_start_with(bytes data, const char *text) {
    return bytes_are(take_bytes(&data, strlen(text)), text);
}

static inline size_t min_size(size_t a, size_t b) { return a < b ? a : b; }

#endif
