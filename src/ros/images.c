/* Image and compressedDepth, after their headers. */
#include <math.h>

#include "formats/common/frame_formats.h"
#include "ros/messages.h"

static relief_status make_image(range_frame *f, size_t width, size_t height, size_t pixel, relief_error *error) {
    if (!width || !height || width > LARGEST_IMAGE || height > LARGEST_IMAGE)
        return REFUSE(error, "it is %zu x %zu pixels, but may be from 1 to %d each way", width, height, LARGEST_IMAGE);
    TRY(relief_buffer_resize(&f->data, width * height * pixel, error));
    f->frame.image = (relief_depth_image){.pixels = f->data.data,
                                          .width = (int)width,
                                          .height = (int)height,
                                          .format = pixel == sizeof(float) ? RELIEF_DEPTH_F32 : RELIEF_DEPTH_U16};
    return RELIEF_OK;
}

static void swap_bytes(buffer *pixels, size_t pixel) {
    uint16_t *shorts = pixels->data;
    uint32_t *words = pixels->data;
    for (size_t i = 0; i < pixels->size / pixel; i++)
        if (pixel == sizeof *words)
            words[i] = __builtin_bswap32(words[i]);
        else
            shorts[i] = __builtin_bswap16(shorts[i]);
}

relief_status relief_decode_image(wire *w, range_frame *f, relief_error *error) {
    size_t height = wire_u32(w), width = wire_u32(w);
    bytes encoding = wire_string(w);
    relief_printable(encoding.data, encoding.size, f->encoding, sizeof f->encoding);
    bool big_endian = wire_u8(w);
    size_t row_bytes = wire_u32(w);
    bytes data = wire_bytes(w);
    TRY(wire_check(w, error));
    size_t pixel = bytes_are(encoding, "32FC1") ? sizeof(float) : sizeof(uint16_t);
    if (pixel != sizeof(float) && !bytes_are(encoding, "16UC1") && !bytes_are(encoding, "mono16"))
        return FAIL(error, RELIEF_NO_RESULT, "its encoding is %s, but depth is 16UC1, mono16 or 32FC1", f->encoding);
    if (row_bytes < width * pixel || row_bytes * height > data.size)
        return REFUSE(error, "its %zu bytes do not hold %zu x %zu pixels", data.size, width, height);
    TRY(make_image(f, width, height, pixel, error));
    for (size_t row = 0; row < height; row++)
        memcpy((char *)f->data.data + row * width * pixel, data.data + row * row_bytes, width * pixel);
    if (big_endian) swap_bytes(&f->data, pixel);
    return RELIEF_OK;
}

typedef struct nibbles {
    bytes rest;
    uint32_t word;
    int left;
} nibbles;

/* Three bits a nibble, the lowest first; the fourth bit says that more follow. */
static uint32_t take_varying(nibbles *from) {
    uint32_t value = 0;
    for (uint32_t shift = 0, more = 1; more && shift < 32; shift += 3, from->word <<= 4, from->left--) {
        if (!from->left) from->word = take_u32(&from->rest), from->left = 8;
        value |= (from->word >> 28 & 7) << shift, more = from->word >> 31;
    }
    return value;
}

/* Wilson, "Fast Lossless Depth Image Compression", 2017: runs of zeros, and runs of zigzagged differences. */
static relief_status decode_rvl(bytes data, range_frame *f, relief_error *error) {
    size_t width = take_u32(&data), height = take_u32(&data);
    TRY(make_image(f, width, height, sizeof(uint16_t), error));
    uint16_t *pixels = memset(f->data.data, 0, f->data.size), depth = 0;
    nibbles from = {.rest = data};
    for (size_t at = 0, count = width * height; at < count;) {
        at += take_varying(&from);
        size_t end = at + take_varying(&from);
        for (; at < end && end <= count; at++) {
            uint32_t zigzag = take_varying(&from);
            pixels[at] = depth = (uint16_t)(depth + (zigzag >> 1 ^ (0 - (zigzag & 1))));
        }
        if (end > count || from.rest.cut) return REFUSE(error, "its RVL data is damaged");
    }
    return RELIEF_OK;
}

static relief_status decode_png(bytes data, range_frame *f, relief_error *error) {
    decoding d = {.file = {(void *)data.data, data.size, 0}, .values = f->data};
    relief_status status = relief_decode_png(&d, error);
    f->data = d.values, f->frame.image = d.frame.image;
    return status;
}

/* Float depths were stored as scale / depth + shift. The floats are written from the end, over their source. */
static relief_status invert_depths(range_frame *f, float scale, float shift, relief_error *error) {
    TRY(make_image(f, (size_t)f->frame.image.width, (size_t)f->frame.image.height, sizeof(float), error));
    for (size_t i = f->data.size / sizeof(float); i--;) {
        uint16_t stored;
        memcpy(&stored, (char *)f->data.data + i * sizeof stored, sizeof stored);
        float depth = stored ? scale / ((float)stored - shift) : NAN;
        memcpy((char *)f->data.data + i * sizeof depth, &depth, sizeof depth);
    }
    return RELIEF_OK;
}

relief_status relief_decode_compressed_depth(wire *w, range_frame *f, relief_error *error) {
    bytes format = wire_string(w), data = wire_bytes(w);
    relief_printable(format.data, format.size, f->encoding, sizeof f->encoding);
    data.big_endian = false, take_u32(&data);
    float scale = take_f32(&data), shift = take_f32(&data);
    w->rest.cut |= data.cut;
    TRY(wire_check(w, error));
    TRY(relief_has_suffix(f->encoding, " rvl") ? decode_rvl(data, f, error) : decode_png(data, f, error));
    return strncmp(f->encoding, "32FC1", 5) == 0 ? invert_depths(f, scale, shift, error) : RELIEF_OK;
}

/* Each pixel takes the nearest reading, since a blend of two surfaces is neither. */
relief_status relief_straighten_image(const relief_sensor_config *camera, const rational_lens *lens, range_frame *f,
                                      buffer *spare, relief_error *error) {
    TRY(relief_buffer_resize(spare, f->data.size, error));
    const buffer bent = f->data;
    const float *d = lens->d, fx = camera->intrinsics.fx, fy = camera->intrinsics.fy, cx = camera->intrinsics.cx,
                cy = camera->intrinsics.cy;
    const int width = camera->width, height = camera->height;
    const bool is_float = f->frame.image.format == RELIEF_DEPTH_F32;
    f->data = *spare, *spare = bent, f->frame.image.pixels = f->data.data;
    for (int row = 0, at = 0; row < height; row++)
        for (int column = 0; column < width; column++, at++) {
            float x = ((float)column - cx) / fx, y = ((float)row - cy) / fy, r2 = x * x + y * y;
            float radial = (1 + r2 * (d[0] + r2 * (d[1] + r2 * d[4]))) / (1 + r2 * (d[5] + r2 * (d[6] + r2 * d[7])));
            float u = fx * (x * radial + 2 * d[2] * x * y + d[3] * (r2 + 2 * x * x)) + cx + 0.5f;
            float v = fy * (y * radial + 2 * d[3] * x * y + d[2] * (r2 + 2 * y * y)) + cy + 0.5f;
            bool is_seen = u >= 0 && u < (float)width && v >= 0 && v < (float)height;
            int from = is_seen ? (int)v * width + (int)u : 0;
            if (is_float)
                ((float *)f->data.data)[at] = is_seen ? ((const float *)bent.data)[from] : NAN;
            else
                ((uint16_t *)f->data.data)[at] = is_seen ? ((const uint16_t *)bent.data)[from] : 0;
        }
    return RELIEF_OK;
}
