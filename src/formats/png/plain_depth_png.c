/* libpng inflates row by row through zlib. libdeflate takes the whole image at once, and is much faster. */
#include "formats/png/plain_depth_png.h"

#include <libdeflate.h>
#include <stdlib.h>

#include "base/portable.h"
#include "formats/common/bytes.h"

#define SIGNATURE "\x89PNG\r\n\x1a\n"
#define PLAIN_GREY_16 "\x10\0\0\0\0" /* IHDR's bit depth, colour type, compression, filter method and interlacing */

enum { SIGNATURE_BYTES = 8, TYPE_BYTES = 4, HEADER_BYTES = 13, PIXEL_BYTES = 2 };
enum { MAX_DEFLATE_RATIO = 1032 }; /* No stream grows more, so a short file cannot claim much memory. */
enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

typedef struct png_chunk {
    const uint8_t *type;
    bytes data;
} png_chunk;

static bool take_chunk(bytes *file, png_chunk *chunk) {
    size_t size = take_u32(file);
    bytes checked = take_bytes(file, TYPE_BYTES + size);
    uint32_t checksum = take_u32(file);
    if (file->cut || checksum != libdeflate_crc32(0, checked.data, checked.size)) return false;
    *chunk = (png_chunk){checked.data, {.data = checked.data + TYPE_BYTES, .size = size, .big_endian = true}};
    return true;
}

static bool is_type(const png_chunk *chunk, const char *type) { return memcmp(chunk->type, type, TYPE_BYTES) == 0; }

/* Joins the chunks of image data, which must be followed by the end of the image. Returns their size, or 0. */
static size_t gather_data(bytes file, uint8_t *out) {
    size_t size = 0;
    for (png_chunk chunk; take_chunk(&file, &chunk);) {
        if (is_type(&chunk, "IEND")) return size;
        if (is_type(&chunk, "IDAT")) {
            memcpy(out + size, chunk.data.data, chunk.data.size);
            size += chunk.data.size;
        } else if (size || chunk.type[0] < 'a') { /* Only a chunk with a small first letter may be passed over. */
            return 0;
        }
    }
    return 0;
}

/* The specification's predictor, reduced to two comparisons that need no branch. */
static inline int paeth(int left, int above, int corner) {
    int low = min_int(left, above);
    int high = max_int(left, above);
    int threshold = 3 * corner - left - above;
    int unless_high = high <= threshold ? low : corner;
    return threshold <= low ? high : unless_high;
}

PORTABLE int predict(int filter, int left, int above, int corner) {
    if (filter == FILTER_SUB) return left;
    if (filter == FILTER_UP) return above;
    if (filter == FILTER_AVERAGE) return (left + above) / 2;
    return filter == FILTER_PAETH ? paeth(left, above, corner) : 0;
}

/* A filter works on a pixel's high and low bytes apart. */
PORTABLE void unfilter_row(int filter, const uint8_t *restrict in, const uint16_t *restrict above, size_t width,
                           uint16_t *restrict out) {
    int high = 0;
    int low = 0;
    int corner = 0;
    for (size_t x = 0; x < width; x++) {
        high = (uint8_t)(in[2 * x] + predict(filter, high, above[x] >> 8, corner >> 8));
        low = (uint8_t)(in[2 * x + 1] + predict(filter, low, above[x] & 0xFF, corner & 0xFF));
        corner = above[x];
        out[x] = (uint16_t)(high << 8 | low);
    }
}

/* Each filter has a loop of its own. */
static bool unfilter(const uint8_t *in, const uint16_t *above, size_t width, uint16_t *out) {
    if (*in == FILTER_NONE) unfilter_row(FILTER_NONE, in + 1, above, width, out);
    if (*in == FILTER_SUB) unfilter_row(FILTER_SUB, in + 1, above, width, out);
    if (*in == FILTER_UP) unfilter_row(FILTER_UP, in + 1, above, width, out);
    if (*in == FILTER_AVERAGE) unfilter_row(FILTER_AVERAGE, in + 1, above, width, out);
    if (*in == FILTER_PAETH) unfilter_row(FILTER_PAETH, in + 1, above, width, out);
    return *in <= FILTER_PAETH;
}

static bool inflate_exactly(const uint8_t *stream, size_t stream_bytes, uint8_t *out, size_t size) {
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    bool is_whole = decompressor && libdeflate_zlib_decompress(decompressor, stream, stream_bytes, out, size, NULL) ==
                                        LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    return is_whole;
}

/* `values` holds the pixels, a row of zeros that stands above the first, the filtered rows, and the joined stream. */
static bool decode_pixels(bytes chunks, size_t width, size_t height, buffer *values) {
    size_t row_bytes = PIXEL_BYTES * width;
    size_t filtered_bytes = (1 + row_bytes) * height;
    if (filtered_bytes / MAX_DEFLATE_RATIO > chunks.size) return false;
    if (relief_buffer_resize(values, row_bytes * (height + 1) + filtered_bytes + chunks.size, NULL) != RELIEF_OK)
        return false;
    uint16_t *pixels = values->data;
    uint16_t *zeros = pixels + width * height;
    uint8_t *filtered = (uint8_t *)(zeros + width);
    uint8_t *stream = filtered + filtered_bytes;
    if (!inflate_exactly(stream, gather_data(chunks, stream), filtered, filtered_bytes)) return false;
    memset(zeros, 0, row_bytes);
    for (size_t y = 0; y < height; y++)
        if (!unfilter(filtered + y * (1 + row_bytes), y ? pixels + (y - 1) * width : zeros, width, pixels + y * width))
            return false;
    values->size = row_bytes * height;
    return true;
}

bool relief_decode_plain_depth_png(decoding *depth) {
    bytes file = {.data = depth->file.data, .size = depth->file.size, .big_endian = true};
    bytes signature = take_bytes(&file, SIGNATURE_BYTES);
    png_chunk header;
    if (file.cut || memcmp(signature.data, SIGNATURE, SIGNATURE_BYTES) != 0) return false;
    if (!take_chunk(&file, &header) || !is_type(&header, "IHDR") || header.data.size != HEADER_BYTES) return false;
    uint32_t width = take_u32(&header.data);
    uint32_t height = take_u32(&header.data);
    if (width == 0 || width > MAX_IMAGE_SIDE || height == 0 || height > MAX_IMAGE_SIDE) return false;
    if (memcmp(header.data.data, PLAIN_GREY_16, header.data.size) != 0) return false;
    if (!decode_pixels(file, width, height, &depth->values)) return false;
    depth->frame.image = (relief_depth_image){.pixels = depth->values.data, .width = (int)width, .height = (int)height};
    return true;
}
