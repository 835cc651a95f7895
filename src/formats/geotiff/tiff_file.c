/* Writes the header and the directory of TIFF 6.0 and of BigTIFF. */
#include "formats/geotiff/tiff_file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are copied as they lie in memory");

static void write_number(FILE *file, uint64_t value, size_t size) { fwrite(&value, size, 1, file); }

static size_t offset_size(bool is_big) { return is_big ? sizeof(uint64_t) : sizeof(uint32_t); }

static size_t values_size(const tiff_tag *tag) {
    switch (tag->type) {
    case TIFF_ASCII:
        return tag->count;
    case TIFF_SHORT:
        return tag->count * sizeof(uint16_t);
    case TIFF_LONG:
        return tag->count * sizeof(uint32_t);
    default:
        return tag->count * sizeof(uint64_t);
    }
}

/* Every list of values is aligned for doubles. */
static size_t padding_after(uint64_t size) { return -size % sizeof(double); }

void relief_tiff_begin(FILE *file, bool is_big) {
    write_number(file, TIFF_LITTLEENDIAN, sizeof(uint16_t));
    write_number(file, is_big ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, sizeof(uint16_t));
    if (is_big) write_number(file, offset_size(is_big), sizeof(uint32_t));
    write_number(file, 0, offset_size(is_big)); /* the directory's offset, which is filled in at the end */
}

/* Values that do not fit in their directory entries are written first, in the order of the tags. */
static void write_long_values(FILE *file, size_t slot_size, const tiff_tag *tags, int count) {
    for (int i = 0; i < count; i++) {
        size_t size = values_size(&tags[i]);
        if (size <= slot_size) continue;
        fwrite(tags[i].values, 1, size, file);
        write_number(file, 0, padding_after(size));
    }
}

static void write_entries(FILE *file, size_t slot_size, const tiff_tag *tags, int count, uint64_t values_offset) {
    for (int i = 0; i < count; i++) {
        const tiff_tag *tag = &tags[i];
        size_t size = values_size(tag);
        if (!size) continue;
        write_number(file, (uint64_t)tag->number, sizeof(uint16_t));
        write_number(file, tag->type, sizeof(uint16_t));
        write_number(file, tag->count, slot_size);
        if (size > slot_size) {
            write_number(file, values_offset, slot_size);
            values_offset += size + padding_after(size);
        } else {
            fwrite(tag->values, 1, size, file);
            write_number(file, 0, slot_size - size);
        }
    }
}

void relief_tiff_finish(FILE *file, bool is_big, const tiff_tag *tags, int count) {
    size_t slot_size = offset_size(is_big);
    write_number(file, 0, padding_after((uint64_t)ftello(file)));
    uint64_t values_offset = (uint64_t)ftello(file);
    write_long_values(file, slot_size, tags, count);

    uint64_t directory_offset = (uint64_t)ftello(file);
    size_t entry_count = 0;
    for (int i = 0; i < count; i++)
        if (tags[i].count) entry_count++;
    write_number(file, entry_count, is_big ? sizeof(uint64_t) : sizeof(uint16_t));
    write_entries(file, slot_size, tags, count, values_offset);
    write_number(file, 0, slot_size); /* no other image follows */

    /* In both kinds of header, the directory's offset comes after as many bytes as it has itself. */
    if (fseeko(file, (off_t)slot_size, SEEK_SET) == 0) write_number(file, directory_offset, slot_size);
}
