/* Decodes Image, and CompressedImage as image_transport's compressedDepth, compressed, zstd and zlib plugins write it.
 */
#include "ros/messages/depth_image.h"

#include <math.h>

#include "formats/png/png_file.h"
#include "ros/messages/image_layout.h"
#include "ros/messages/rvl.h"
#include "ros/messages/unpack.h"

enum { COMPRESSED_DEPTH_HEADER_BYTES = 12 };

static relief_status allocate_image(range_message *range, size_t width, size_t height, size_t pixel_bytes,
                                    relief_error *error) {
    TRY(check_image_sides(width, height, error));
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

static relief_status check_encoding(const char *encoding, relief_error *error) {
    if (!strcmp(encoding, "16UC1") || !strcmp(encoding, "mono16") || !strcmp(encoding, "32FC1")) return RELIEF_OK;
    return FAIL(error, RELIEF_NO_RESULT, "its encoding is %s, but depth is 16UC1, mono16 or 32FC1", encoding);
}

static bool is_float(const range_message *range) { return strcmp(range->encoding, "32FC1") == 0; }

static relief_status copy_pixels(const raw_layout *layout, bytes data, range_message *range, relief_error *error) {
    size_t pixel_bytes = is_float(range) ? sizeof(float) : sizeof(uint16_t);
    TRY(copy_image_rows(layout, data, pixel_bytes, &range->data, error));
    TRY(allocate_image(range, layout->width, layout->height, pixel_bytes, error));
    if (layout->big_endian) swap_byte_order(&range->data, pixel_bytes);
    return RELIEF_OK;
}

relief_status relief_decode_image(message_reader *reader, range_message *range, relief_error *error) {
    raw_layout layout;
    bytes data;
    TRY(read_raw_image(reader, &layout, range->encoding, &data, error));
    TRY(check_encoding(range->encoding, error));
    return copy_pixels(&layout, data, range, error);
}

static relief_status decode_packed(bytes data, buffer *scratch, range_message *range, relief_error *error) {
    raw_layout layout;
    TRY(read_packed_image(&data, &layout, range->encoding, error));
    TRY(check_encoding(range->encoding, error));
    TRY(relief_unpack(data, layout.height * layout.step, scratch, error));
    return copy_pixels(&layout, bytes_of(scratch->data, scratch->size), range, error);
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

static relief_status decode_compressed_depth(bytes data, const char *format, range_message *range,
                                             relief_error *error) {
    take_u32(&data); /* the codec as a number, which the format gives too */
    float scale = take_f32(&data);
    float shift = take_f32(&data);
    if (data.cut) return REFUSE(error, "its data is cut short");
    TRY(relief_has_suffix(format, " rvl") ? decode_rvl(data, range, error) : decode_png(data, range, error));
    return is_float(range) ? restore_float_depths(range, scale, shift, error) : RELIEF_OK;
}

/* A PNG starts with its signature and its IHDR chunk, so the bit depth and the colour type have fixed places. */
static bool has_16_bit_grey_png_at(bytes data, size_t offset) {
    enum { BYTES_BEFORE_BIT_DEPTH = 20, GREY = 0 };
    take_bytes(&data, offset);
    bool has_signature = bytes_are(take_bytes(&data, 4), "\x89PNG");
    take_bytes(&data, BYTES_BEFORE_BIT_DEPTH);
    int bit_depth = take_u8(&data);
    int colour_type = take_u8(&data);
    return has_signature && bit_depth == 16 && colour_type == GREY;
}

/* The data decides before the format does, since drivers that write their own PNGs fill the format as they like. */
relief_status relief_decode_compressed_image(message_reader *reader, buffer *scratch, range_message *range,
                                             relief_error *error) {
    char format[2 * MAX_ENCODING_BYTES];
    message_text(reader, format, sizeof format);
    bytes data = message_bytes(reader);
    data.big_endian = false;
    TRY(message_check(reader, error));
    if (relief_is_packed_format(format)) return decode_packed(data, scratch, range, error);

    /* The other plugins write a format such as "16UC1; png compressed", which starts with the raw encoding. */
    relief_printable(format, strcspn(format, ";"), range->encoding, sizeof range->encoding);
    if (has_16_bit_grey_png_at(data, 0) && !is_float(range)) {
        if (strcmp(range->encoding, "16UC1") != 0) memcpy(range->encoding, "mono16", sizeof "mono16");
        return decode_png(data, range, error);
    }
    bool has_depth_header = strstr(format, "compressedDepth") && !has_16_bit_grey_png_at(data, 0);
    if (has_depth_header || has_16_bit_grey_png_at(data, COMPRESSED_DEPTH_HEADER_BYTES))
        return decode_compressed_depth(data, format, range, error);
    return FAIL(error, RELIEF_NO_RESULT,
                "its format is \"%s\", from which Relief cannot read depth; record the raw, compressedDepth or zstd "
                "topic",
                format);
}
