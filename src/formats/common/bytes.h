/* The one reader of binary formats. It never passes its end: a read that would do so gives zeros and marks the reader
 * as cut, so a parser reads a whole record and checks once. Numbers are little-endian unless `big_endian` is set. */
#ifndef RELIEF_FORMATS_COMMON_BYTES_H
#define RELIEF_FORMATS_COMMON_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct bytes {
    const uint8_t *data; /* of what is left */
    size_t size;
    bool cut, big_endian;
} bytes;

static inline bytes bytes_of(const void *data, size_t size) { return (bytes){.data = data, .size = size}; }

/* The next `count` bytes, as a reader of their own. */
static inline bytes take_bytes(bytes *from, uint64_t count) {
    bytes taken = *from;
    if (count > from->size) from->cut = taken.cut = true, from->size = count = 0;
    if (count) from->data += count, from->size -= count;
    taken.size = count;
    return taken;
}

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

/* Bytes that follow their 32-bit count. */
static inline bytes take_counted(bytes *from) { return take_bytes(from, take_u32(from)); }

static inline bool bytes_are(bytes b, const char *text) {
    return b.size == strlen(text) && (!b.size || memcmp(b.data, text, b.size) == 0);
}

#endif
