/* Decodes Image, and CompressedImage in image_transport's compressedDepth form. */
#include "ros/messages/depth_image.h"

#include <math.h>

#include "formats/common/frame_formats.h"
#include "ros/messages/rvl.h"

static relief_status allocate_image(range_message *range, size_t width, size_t height, size_t pixel_bytes,
                                    relief_error *error) {
    if (!width || !height || width > LARGEST_IMAGE || height > LARGEST_IMAGE)
        return REFUSE(error, "it is %zu x %zu pixels, but may be from 1 to %d each way", width, height, LARGEST_IMAGE);
    TRY(relief_buffer_resize(&range->data, width * height * pixel_bytes, error));
    range->frame.image =
        (relief_depth_image){.pixels = range->data.data,
                             .width = (int)width,
                             .height = (int)height,
                             .format = pixel_bytes == sizeof(float) ? RELIEF_DEPTH_F32 : RELIEF_DEPTH_U16};
    return RELIEF_OK;
}

static void swap_byte_order(buffer *pixels, size_t pixel_bytes) {
    size_t count = pixels->size / pixel_bytes;
    if (pixel_bytes == sizeof(uint32_t)) {
        uint32_t *values = pixels->data;
        for (size_t i = 0; i < count; i++)
            values[i] = __builtin_bswap32(values[i]);
    } else {
        uint16_t *values = pixels->data;
        for (size_t i = 0; i < count; i++)
            values[i] = __builtin_bswap16(values[i]);
    }
}

/* Gives 0 for an encoding that is not one of depth. */
static size_t bytes_per_pixel(const char *encoding) {
    if (!strcmp(encoding, "32FC1")) return sizeof(float);
    if (!strcmp(encoding, "16UC1") || !strcmp(encoding, "mono16")) return sizeof(uint16_t);
    return 0;
}

relief_status relief_decode_image(message_reader *reader, range_message *range, relief_error *error) {
    size_t height = message_u32(reader);
    size_t width = message_u32(reader);
    message_text(reader, range->encoding, sizeof range->encoding);
    bool big_endian = message_u8(reader);
    size_t step = message_u32(reader);
    bytes data = message_bytes(reader);
    TRY(message_check(reader, error));

    size_t pixel_bytes = bytes_per_pixel(range->encoding);
    if (!pixel_bytes) return FAIL(error, RELIEF_NO_RESULT, NOT_DEPTH_MESSAGE, range->encoding);
    size_t row_bytes = width * pixel_bytes;
    if (step < row_bytes || step * height > data.size)
        return REFUSE(error, "its %zu bytes do not hold %zu x %zu pixels", data.size, width, height);
    TRY(allocate_image(range, width, height, pixel_bytes, error));
    for (size_t row = 0; row < height; row++)
        memcpy((char *)range->data.data + row * row_bytes, data.data + row * step, row_bytes);
    if (big_endian) swap_byte_order(&range->data, pixel_bytes);
    return RELIEF_OK;
}

static relief_status decode_rvl(bytes data, range_message *range, relief_error *error) {
    size_t width = take_u32(&data);
    size_t height = take_u32(&data);
    TRY(allocate_image(range, width, height, sizeof(uint16_t), error));
    return relief_decompress_rvl(data, range->data.data, width * height, error);
}

static relief_status decode_png(bytes data, range_message *range, relief_error *error) {
    decoding png = {.file = {(void *)data.data, data.size, 0}, .values = range->data};
    relief_status status = relief_decode_png(&png, error);
    range->data = png.values;
    range->frame.image = png.frame.image;
    return status;
}

/* compressedDepth stores a float depth as the 16-bit number scale / depth + shift.
 * The floats replace those numbers in the same buffer, so the loop runs from the end. */
static relief_status restore_float_depths(range_message *range, float scale, float shift, relief_error *error) {
    size_t width = (size_t)range->frame.image.width;
    size_t height = (size_t)range->frame.image.height;
    TRY(allocate_image(range, width, height, sizeof(float), error));
    char *pixels = range->data.data;
    for (size_t i = width * height; i--;) {
        uint16_t stored;
        memcpy(&stored, pixels + i * sizeof stored, sizeof stored);
        float depth = stored ? scale / ((float)stored - shift) : NAN;
        memcpy(pixels + i * sizeof depth, &depth, sizeof depth);
    }
    return RELIEF_OK;
}

relief_status relief_decode_compressed_depth(message_reader *reader, range_message *range, relief_error *error) {
    message_text(reader, range->encoding, sizeof range->encoding);
    bytes data = message_bytes(reader);
    data.big_endian = false;
    take_u32(&data); /* an enum that the plugin never reads */
    float scale = take_f32(&data);
    float shift = take_f32(&data);
    reader->rest.cut |= data.cut;
    TRY(message_check(reader, error));

    bool is_rvl = relief_has_suffix(range->encoding, " rvl");
    TRY(is_rvl ? decode_rvl(data, range, error) : decode_png(data, range, error));
    bool is_float = strncmp(range->encoding, "32FC1", strlen("32FC1")) == 0;
    return is_float ? restore_float_depths(range, scale, shift, error) : RELIEF_OK;
}
