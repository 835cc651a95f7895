#include "formats/bag/decompress.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <stdlib.h>
#include <unistd.h>

enum { FIRST_ROOM = 1 << 16, FILE_STEP = 1 << 20, LARGEST_RATIO = 1000 };

typedef enum progress { GOES_ON, FINISHED, DAMAGED } progress;

/* Takes from `in` and writes up to `*room` bytes; `*room` becomes the number written. */
typedef progress stepper(void *state, bytes *in, void *out, size_t *room);

static progress step_zstd(void *state, bytes *in, void *out, size_t *room) {
    ZSTD_inBuffer from = {in->data, in->size, 0};
    ZSTD_outBuffer to = {out, *room, 0};
    size_t wanted = ZSTD_decompressStream(state, &to, &from);
    take_bytes(in, from.pos), *room = to.pos;
    return ZSTD_isError(wanted) ? DAMAGED : wanted || in->size ? GOES_ON : FINISHED;
}

static progress step_lz4(void *state, bytes *in, void *out, size_t *room) {
    size_t taken = in->size, wanted = LZ4F_decompress(state, out, room, in->data, &taken, NULL);
    take_bytes(in, taken);
    return LZ4F_isError(wanted) ? DAMAGED : wanted || in->size ? GOES_ON : FINISHED;
}

static progress step_bz2(void *state, bytes *in, void *out, size_t *room) {
    bz_stream *stream = state;
    stream->next_in = (char *)in->data, stream->avail_in = (unsigned)in->size;
    stream->next_out = out, stream->avail_out = (unsigned)*room;
    int result = BZ2_bzDecompress(stream);
    take_bytes(in, in->size - stream->avail_in), *room -= stream->avail_out;
    return result == BZ_OK ? GOES_ON : result == BZ_STREAM_END ? FINISHED : DAMAGED;
}

static relief_status drain(stepper *step, void *state, bytes packed, buffer *plain, relief_error *error) {
    plain->size = 0;
    for (progress made = GOES_ON; made != FINISHED;) {
        size_t used = plain->size, left = packed.size;
        if (used > LARGEST_RECORD) return REFUSE(error, "it unpacks to more than %zu MiB", LARGEST_RECORD >> 20);
        TRY(relief_buffer_resize(plain, used + FIRST_ROOM, error));
        size_t room = plain->room - used < LARGEST_RECORD + 1 - used ? plain->room - used : LARGEST_RECORD + 1 - used;
        errno = 0, made = step(state, &packed, (char *)plain->data + used, &room);
        plain->size = used + room;
        if (made == DAMAGED || (made == GOES_ON && !room && packed.size == left))
            return REFUSE_IF_NOT_MEMORY(error, "its compressed data is damaged");
    }
    return RELIEF_OK;
}

relief_status relief_decompress(decompressor *d, bytes method, bytes packed, buffer *plain, relief_error *error) {
    relief_status status;
    if (bytes_are(method, "zstd")) {
        if (!d->zstd && !(d->zstd = ZSTD_createDCtx())) return OUT_OF_MEMORY(error);
        ZSTD_DCtx_reset(d->zstd, ZSTD_reset_session_only);
        status = drain(step_zstd, d->zstd, packed, plain, error);
    } else if (bytes_are(method, "lz4")) {
        LZ4F_dctx *state;
        if (LZ4F_isError(LZ4F_createDecompressionContext(&state, LZ4F_VERSION))) return OUT_OF_MEMORY(error);
        status = drain(step_lz4, state, packed, plain, error);
        LZ4F_freeDecompressionContext(state);
    } else if (bytes_are(method, "bz2")) {
        bz_stream state = {0};
        if (BZ2_bzDecompressInit(&state, 0, 0) != BZ_OK) return OUT_OF_MEMORY(error);
        status = drain(step_bz2, &state, packed, plain, error);
        BZ2_bzDecompressEnd(&state);
    } else
        status = REFUSE(error, "its compression is not zstd, lz4 or bz2");
    return status;
}

void relief_decompressor_free(decompressor *d) { ZSTD_freeDCtx(d->zstd), d->zstd = NULL; }

static relief_status copy_unpacked(ZSTD_DCtx *state, uint8_t *memory, int packed, scratch_file *plain,
                                   relief_error *error) {
    progress made = GOES_ON;
    size_t taken = 0, given = 0;
    for (ssize_t got; made != DAMAGED && (got = read(packed, memory, FILE_STEP)) > 0;) {
        size_t size = (size_t)got;
        bytes in = bytes_of(memory, size);
        for (size_t room = FILE_STEP; made != DAMAGED && (in.size || (room == FILE_STEP && made == GOES_ON));) {
            room = FILE_STEP;
            errno = 0, made = step_zstd(state, &in, memory + FILE_STEP, &room);
            if (given > LARGEST_RECORD + LARGEST_RATIO * (taken + size))
                return REFUSE(error, "it unpacks to more than %d times its size", LARGEST_RATIO);
            TRY(relief_scratch_write(plain, given, memory + FILE_STEP, room, error));
            given += room;
        }
        taken += size - in.size;
    }
    return made == FINISHED ? RELIEF_OK
                            : REFUSE_IF_NOT_MEMORY(error, "offset %zu: its compressed data is cut or damaged", taken);
}

relief_status relief_decompress_file(int packed, scratch_file *plain, relief_error *error) {
    ZSTD_DCtx *state = ZSTD_createDCtx();
    uint8_t *memory = malloc(2 * FILE_STEP);
    relief_status status = state && memory ? copy_unpacked(state, memory, packed, plain, error) : OUT_OF_MEMORY(error);
    ZSTD_freeDCtx(state), free(memory);
    return status;
}
