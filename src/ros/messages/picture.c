#include "ros/messages/picture.h"

#include "base/portable.h"
#include "formats/picture/picture.h"
#include "ros/messages/image_layout.h"
#include "ros/messages/unpack.h"

typedef struct picture_encoding {
    const char *name;
    relief_value_format format;
    size_t pixel_bytes;
} picture_encoding;

/* cv_bridge writes an OpenCV matrix of three channels as 8UC3, and those are blue, green and red. */
static const picture_encoding encodings[] = {
    {"rgb8", RELIEF_FORMAT_RGB8, 3},  {"rgba8", RELIEF_FORMAT_RGB8, 4}, {"bgr8", RELIEF_FORMAT_BGR8, 3},
    {"bgra8", RELIEF_FORMAT_BGR8, 4}, {"8UC3", RELIEF_FORMAT_BGR8, 3},  {"8UC4", RELIEF_FORMAT_BGR8, 4},
    {"mono8", RELIEF_FORMAT_U8, 1},   {"8UC1", RELIEF_FORMAT_U8, 1},    {"mono16", RELIEF_FORMAT_U16, 2},
    {"16UC1", RELIEF_FORMAT_U16, 2},  {"32SC1", RELIEF_FORMAT_I32, 4},  {"32FC1", RELIEF_FORMAT_F32, 4},
    {"64FC1", RELIEF_FORMAT_F64, 8}};

static relief_status find_encoding(const char *name, const picture_encoding **found, relief_error *error) {
    for (*found = encodings; *found < encodings + LENGTH(encodings); ++*found)
        if (strcmp((*found)->name, name) == 0) return RELIEF_OK;
    relief_error_set(error, "its encoding is %s, but a picture's must be one of:", name);
    for (int i = 0; i < LENGTH(encodings); i++)
        relief_error_append(error, " %s", encodings[i].name);
    return RELIEF_BAD_INPUT;
}

static void reverse_bytes(uint8_t *value, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        uint8_t first = value[i];
        value[i] = value[count - 1 - i];
        value[count - 1 - i] = first;
    }
}

static relief_status copy_pixels(const raw_layout *layout, bytes data, range_message *range, relief_error *error) {
    const picture_encoding *encoding;
    TRY(find_encoding(range->encoding, &encoding, error));
    TRY(check_image_sides(layout->width, layout->height, error));
    TRY(copy_image_rows(layout, data, encoding->pixel_bytes, &range->data, error));
    bool has_channels = encoding->format == RELIEF_FORMAT_RGB8 || encoding->format == RELIEF_FORMAT_BGR8;
    for (size_t at = 0; at < range->data.size && layout->big_endian && !has_channels; at += encoding->pixel_bytes)
        reverse_bytes((uint8_t *)range->data.data + at, encoding->pixel_bytes);
    range->frame.picture = (relief_picture){.pixels = range->data.data,
                                            .width = (int)layout->width,
                                            .height = (int)layout->height,
                                            .pixel_bytes = encoding->pixel_bytes,
                                            .format = encoding->format};
    return relief_assign_picture(range->request, &range->frame.picture, error);
}

relief_status relief_decode_picture_message(message_reader *reader, bool is_compressed, buffer *scratch,
                                            range_message *range, relief_error *error) {
    raw_layout layout;
    bytes data;
    if (!is_compressed) {
        TRY(read_raw_image(reader, &layout, range->encoding, &data, error));
        return copy_pixels(&layout, data, range, error);
    }
    message_text(reader, range->encoding, sizeof range->encoding);
    data = message_bytes(reader);
    data.big_endian = false;
    TRY(message_check(reader, error));
    if (!relief_is_packed_format(range->encoding))
        return relief_decode_picture(data, range->request, &range->frame.picture, &range->data, error);
    TRY(read_packed_image(&data, &layout, range->encoding, error));
    TRY(relief_unpack(data, layout.height * layout.step, scratch, error));
    return copy_pixels(&layout, bytes_of(scratch->data, scratch->size), range, error);
}
