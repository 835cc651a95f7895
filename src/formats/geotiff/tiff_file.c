#include "formats/geotiff/tiff_file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are copied as they lie in memory");

static void put(FILE *file, uint64_t value, size_t size) { fwrite(&value, size, 1, file); }

static size_t bytes_in(const tiff_tag *tag) {
    return tag->count * (tag->type == TIFF_ASCII ? 1 : tag->type == TIFF_SHORT ? 2 : tag->type == TIFF_LONG ? 4 : 8);
}

static size_t padding_for(uint64_t size) { return -size % sizeof(double); }

void relief_tiff_begin(FILE *file, bool is_big) {
    put(file, TIFF_LITTLEENDIAN, 2), put(file, is_big ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
    if (is_big) put(file, sizeof(uint64_t), 4);
    put(file, 0, is_big ? 8 : 4);
}

/* Values that do not fit in their entries come first, in the same order. */
void relief_tiff_finish(FILE *file, bool is_big, const tiff_tag *tags, int count) {
    size_t word = is_big ? 8 : 4, entries = 0;
    put(file, 0, padding_for((uint64_t)ftello(file)));
    uint64_t place = (uint64_t)ftello(file);
    for (const tiff_tag *t = tags; t < tags + count; t++) {
        entries += t->count > 0;
        if (bytes_in(t) > word) fwrite(t->values, 1, bytes_in(t), file), put(file, 0, padding_for(bytes_in(t)));
    }
    uint64_t directory = (uint64_t)ftello(file);
    put(file, entries, is_big ? 8 : 2);
    for (const tiff_tag *t = tags; t < tags + count; t++) {
        size_t size = bytes_in(t);
        if (!size) continue;
        put(file, (uint64_t)t->number, 2), put(file, t->type, 2), put(file, t->count, word);
        if (size > word)
            put(file, place, word), place += size + padding_for(size);
        else
            fwrite(t->values, 1, size, file), put(file, 0, word - size);
    }
    put(file, 0, word); /* no further image */
    if (fseeko(file, (off_t)word, SEEK_SET) == 0) put(file, directory, word);
}
