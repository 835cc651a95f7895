/* LZF data is a list of tokens. The top three bits of a token's first byte are a length L, and the other five are N.
 * If L is 0, N + 1 literal bytes follow. Otherwise the token copies L + 2 bytes of earlier output: an L of 7 is
 * extended by the next byte, and N with the last byte gives the distance back, minus one. */
#include "formats/pcd/lzf_stream.h"

#include "formats/common/bytes.h"

enum { EXTENDED_LENGTH = 7, MIN_COPY_BYTES = 2, MAX_COPY_BYTES = 264, MAX_LITERAL_BYTES = 32 };

void relief_lzf_open(lzf_stream *stream, FILE *file, uint64_t offset, uint64_t compressed_size) {
    stream->file = file;
    stream->input_offset = offset;
    stream->input_left = compressed_size;
    stream->output_start = 0;
    stream->output_end = 0;
}

/* Returns false for a damaged token. */
static bool decode_token(lzf_stream *stream, bytes *input) {
    uint8_t *out = stream->output + stream->output_end;
    size_t first = take_u8(input);
    size_t length = first >> 5;
    if (length == 0) {
        bytes literal = take_bytes(input, first + 1);
        memcpy(out, literal.data, literal.size);
        stream->output_end += literal.size;
        return !input->cut;
    }
    if (length == EXTENDED_LENGTH) length += take_u8(input);
    length += MIN_COPY_BYTES;
    size_t distance = ((first & 0x1F) << 8 | take_u8(input)) + 1;
    if (input->cut || distance > stream->output_end) return false;
    /* The copy may overlap its source to repeat a pattern, so it must go byte by byte. */
    const uint8_t *source = out - distance;
    for (size_t i = 0; i < length; i++)
        out[i] = source[i];
    stream->output_end += length;
    return true;
}

static relief_status decode_block(lzf_stream *stream, relief_error *error) {
    if (stream->output_end > LZF_WINDOW_BYTES) {
        memmove(stream->output, stream->output + stream->output_end - LZF_WINDOW_BYTES, LZF_WINDOW_BYTES);
        stream->output_start = LZF_WINDOW_BYTES;
        stream->output_end = LZF_WINDOW_BYTES;
    }
    size_t size = min_size(stream->input_left, LZF_BLOCK_BYTES);
    if (!size || fseeko(stream->file, (off_t)stream->input_offset, SEEK_SET) != 0 ||
        fread(stream->input, 1, size, stream->file) < size)
        return REFUSE(error, "its compressed data is cut short");

    /* A token near the end of the block may be incomplete, so it waits for the next block. */
    size_t margin = size < stream->input_left ? MAX_LITERAL_BYTES : 0;
    bytes input = bytes_of(stream->input, size);
    while (input.size > margin && stream->output_end + MAX_COPY_BYTES <= sizeof stream->output)
        if (!decode_token(stream, &input))
            return REFUSE(error, "its compressed data is damaged near byte %llu",
                          (unsigned long long)(stream->input_offset + size - input.size));
    stream->input_offset += size - input.size;
    stream->input_left -= size - input.size;
    return RELIEF_OK;
}

relief_status relief_lzf_read(lzf_stream *stream, uint8_t *out, uint64_t size, relief_error *error) {
    for (uint64_t done = 0; done < size;) {
        if (stream->output_start == stream->output_end) TRY(decode_block(stream, error));
        size_t count = min_size(size - done, stream->output_end - stream->output_start);
        if (out) memcpy(out + done, stream->output + stream->output_start, count);
        stream->output_start += count;
        done += count;
    }
    return RELIEF_OK;
}
