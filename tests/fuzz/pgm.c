/* Reads the input as a PGM picture. */
#include "formats/pgm/pgm.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    grey_image image = {0};
    if (relief_decode_pgm(bytes_of(data, size), &image, NULL) == RELIEF_OK) {
        size_t count = (size_t)image.width * image.height;
        if (count == 0 || count > size) abort();
        /* Reading the last pixel lets the sanitizer check the picture's size. */
        volatile uint8_t last = image.shades[count - 1];
        (void)last;
    }
    relief_buffer_free(&image.memory);
    return 0;
}
