/* Reads the fields of a serialised message, in ROS 1's format or in ROS 2's CDR.
 * The two differ in alignment, in the zero byte that ends a string, and in the header. */
#ifndef RELIEF_ROS_MESSAGES_READER_H
#define RELIEF_ROS_MESSAGES_READER_H

#include "formats/bag/bag.h"
#include "formats/text/text.h"

/* A read past the end gives zeros and sets `rest.cut`, so a decoder reads all fields and then checks once. */
typedef struct message_reader {
    bytes rest;
    size_t size; /* bytes of the whole message, from whose start alignment is counted */
    bool is_cdr;
} message_reader;

typedef struct ros_header {
    double stamp; /* seconds */
    char frame[MAX_NAME_BYTES];
} ros_header;

/* A CDR message starts with four bytes that name its encoding. Later versions of CDR are treated as damaged. */
static inline message_reader message_reader_of(bytes message, wire_format format) {
    enum { CDR_BIG_ENDIAN = 0x0000, CDR_LITTLE_ENDIAN = 0x0100 };
    if (format == WIRE_CDR) {
        uint32_t encoding = take_u32(&message) & 0xFFFF;
        message.big_endian = encoding == CDR_BIG_ENDIAN;
        message.cut |= encoding != CDR_BIG_ENDIAN && encoding != CDR_LITTLE_ENDIAN;
    }
    return (message_reader){message, message.size, format == WIRE_CDR};
}

/* Skips the padding that CDR puts before a number of `size` bytes, and returns what follows it. */
static inline bytes *skip_padding(message_reader *reader, size_t size) {
    if (reader->is_cdr) take_bytes(&reader->rest, (reader->rest.size - reader->size) & (size - 1));
    return &reader->rest;
}

static inline uint8_t message_u8(message_reader *reader) { return take_u8(&reader->rest); }
static inline uint32_t message_u32(message_reader *reader) { return take_u32(skip_padding(reader, sizeof(uint32_t))); }
static inline uint64_t message_u64(message_reader *reader) { return take_u64(skip_padding(reader, sizeof(uint64_t))); }
static inline float message_f32(message_reader *reader) { return take_f32(skip_padding(reader, sizeof(float))); }

static inline void message_doubles(message_reader *reader, double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = take_f64(skip_padding(reader, sizeof(double)));
}

/* Reads a uint8[] field. The result points into the message. */
static inline bytes message_bytes(message_reader *reader) {
    return take_counted(skip_padding(reader, sizeof(uint32_t)));
}

static inline bytes message_string(message_reader *reader) {
    bytes text = message_bytes(reader);
    if (reader->is_cdr && text.size) text.size--;
    return text;
}

/* Copies a string field into `text`, cut to fit and safe to print. */
static inline void message_text(message_reader *reader, char *text, size_t capacity) {
    bytes field = message_string(reader);
    relief_printable(field.data, field.size, text, capacity);
}

/* ROS 1 allowed a slash before a frame's name, and ignored it. */
static inline void message_frame_id(message_reader *reader, char name[MAX_NAME_BYTES]) {
    bytes text = message_string(reader);
    if (text.size && *text.data == '/') take_u8(&text);
    relief_printable(text.data, text.size, name, MAX_NAME_BYTES);
}

static inline double message_time(message_reader *reader) {
    uint32_t seconds = message_u32(reader);
    uint32_t nanoseconds = message_u32(reader);
    /* This rounds only once, so that a stamp equals the same time read from text. */
    return (double)(((long double)seconds * 1e9L + nanoseconds) / 1e9L);
}

static inline void message_header(message_reader *reader, ros_header *header) {
    if (!reader->is_cdr) message_u32(reader); /* seq */
    header->stamp = message_time(reader);
    message_frame_id(reader, header->frame);
}

static inline relief_status message_check(const message_reader *reader, relief_error *error) {
    return reader->rest.cut ? REFUSE(error, "it is cut short, or does not follow its type") : RELIEF_OK;
}

#endif
