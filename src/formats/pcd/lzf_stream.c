#include "formats/pcd/lzf_stream.h"

#include "formats/common/bytes.h"

enum { LONGEST_LITERAL = 32, LONGEST_COPY = 264 };

/* A byte under 32 starts that many plain bytes and one more. Any other holds a length and a distance to copy from. */
static bool unpack_token(lzf_stream *s, bytes *packed) {
    size_t first = take_u8(packed), length = first >> 5;
    if (length == 0) {
        bytes literal = take_bytes(packed, first + 1);
        memcpy(s->plain + s->end, literal.data, literal.size), s->end += literal.size;
        return !packed->cut;
    }
    if (length == 7) length += take_u8(packed);
    size_t distance = ((first & 31) << 8 | take_u8(packed)) + 1;
    if (packed->cut || distance > s->end) return false;
    uint8_t *out = s->plain + s->end;
    for (size_t i = 0; i < length + 2; i++)
        out[i] = (out - distance)[i];
    s->end += length + 2;
    return true;
}

static relief_status unpack_part(lzf_stream *s, relief_error *error) {
    if (s->end > LZF_REACH) memmove(s->plain, s->plain + s->end - LZF_REACH, LZF_REACH), s->at = s->end = LZF_REACH;
    size_t size = s->left < LZF_PART ? s->left : LZF_PART, spare = size < s->left ? LONGEST_LITERAL : 0;
    if (!size || fseeko(s->file, (off_t)s->next, SEEK_SET) != 0 || fread(s->packed, 1, size, s->file) < size)
        return REFUSE(error, "its compressed data is cut short");
    bytes packed = bytes_of(s->packed, size);
    while (packed.size > spare && s->end + LONGEST_COPY <= sizeof s->plain)
        if (!unpack_token(s, &packed))
            return REFUSE(error, "its compressed data is damaged near byte %llu",
                          (unsigned long long)(s->next + size - packed.size));
    s->next += size - packed.size, s->left -= size - packed.size;
    return RELIEF_OK;
}

relief_status relief_lzf_read(lzf_stream *s, uint8_t *out, uint64_t size, relief_error *error) {
    for (uint64_t done = 0, count; done < size; done += count, s->at += count) {
        if (s->at == s->end) TRY(unpack_part(s, error));
        count = size - done < s->end - s->at ? size - done : s->end - s->at;
        if (out) memcpy(out + done, s->plain + s->at, count);
    }
    return RELIEF_OK;
}
