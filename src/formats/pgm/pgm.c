/* Reads PGM. libnetpbm is not used, because it reports errors through global state or by ending the process. */
#include "formats/pgm/pgm.h"

#include "formats/common/map_size.h"

typedef struct pgm_header {
    bool is_text;
    uint32_t width;
    uint32_t height;
    uint32_t white; /* the largest value of a pixel */
} pgm_header;

static bool is_space(uint8_t letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

static void skip_to_line_end(bytes *file) {
    while (file->size && *file->data != '\n' && *file->data != '\r')
        take_u8(file);
}

/* Skips white space and comments first. */
static bool take_number(bytes *file, uint32_t *number) {
    while (file->size && (is_space(*file->data) || *file->data == '#'))
        if (take_u8(file) == '#') skip_to_line_end(file);
    uint64_t value = 0;
    size_t size_before = file->size;
    while (file->size && *file->data >= '0' && *file->data <= '9' && value <= UINT32_MAX)
        value = 10 * value + (take_u8(file) - '0');
    *number = (uint32_t)value;
    return file->size < size_before && value <= UINT32_MAX;
}

static size_t min_bytes_per_pixel(const pgm_header *header) {
    return !header->is_text && header->white > UINT8_MAX ? 2 : 1;
}

static relief_status take_header(bytes *file, pgm_header *header, relief_error *error) {
    bytes magic = take_bytes(file, 2);
    header->is_text = bytes_are(magic, "P2");
    if (!header->is_text && !bytes_are(magic, "P5")) return REFUSE(error, "it is neither a PNG nor a PGM (P5 or P2)");
    if (!take_number(file, &header->width) || !take_number(file, &header->height) || !take_number(file, &header->white))
        return REFUSE(error, "its header must give the width, the height and the value of white");
    if (header->white < 1 || header->white > UINT16_MAX)
        return REFUSE(error, "white is %u, but must be from 1 to 65535", header->white);
    TRY(check_map_size(header->width, header->height, error));
    if (bytes_start_with(*file, "#")) skip_to_line_end(file);

    size_t needed = (size_t)header->width * header->height * min_bytes_per_pixel(header);
    uint8_t last_byte = take_u8(file);
    if (file->size < needed)
        return REFUSE(error, "it is cut short: %u x %u pixels do not fit in it", header->width, header->height);
    if (!is_space(last_byte)) return REFUSE(error, "its header must end with white space");
    /* The header ends with a single byte, so a Windows line ending would shift the whole map by one cell. */
    if (last_byte == '\r' && file->size == needed + 1 && *file->data == '\n') take_u8(file);
    return RELIEF_OK;
}

static bool take_pixel(bytes *file, const pgm_header *header, uint32_t *value) {
    if (header->is_text) return take_number(file, value);
    *value = header->white > UINT8_MAX ? take_u16(file) : take_u8(file);
    return true;
}

/* Scales the pixels so that white is 255. */
static relief_status convert_pixels(bytes file, const pgm_header *header, grey_image *image, relief_error *error) {
    size_t count = (size_t)header->width * header->height;
    TRY(relief_buffer_resize(&image->memory, count, error));
    uint8_t *shades = image->memory.data;
    uint32_t white = header->white;
    file.big_endian = true;
    for (size_t i = 0; i < count; i++) {
        uint32_t value;
        if (!take_pixel(&file, header, &value) || value > white)
            return REFUSE(error, "pixel %zu of row %zu is not a number from 0 to %u", i % header->width + 1,
                          i / header->width + 1, white);
        shades[i] = (uint8_t)((value * UINT8_MAX + white / 2) / white);
    }
    image->shades = shades;
    return RELIEF_OK;
}

relief_status relief_decode_pgm(bytes file, grey_image *image, relief_error *error) {
    pgm_header header;
    TRY(take_header(&file, &header, error));
    image->width = (int)header.width;
    image->height = (int)header.height;
    if (header.is_text || header.white != UINT8_MAX) return convert_pixels(file, &header, image, error);
    image->shades = file.data;
    return RELIEF_OK;
}
