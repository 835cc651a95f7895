/* RVL alternates runs of zeros with runs of readings. A reading is stored as its difference from the one before. */
#include "ros/messages/rvl.h"

/* Nibbles are packed into 32-bit words, from the top down. */
typedef struct nibble_reader {
    bytes rest;
    uint32_t word;
    int nibbles_left;
} nibble_reader;

/* Each nibble holds three bits of the number, the lowest first. Its top bit says that another nibble follows. */
static uint32_t read_number(nibble_reader *reader) {
    uint32_t number = 0;
    bool has_more = true;
    for (uint32_t shift = 0; has_more && shift < 32; shift += 3) {
        if (!reader->nibbles_left) {
            reader->word = take_u32(&reader->rest);
            reader->nibbles_left = 8;
        }
        number |= (reader->word >> 28 & 7) << shift;
        has_more = reader->word >> 31;
        reader->word <<= 4;
        reader->nibbles_left--;
    }
    return number;
}

relief_status relief_decompress_rvl(bytes data, uint16_t *pixels, size_t count, relief_error *error) {
    memset(pixels, 0, count * sizeof *pixels);
    nibble_reader reader = {.rest = data};
    uint16_t depth = 0;
    for (size_t i = 0; i < count;) {
        i += read_number(&reader);
        size_t end = i + read_number(&reader);
        for (; i < end && end <= count; i++) {
            uint32_t zigzag = read_number(&reader);
            uint32_t difference = zigzag >> 1 ^ (0 - (zigzag & 1));
            depth = (uint16_t)(depth + difference);
            pixels[i] = depth;
        }
        if (end > count || reader.rest.cut) return REFUSE(error, "its RVL data is damaged");
    }
    return RELIEF_OK;
}
