/* Netpbm's grey format, in binary (P5) and in text (P2). */
#include "formats/common/grey_image.h"

static bool is_space(uint8_t letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

static void skip_comment(bytes *file) {
    while (file->size && *file->data != '\n' && *file->data != '\r')
        take_u8(file);
}

static bool take_number(bytes *file, uint32_t *number) {
    while (file->size && (is_space(*file->data) || *file->data == '#'))
        if (take_u8(file) == '#') skip_comment(file);
    uint64_t value = 0;
    size_t before = file->size;
    while (file->size && *file->data >= '0' && *file->data <= '9' && value <= UINT32_MAX)
        value = 10 * value + (take_u8(file) - '0');
    *number = (uint32_t)value;
    return file->size < before && value <= UINT32_MAX;
}

static relief_status scale_shades(bytes file, bool is_text, uint32_t white, grey_image *image, relief_error *error) {
    size_t count = (size_t)image->width * image->height;
    TRY(relief_buffer_resize(&image->memory, count, error));
    uint8_t *shades = image->memory.data;
    file.big_endian = true;
    for (size_t i = 0; i < count; i++) {
        uint32_t shade = is_text ? 0 : white > UINT8_MAX ? take_u16(&file) : take_u8(&file);
        if ((is_text && !take_number(&file, &shade)) || shade > white)
            return REFUSE(error, "pixel %zu of row %zu is not a number from 0 to %u", i % image->width + 1,
                          i / image->width + 1, white);
        shades[i] = (uint8_t)((shade * UINT8_MAX + white / 2) / white);
    }
    image->shades = shades;
    return RELIEF_OK;
}

relief_status relief_decode_pgm(bytes file, grey_image *image, relief_error *error) {
    bytes kind = take_bytes(&file, 2);
    bool is_text = bytes_are(kind, "P2");
    if (!is_text && !bytes_are(kind, "P5")) return REFUSE(error, "it is neither a PNG nor a PGM (P5 or P2)");
    uint32_t width, height, white;
    if (!take_number(&file, &width) || !take_number(&file, &height) || !take_number(&file, &white))
        return REFUSE(error, "its header must give the width, the height and the value of white");
    if (white < 1 || white > UINT16_MAX) return REFUSE(error, "white is %u, but must be from 1 to 65535", white);
    TRY(check_map_size(width, height, error));
    if (file.size && *file.data == '#') skip_comment(&file);
    size_t needed = (size_t)width * height * (!is_text && white > UINT8_MAX ? 2 : 1);
    uint8_t gap = take_u8(&file);
    if (file.size < needed) return REFUSE(error, "it is cut short: %u x %u pixels do not fit in it", width, height);
    if (!is_space(gap)) return REFUSE(error, "its header must end with white space");
    /* One byte ends the header, so a Windows line ending would shift the whole map by a cell. */
    if (gap == '\r' && file.size == needed + 1 && *file.data == '\n') take_u8(&file);

    image->width = (int)width, image->height = (int)height, image->shades = file.data;
    return is_text || white != UINT8_MAX ? scale_shades(file, is_text, white, image, error) : RELIEF_OK;
}
