/* ROS 1's serialisation and ROS 2's CDR. They differ in alignment, in a string's zero byte, and in the header. */
#ifndef RELIEF_ROS_WIRE_H
#define RELIEF_ROS_WIRE_H

#include "formats/bag/bag.h"
#include "formats/text/text.h"

typedef struct wire {
    bytes rest;
    size_t size; /* of the whole, from which alignment is counted */
    bool is_cdr;
} wire;

/* CDR opens with four bytes, of which the second gives the byte order. Its later versions are taken as cut. */
static inline wire wire_of(bytes message, wire_format format) {
    if (format == WIRE_CDR) {
        uint32_t scheme = take_u32(&message) & 0xFFFF;
        message.big_endian = scheme == 0, message.cut |= scheme != 0 && scheme != 0x100;
    }
    return (wire){message, message.size, format == WIRE_CDR};
}

static inline bytes *aligned(wire *w, size_t to) {
    if (w->is_cdr) take_bytes(&w->rest, (w->rest.size - w->size) & (to - 1));
    return &w->rest;
}

static inline uint8_t wire_u8(wire *w) { return take_u8(&w->rest); }
static inline uint32_t wire_u32(wire *w) { return take_u32(aligned(w, sizeof(uint32_t))); }
static inline bytes wire_bytes(wire *w) { return take_counted(aligned(w, sizeof(uint32_t))); }

static inline void wire_doubles(wire *w, double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = take_f64(aligned(w, sizeof(double)));
}

static inline bytes wire_string(wire *w) {
    bytes text = wire_bytes(w);
    if (w->is_cdr && text.size) text.size--;
    return text;
}

/* ROS 1 allowed a slash before a frame's name, and ignored it. */
static inline void wire_frame(wire *w, char name[LONGEST_NAME]) {
    bytes text = wire_string(w);
    if (text.size && *text.data == '/') take_u8(&text);
    relief_printable(text.data, text.size, name, LONGEST_NAME);
}

typedef struct ros_header {
    double stamp;
    char frame[LONGEST_NAME];
} ros_header;

static inline void wire_header(wire *w, ros_header *header) {
    if (!w->is_cdr) wire_u32(w); /* the sequence number */
    uint32_t seconds = wire_u32(w), nanoseconds = wire_u32(w);
    /* One rounding, so that a stamp equals the same time read from text. */
    header->stamp = (double)(((long double)seconds * 1e9L + nanoseconds) / 1e9L);
    wire_frame(w, header->frame);
}

static inline relief_status wire_check(const wire *w, relief_error *error) {
    return w->rest.cut ? REFUSE(error, "it is cut short, or does not follow its type") : RELIEF_OK;
}

#endif
