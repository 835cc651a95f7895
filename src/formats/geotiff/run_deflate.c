/* Values go into stored blocks. The repeats of a value go into a block of fixed codes, as copies from four bytes back.
 */
#include "formats/geotiff/run_deflate.h"

#include <libdeflate.h>
#include <stdbool.h>
#include <string.h>

enum {
    WORD = sizeof(uint32_t),
    MIN_REPEATS = 3, /* words; fewer would not pay for the change of block */
    MAX_STORED_BYTES = 0xFFFF,
    MIN_COPY_BYTES = 3,
    MAX_COPY_BYTES = 258,
};

/* A block starts with three bits: whether it is the last, and its type. */
enum { LAST_BLOCK = 1, STORED_BLOCK = 0 << 1, FIXED_BLOCK = 1 << 1, HEADER_BITS = 3 };

/* The fixed code of the distance 4, as it is written; and the length of the code that ends a block, which is all zeros.
 */
enum { ONE_WORD_BACK = 0x18, DISTANCE_BITS = 5, END_OF_BLOCK_BITS = 7 };

typedef struct bit_writer {
    uint8_t *out;
    uint32_t pending;
    int pending_bits; /* fewer than 8 between calls */
} bit_writer;

static inline void put_bits(bit_writer *writer, uint32_t bits, int count) {
    writer->pending |= bits << writer->pending_bits;
    for (writer->pending_bits += count; writer->pending_bits >= 8; writer->pending_bits -= 8) {
        *writer->out++ = (uint8_t)writer->pending;
        writer->pending >>= 8;
    }
}

/* A Huffman code of up to 8 bits goes highest bit first, unlike everything else. */
static inline void put_code(bit_writer *writer, uint32_t code, int count) {
    code = (code & 0x0F) << 4 | code >> 4;
    code = (code & 0x33) << 2 | (code & 0xCC) >> 2;
    code = (code & 0x55) << 1 | (code & 0xAA) >> 1;
    put_bits(writer, code >> (8 - count), count);
}

/* Lengths have four symbols for each count of extra bits, from 257 on. The longest has the symbol 285 to itself. */
static inline void put_copy(bit_writer *writer, uint32_t bytes) {
    uint32_t beyond = bytes - MIN_COPY_BYTES;
    int extra_bits = beyond < 8 || bytes == MAX_COPY_BYTES ? 0 : 29 - __builtin_clz(beyond);
    uint32_t symbol = bytes == MAX_COPY_BYTES ? 285 : 257 + 4 * (uint32_t)extra_bits + (beyond >> extra_bits);
    if (symbol < 280)
        put_code(writer, symbol - 256, 7);
    else
        put_code(writer, symbol - 280 + 0xC0, 8);
    put_bits(writer, beyond & ((1u << extra_bits) - 1), extra_bits);
    put_bits(writer, ONE_WORD_BACK, DISTANCE_BITS);
}

static inline void put_repeats(bit_writer *writer, size_t bytes) {
    put_bits(writer, FIXED_BLOCK, HEADER_BITS);
    for (; bytes >= MAX_COPY_BYTES + MIN_COPY_BYTES; bytes -= MAX_COPY_BYTES)
        put_copy(writer, MAX_COPY_BYTES);
    if (bytes > MAX_COPY_BYTES) {
        put_copy(writer, WORD);
        bytes -= WORD;
    }
    put_copy(writer, (uint32_t)bytes);
    put_bits(writer, 0, END_OF_BLOCK_BITS);
}

static inline void put_stored(bit_writer *writer, const void *data, size_t bytes, bool ends_stream) {
    const uint8_t *from = data;
    do {
        uint32_t size = bytes < MAX_STORED_BYTES ? (uint32_t)bytes : MAX_STORED_BYTES;
        put_bits(writer, STORED_BLOCK | (ends_stream && size == bytes ? LAST_BLOCK : 0), HEADER_BITS);
        put_bits(writer, 0, -writer->pending_bits & 7);
        put_bits(writer, size, 16);
        put_bits(writer, ~size & 0xFFFF, 16);
        memcpy(writer->out, from, size);
        writer->out += size;
        from += size;
        bytes -= size;
    } while (bytes);
}

/* Gives the end of the run of `words[first]`. Comparing whole pieces first is several times faster on long runs. */
static size_t end_of_run(const uint32_t *words, size_t first, size_t count) {
    enum { PIECE = 8 };
    size_t end = first + 1;
    while (end + PIECE <= count && memcmp(words + end, words + end - 1, PIECE * WORD) == 0)
        end += PIECE;
    while (end < count && words[end] == words[first])
        end++;
    return end;
}

size_t relief_deflate_runs(const uint32_t *words, size_t count, uint8_t *out) {
    bit_writer writer = {out, 0, 0};
    put_bits(&writer, 0x0178, 16); /* deflate, at the fastest level */
    size_t written = 0;
    /* Every run that is long enough holds one of the pairs that are looked at. */
    for (size_t at = 0; at + 1 < count; at += MIN_REPEATS) {
        if (words[at] != words[at + 1]) continue;
        size_t first = at;
        while (first > written && words[first - 1] == words[at])
            first--;
        size_t end = end_of_run(words, at, count);
        if (end - first <= MIN_REPEATS) continue;
        put_stored(&writer, words + written, (first + 1 - written) * WORD, false);
        put_repeats(&writer, (end - first - 1) * WORD);
        written = end;
        at = end - MIN_REPEATS;
    }
    put_stored(&writer, words + written, (count - written) * WORD, true);
    uint32_t checksum = __builtin_bswap32(libdeflate_adler32(1, words, count * WORD));
    memcpy(writer.out, &checksum, sizeof checksum);
    return (size_t)(writer.out - out) + sizeof checksum;
}
