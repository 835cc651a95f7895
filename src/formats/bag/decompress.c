/* One streaming loop over three compression libraries. */
#include "formats/bag/decompress.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MIN_GROWTH_BYTES = 1 << 16, /* of the output buffer, in each step */
    FILE_BLOCK_BYTES = 1 << 20,
    MAX_FILE_RATIO = 1000 /* sensor data never compresses this well, and a damaged file must not fill the disk */
};

typedef enum step_result { STEP_UNFINISHED, STEP_FINISHED, STEP_DAMAGED } step_result;

/* Consumes bytes from `in`, and writes up to `*out_size` bytes. Sets `*out_size` to the number that it wrote. */
typedef step_result step_function(void *state, bytes *in, void *out, size_t *out_size);

static step_result step_zstd(void *state, bytes *in, void *out, size_t *out_size) {
    ZSTD_inBuffer from = {in->data, in->size, 0};
    ZSTD_outBuffer to = {out, *out_size, 0};
    size_t needed = ZSTD_decompressStream(state, &to, &from);
    take_bytes(in, from.pos);
    *out_size = to.pos;
    if (ZSTD_isError(needed)) return STEP_DAMAGED;
    return needed || in->size ? STEP_UNFINISHED : STEP_FINISHED;
}

static step_result step_lz4(void *state, bytes *in, void *out, size_t *out_size) {
    size_t consumed = in->size;
    size_t needed = LZ4F_decompress(state, out, out_size, in->data, &consumed, NULL);
    take_bytes(in, consumed);
    if (LZ4F_isError(needed)) return STEP_DAMAGED;
    return needed || in->size ? STEP_UNFINISHED : STEP_FINISHED;
}

static step_result step_bz2(void *state, bytes *in, void *out, size_t *out_size) {
    bz_stream *stream = state;
    stream->next_in = (char *)in->data;
    stream->avail_in = (unsigned)in->size;
    stream->next_out = out;
    stream->avail_out = (unsigned)*out_size;
    int result = BZ2_bzDecompress(stream);
    take_bytes(in, in->size - stream->avail_in);
    *out_size -= stream->avail_out;
    if (result == BZ_STREAM_END) return STEP_FINISHED;
    return result == BZ_OK ? STEP_UNFINISHED : STEP_DAMAGED;
}

/* ---- In memory ---- */

static relief_status run_steps(step_function *step, void *state, bytes compressed, buffer *plain, relief_error *error) {
    step_result result = STEP_UNFINISHED;
    while (result != STEP_FINISHED) {
        size_t used = plain->size;
        if (used > MAX_RECORD_BYTES) return REFUSE(error, "it unpacks to more than %zu MiB", MAX_RECORD_BYTES >> 20);
        TRY(relief_buffer_resize(plain, used + MIN_GROWTH_BYTES, error));
        size_t out_size = min_size(plain->room, MAX_RECORD_BYTES + 1) - used;
        size_t input_before = compressed.size;
        errno = 0;
        result = step(state, &compressed, (char *)plain->data + used, &out_size);
        plain->size = used + out_size;
        bool is_stuck = result == STEP_UNFINISHED && !out_size && compressed.size == input_before;
        if (result == STEP_DAMAGED || is_stuck) return REFUSE_IF_NOT_MEMORY(error, "its compressed data is damaged");
    }
    return RELIEF_OK;
}

static relief_status decompress_zstd(decompressor *context, bytes compressed, buffer *plain, relief_error *error) {
    if (!context->zstd) context->zstd = ZSTD_createDCtx();
    if (!context->zstd) return OUT_OF_MEMORY(error);
    ZSTD_DCtx_reset(context->zstd, ZSTD_reset_session_only);
    return run_steps(step_zstd, context->zstd, compressed, plain, error);
}

static relief_status decompress_lz4(bytes compressed, buffer *plain, relief_error *error) {
    LZ4F_dctx *state;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&state, LZ4F_VERSION))) return OUT_OF_MEMORY(error);
    relief_status status = run_steps(step_lz4, state, compressed, plain, error);
    LZ4F_freeDecompressionContext(state);
    return status;
}

static relief_status decompress_bz2(bytes compressed, buffer *plain, relief_error *error) {
    bz_stream state = {0};
    if (BZ2_bzDecompressInit(&state, 0, 0) != BZ_OK) return OUT_OF_MEMORY(error);
    relief_status status = run_steps(step_bz2, &state, compressed, plain, error);
    BZ2_bzDecompressEnd(&state);
    return status;
}

relief_status relief_decompress(decompressor *context, bytes method, bytes compressed, buffer *plain,
                                relief_error *error) {
    plain->size = 0;
    if (bytes_are(method, "zstd")) return decompress_zstd(context, compressed, plain, error);
    if (bytes_are(method, "lz4")) return decompress_lz4(compressed, plain, error);
    if (bytes_are(method, "bz2")) return decompress_bz2(compressed, plain, error);
    return REFUSE(error, "its compression is not zstd, lz4 or bz2");
}

void relief_decompressor_free(decompressor *context) {
    ZSTD_freeDCtx(context->zstd);
    context->zstd = NULL;
}

/* ---- From file to file ---- */

typedef struct file_unpacker {
    ZSTD_DCtx *zstd;
    step_result result;
    size_t bytes_in;
    size_t bytes_out;
    uint8_t in[FILE_BLOCK_BYTES];
    uint8_t out[FILE_BLOCK_BYTES];
} file_unpacker;

static relief_status unpack_block(file_unpacker *unpacker, size_t size, scratch_file *plain, relief_error *error) {
    bytes in = bytes_of(unpacker->in, size);
    bool has_more = true;
    while (has_more && unpacker->result != STEP_DAMAGED) {
        size_t out_size = FILE_BLOCK_BYTES;
        errno = 0;
        unpacker->result = step_zstd(unpacker->zstd, &in, unpacker->out, &out_size);
        if (unpacker->bytes_out > MAX_RECORD_BYTES + MAX_FILE_RATIO * (unpacker->bytes_in + size))
            return REFUSE(error, "it unpacks to more than %d times its size", MAX_FILE_RATIO);
        TRY(relief_scratch_write(plain, unpacker->bytes_out, unpacker->out, out_size, error));
        unpacker->bytes_out += out_size;
        /* If the output was filled, zstd may be holding more of it. */
        has_more = in.size || (out_size == FILE_BLOCK_BYTES && unpacker->result == STEP_UNFINISHED);
    }
    unpacker->bytes_in += size - in.size;
    return RELIEF_OK;
}

static relief_status unpack_blocks(file_unpacker *unpacker, int descriptor, scratch_file *plain, relief_error *error) {
    while (unpacker->result != STEP_DAMAGED) {
        ssize_t size = read(descriptor, unpacker->in, FILE_BLOCK_BYTES);
        if (size <= 0) break;
        TRY(unpack_block(unpacker, (size_t)size, plain, error));
    }
    if (unpacker->result == STEP_FINISHED) return RELIEF_OK;
    return REFUSE_IF_NOT_MEMORY(error, "offset %zu: its compressed data is cut or damaged", unpacker->bytes_in);
}

relief_status relief_decompress_file(int descriptor, scratch_file *plain, relief_error *error) {
    file_unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (!unpacker) return OUT_OF_MEMORY(error);
    unpacker->zstd = ZSTD_createDCtx();
    relief_status status = unpacker->zstd ? unpack_blocks(unpacker, descriptor, plain, error) : OUT_OF_MEMORY(error);
    ZSTD_freeDCtx(unpacker->zstd);
    free(unpacker);
    return status;
}
