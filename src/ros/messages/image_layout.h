/* The parts of an Image that depth and pictures share. */
#ifndef RELIEF_ROS_MESSAGES_IMAGE_LAYOUT_H
#define RELIEF_ROS_MESSAGES_IMAGE_LAYOUT_H

#include "ros/messages/range_message.h"

/* The fields of an Image that describe its data. */
typedef struct raw_layout {
    size_t height, width;
    bool big_endian;
    size_t step; /* bytes from one row to the next */
} raw_layout;

static inline relief_status read_raw_image(message_reader *reader, raw_layout *layout,
                                           char encoding[MAX_ENCODING_BYTES], bytes *data, relief_error *error) {
    layout->height = message_u32(reader);
    layout->width = message_u32(reader);
    message_text(reader, encoding, MAX_ENCODING_BYTES);
    layout->big_endian = message_u8(reader);
    layout->step = message_u32(reader);
    *data = message_bytes(reader);
    return message_check(reader, error);
}

/* The zstd and zlib plugins put the Image's own fields before its packed data, with no padding. */
static inline relief_status read_packed_image(bytes *data, raw_layout *layout, char encoding[MAX_ENCODING_BYTES],
                                              relief_error *error) {
    layout->height = take_u32(data);
    layout->width = take_u32(data);
    layout->big_endian = take_u8(data);
    layout->step = take_u32(data);
    bytes name = take_counted(data);
    if (data->cut) return REFUSE(error, "its data is cut short");
    relief_printable(name.data, name.size, encoding, MAX_ENCODING_BYTES);
    return RELIEF_OK;
}

/* Leaves out the padding between the rows. */
static inline relief_status copy_image_rows(const raw_layout *layout, bytes data, size_t pixel_bytes, buffer *pixels,
                                            relief_error *error) {
    size_t row_bytes = layout->width * pixel_bytes;
    if (layout->step < row_bytes || layout->step * layout->height > data.size)
        return REFUSE(error, "its %zu bytes do not hold %zu x %zu pixels", data.size, layout->width, layout->height);
    TRY(relief_buffer_resize(pixels, row_bytes * layout->height, error));
    for (size_t row = 0; row < layout->height && row_bytes; row++)
        memcpy((char *)pixels->data + row * row_bytes, data.data + row * layout->step, row_bytes);
    return RELIEF_OK;
}

#endif
