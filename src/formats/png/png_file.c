/* PNG through libpng, which reports an error by a longjmp to the caller's setjmp. */
#include "formats/png/png_file.h"

#include <png.h>
#include <string.h>

#include "formats/common/map_size.h"
#include "formats/png/plain_depth_png.h"

static void on_error(png_structp png, png_const_charp message) {
    relief_error_set(png_get_error_ptr(png), "%s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

/* ---- Reading ---- */

static void read_from_memory(png_structp png, png_bytep to, size_t count) {
    bytes taken = take_bytes(png_get_io_ptr(png), count);
    if (taken.cut) png_error(png, "the file is cut short");
    memcpy(to, taken.data, count);
}

static void read_rows(png_structp png, int passes, size_t height, size_t row_bytes, uint8_t *pixels) {
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < height; row++)
            png_read_row(png, pixels + row * row_bytes, NULL);
    png_read_end(png, NULL);
}

static relief_status read_depths(png_structp png, png_infop info, void *result, relief_error *error) {
    decoding *depth = result;
    png_uint_32 width = png_get_image_width(png, info);
    png_uint_32 height = png_get_image_height(png, info);
    if (png_get_bit_depth(png, info) != 16 || png_get_color_type(png, info) != PNG_COLOR_TYPE_GRAY)
        return REFUSE(error, "a depth image must have one 16-bit channel, but this has %d of %d bits",
                      png_get_channels(png, info), png_get_bit_depth(png, info));
    if (width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE)
        return REFUSE(error, "it is %u x %u pixels, but may be at most %d each way", width, height, MAX_IMAGE_SIDE);
    TRY(relief_buffer_resize(&depth->values, sizeof(uint16_t) * width * height, error));

    uint16_t *pixels = depth->values.data;
    read_rows(png, png_set_interlace_handling(png), height, sizeof *pixels * width, depth->values.data);
    /* PNG is big-endian. */
    for (size_t i = 0; i < (size_t)width * height; i++)
        pixels[i] = __builtin_bswap16(pixels[i]);
    depth->frame.image = (relief_depth_image){.pixels = pixels, .width = (int)width, .height = (int)height};
    return RELIEF_OK;
}

/* The weights are those of ITU-R BT.601. libpng's own conversion applies gamma, but a map's shades are data. */
static uint8_t luma(const uint8_t *rgb) { return (uint8_t)((299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2] + 500) / 1000); }

static relief_status read_shades(png_structp png, png_infop info, void *result, relief_error *error) {
    grey_image *image = result;
    png_uint_32 width = png_get_image_width(png, info);
    png_uint_32 height = png_get_image_height(png, info);
    TRY(check_map_size(width, height, error));
    png_set_expand(png);
    png_set_scale_16(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    /* The channels are now grey or RGB, and perhaps alpha. The pixels become shades in place, and the opacity is kept
     * behind them. */
    size_t count = (size_t)width * height;
    size_t channels = png_get_channels(png, info);
    bool has_alpha = channels % 2 == 0;
    TRY(relief_buffer_resize(&image->memory, count * (channels + has_alpha), error));
    uint8_t *pixels = image->memory.data;
    uint8_t *opacity = pixels + count * channels;
    read_rows(png, passes, height, channels * width, pixels);
    if (channels > 1)
        for (size_t i = 0; i < count; i++) {
            const uint8_t *pixel = pixels + i * channels;
            if (has_alpha) opacity[i] = pixel[channels - 1];
            pixels[i] = channels < 3 ? pixel[0] : luma(pixel);
        }
    image->width = (int)width;
    image->height = (int)height;
    image->shades = pixels;
    image->opacity = has_alpha ? opacity : NULL;
    return RELIEF_OK;
}

typedef struct picture_target {
    bool as_colours;
    relief_picture *picture;
    buffer *memory;
} picture_target;

static relief_status read_picture(png_structp png, png_infop info, void *result, relief_error *error) {
    const picture_target *target = result;
    png_uint_32 width = png_get_image_width(png, info);
    png_uint_32 height = png_get_image_height(png, info);
    TRY(check_image_sides(width, height, error));
    if (target->as_colours) {
        png_set_expand(png);
        png_set_scale_16(png);
    } else {
        png_set_packing(png);
        png_set_swap(png);
    }
    png_set_strip_alpha(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_bytes = png_get_rowbytes(png, info);
    TRY(relief_buffer_resize(target->memory, row_bytes * height, error));
    read_rows(png, passes, height, row_bytes, target->memory->data);
    relief_value_format single = png_get_bit_depth(png, info) == 16 ? RELIEF_FORMAT_U16 : RELIEF_FORMAT_U8;
    *target->picture = (relief_picture){.pixels = target->memory->data,
                                        .width = (int)width,
                                        .height = (int)height,
                                        .format = png_get_channels(png, info) == 1 ? single : RELIEF_FORMAT_RGB8};
    return RELIEF_OK;
}

typedef relief_status pixel_reader(png_structp png, png_infop info, void *result, relief_error *error);

static relief_status read_or_catch(png_structp png, png_infop info, pixel_reader *read, void *result,
                                   relief_error *error) {
    errno = 0;
    if (setjmp(png_jmpbuf(png))) return errno == ENOMEM ? OUT_OF_MEMORY(error) : RELIEF_BAD_INPUT;
    png_read_info(png, info);
    return read(png, info, result, error);
}

static relief_status decode(bytes file, pixel_reader *read, void *result, relief_error *error) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &file, read_from_memory);
    relief_status status = info ? read_or_catch(png, info, read, result, error) : OUT_OF_MEMORY(error);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

relief_status relief_decode_png(decoding *depth, relief_error *error) {
    if (relief_decode_plain_depth_png(depth)) return RELIEF_OK;
    return decode(bytes_of(depth->file.data, depth->file.size), read_depths, depth, error);
}

relief_status relief_decode_grey_png(bytes file, grey_image *image, relief_error *error) {
    return decode(file, read_shades, image, error);
}

relief_status relief_decode_png_picture(bytes file, bool as_colours, relief_picture *picture, buffer *memory,
                                        relief_error *error) {
    return decode(file, read_picture, &(picture_target){as_colours, picture, memory}, error);
}

/* ---- Writing ---- */

static relief_status write_rows(png_structp png, png_infop info, int width, int height, bool colour, row_source *row_at,
                                const void *context) {
    if (setjmp(png_jmpbuf(png))) return RELIEF_WRITE_FAILED;
    png_set_IHDR(png, info, width, height, 8, colour ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* These settings are several times faster than the defaults of libpng. */
    png_set_compression_level(png, 1);
    /* A picture repeats its rows wherever a cell covers several pixels, which suits the Up filter. */
    png_set_filter(png, 0, colour ? PNG_FILTER_UP : PNG_FILTER_SUB);
    png_write_info(png, info);
    for (int row = 0; row < height; row++)
        png_write_row(png, row_at(row, context));
    png_write_end(png, NULL);
    return RELIEF_OK;
}

relief_status relief_write_png(FILE *file, int width, int height, bool colour, row_source *row_at, const void *context,
                               relief_error *error) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    relief_status status = info ? write_rows(png, info, width, height, colour, row_at, context) : OUT_OF_MEMORY(error);
    png_destroy_write_struct(&png, &info);
    return status;
}
