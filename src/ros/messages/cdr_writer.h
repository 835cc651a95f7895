/* Writes the fields of a ROS 2 message in little-endian CDR. A failed allocation is reported by cdr_finish. */
#ifndef RELIEF_ROS_MESSAGES_CDR_WRITER_H
#define RELIEF_ROS_MESSAGES_CDR_WRITER_H

#include "formats/common/packer.h"

enum { CDR_PREFIX_BYTES = 4 }; /* They name the encoding. Alignment is counted from their end. */

/* A double holds a stamp since 1970 to a quarter of a microsecond, so this rounds to whole microseconds.
 * A time that ROS cannot hold gives 0. */
static inline uint64_t stamp_nanoseconds(double seconds) {
    return seconds > 0 && seconds < UINT32_MAX ? 1000 * (uint64_t)(1e6 * seconds + 0.5) : 0;
}

/* Replaces what `out` holds by the start of a new message. */
static inline void cdr_begin(packer *out) {
    out->data.size = 0;
    out->failed = false;
    pack_bytes(out, "\0\1\0\0", CDR_PREFIX_BYTES);
}

static inline void cdr_align(packer *out, size_t size) {
    pack_number(out, 0, (CDR_PREFIX_BYTES - out->data.size) & (size - 1));
}

static inline void cdr_u32(packer *out, size_t value) {
    cdr_align(out, sizeof(uint32_t));
    pack_number(out, value, sizeof(uint32_t));
}

static inline void cdr_f32(packer *out, float value) {
    cdr_align(out, sizeof value);
    pack_bytes(out, &value, sizeof value);
}

static inline void cdr_f64(packer *out, double value) {
    cdr_align(out, sizeof value);
    pack_bytes(out, &value, sizeof value);
}

static inline void cdr_string(packer *out, const char *text) {
    size_t size = strlen(text) + 1;
    cdr_u32(out, size);
    pack_bytes(out, text, size);
}

static inline void cdr_time(packer *out, double seconds) {
    uint64_t nanoseconds = stamp_nanoseconds(seconds);
    cdr_u32(out, nanoseconds / 1000000000);
    cdr_u32(out, nanoseconds % 1000000000);
}

/* A geometry_msgs Pose and a Transform have the same layout. */
static inline void cdr_pose(packer *out, const relief_pose *pose) {
    for (int k = 0; k < 3; k++)
        cdr_f64(out, pose->position[k]);
    for (int k = 0; k < 4; k++)
        cdr_f64(out, pose->orientation[k]);
}

/* RTPS sends whole 32-bit words, so the message is padded. */
static inline relief_status cdr_finish(packer *out, relief_error *error) {
    cdr_align(out, sizeof(uint32_t));
    return pack_check(out, error);
}

#endif
