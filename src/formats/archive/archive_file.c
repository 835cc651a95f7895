/* The file behind --save and --resume. Arrays stream through zstd in blocks, so memory does not grow with the map. */
#include "formats/archive/archive_file.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "files/output.h"
#include "formats/common/bytes.h"

#define SIGNATURE "\x89Relief\n"

enum {
    SIGNATURE_BYTES = 8,
    BLOCK_BYTES = 1 << 17 /* the size of zstd's own blocks */
};

/* ---- Saving. Failed writes are not checked here, because relief_write_file checks the stream at its end. ---- */

typedef struct archive_writer {
    relief_archive base;
    FILE *file;
    ZSTD_CCtx *zstd;
    uint32_t checksum; /* of all that was written */
    size_t pending;    /* bytes in `plain` that wait to be compressed */
    uint8_t plain[BLOCK_BYTES];
    uint8_t compressed[BLOCK_BYTES];
} archive_writer;

static void write_raw(archive_writer *writer, const void *data, size_t size) {
    fwrite(data, 1, size, writer->file);
    writer->checksum = libdeflate_crc32(writer->checksum, data, size);
}

static relief_status compress_pending(archive_writer *writer, bool is_last) {
    ZSTD_inBuffer in = {writer->plain, writer->pending, 0};
    bool is_done = false;
    while (!is_done) {
        ZSTD_outBuffer out = {writer->compressed, BLOCK_BYTES, 0};
        size_t unflushed = ZSTD_compressStream2(writer->zstd, &out, &in, is_last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(unflushed)) return OUT_OF_MEMORY(writer->base.error);
        write_raw(writer, writer->compressed, out.pos);
        is_done = is_last ? unflushed == 0 : in.pos == in.size;
    }
    writer->pending = 0;
    return RELIEF_OK;
}

static relief_status write_compressed(archive_writer *writer, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t count = min_size(size - done, BLOCK_BYTES - writer->pending);
        memcpy(writer->plain + writer->pending, (const char *)data + done, count);
        writer->pending += count;
        done += count;
        if (writer->pending == BLOCK_BYTES) TRY(compress_pending(writer, false));
    }
    return RELIEF_OK;
}

static relief_status save_array(relief_archive *archive, const relief_array *array) {
    archive_writer *writer = (archive_writer *)archive;
    uint8_t header[MAX_ARRAY_HEADER_BYTES];
    TRY(write_compressed(writer, header, relief_encode_array_header(array, header)));
    size_t row_size = array->columns * relief_value_bytes(array->type);
    for (size_t row = 0; row < array->rows; row++)
        TRY(write_compressed(writer, (char *)array->values + row * array->row_bytes, row_size));
    return RELIEF_OK;
}

typedef struct save_request {
    archive_contents *serialise;
    void *context;
} save_request;

static relief_status write_contents(archive_writer *writer, const save_request *request) {
    uint32_t version = STATE_VERSION;
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, ARCHIVE_COMPRESSION_LEVEL);
    write_raw(writer, SIGNATURE, SIGNATURE_BYTES);
    write_raw(writer, &version, sizeof version);
    request->serialise(&writer->base, request->context);
    TRY(writer->base.status);
    TRY(compress_pending(writer, true));
    fwrite(&writer->checksum, sizeof writer->checksum, 1, writer->file);
    return RELIEF_OK;
}

static relief_status write_archive(FILE *file, const void *request, relief_error *error) {
    archive_writer *writer = calloc(1, sizeof *writer);
    if (!writer) return OUT_OF_MEMORY(error);
    writer->base = (relief_archive){.exchange = save_array, .error = error};
    writer->file = file;
    writer->zstd = ZSTD_createCCtx();
    relief_status status = writer->zstd ? write_contents(writer, request) : OUT_OF_MEMORY(error);
    ZSTD_freeCCtx(writer->zstd);
    free(writer);
    return status;
}

relief_status relief_archive_save(const char *path, archive_contents *serialise, void *context, relief_error *error) {
    save_request request = {serialise, context};
    return relief_write_file(path, write_archive, &request, error);
}

/* ---- Loading ---- */

typedef struct archive_reader {
    array_reader arrays;
    FILE *file;
    ZSTD_DCtx *zstd;
    uint32_t checksum; /* of all that was consumed */
    bool frame_has_ended;
    bool is_damaged;

    ZSTD_inBuffer input; /* points into `compressed` */
    bytes unread;        /* points into `plain` */
    uint8_t compressed[BLOCK_BYTES];
    uint8_t plain[BLOCK_BYTES];
} archive_reader;

/* The block may turn out to be empty. */
static relief_status decompress_block(archive_reader *reader) {
    relief_error *error = reader->arrays.archive.error;
    ZSTD_inBuffer *in = &reader->input;
    if (in->pos == in->size)
        *in = (ZSTD_inBuffer){reader->compressed, fread(reader->compressed, 1, BLOCK_BYTES, reader->file), 0};
    ZSTD_outBuffer out = {reader->plain, BLOCK_BYTES, 0};
    size_t start = in->pos;
    size_t result = ZSTD_decompressStream(reader->zstd, &out, in);
    reader->checksum = libdeflate_crc32(reader->checksum, reader->compressed + start, in->pos - start);
    reader->unread = bytes_of(reader->plain, out.pos);
    reader->frame_has_ended = result == 0;

    bool is_out_of_input = !reader->frame_has_ended && !out.pos && !in->size;
    reader->is_damaged = ZSTD_isError(result) || is_out_of_input;
    if (!reader->is_damaged) return RELIEF_OK;
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) return OUT_OF_MEMORY(error);
    if (ZSTD_isError(result)) return REFUSE(error, "it is damaged: %s", ZSTD_getErrorName(result));
    if (ferror(reader->file)) return REFUSE(error, "%m");
    return REFUSE(error, "it is cut short at byte %ld", ftell(reader->file));
}

static relief_status read_decompressed(array_reader *arrays, void *data, size_t size) {
    archive_reader *reader = (archive_reader *)arrays;
    for (size_t done = 0; done < size;) {
        if (!reader->unread.size) {
            if (reader->frame_has_ended)
                return REFUSE(reader->arrays.archive.error, "it holds less than was asked for");
            TRY(decompress_block(reader));
        }
        bytes part = take_bytes(&reader->unread, min_size(size - done, reader->unread.size));
        memcpy((char *)data + done, part.data, part.size);
        done += part.size;
    }
    return RELIEF_OK;
}

static relief_status check_signature(archive_reader *reader, relief_error *error) {
    uint8_t memory[SIGNATURE_BYTES + sizeof(uint32_t)];
    bytes start = bytes_of(memory, fread(memory, 1, sizeof memory, reader->file));
    reader->checksum = libdeflate_crc32(0, start.data, start.size);
    if (ferror(reader->file)) return REFUSE(error, "%m");
    if (!bytes_are(take_bytes(&start, SIGNATURE_BYTES), SIGNATURE))
        return REFUSE(error, "it is not a map that Relief saved");
    return relief_array_reader_open(&reader->arrays, take_u32(&start), read_decompressed, error);
}

/* Part of the checksum may already be in the input buffer, behind the zstd frame. */
static relief_status check_checksum(archive_reader *reader, relief_error *error) {
    size_t size = reader->input.size - reader->input.pos;
    memmove(reader->compressed, reader->compressed + reader->input.pos, size);
    size += fread(reader->compressed + size, 1, BLOCK_BYTES - size, reader->file);
    bytes tail = bytes_of(reader->compressed, size);
    uint32_t checksum = take_u32(&tail);
    if (tail.cut) return REFUSE(error, "it is cut short in its checksum");
    if (checksum != reader->checksum) return REFUSE(error, "it is damaged: its checksum does not match");
    return tail.size ? REFUSE(error, "it is damaged: bytes follow its end") : RELIEF_OK;
}

/* Damage can look like any other error. So the file is always read to its end, and a wrong checksum is reported in
 * place of an earlier error. */
static relief_status read_contents(archive_reader *reader, archive_contents *serialise, void *context,
                                   relief_error *error) {
    TRY(check_signature(reader, error));
    ZSTD_DCtx_setParameter(reader->zstd, ZSTD_d_windowLogMax, ARCHIVE_MAX_WINDOW_LOG);
    serialise(&reader->arrays.archive, context);
    while (!reader->frame_has_ended && !reader->is_damaged)
        TRY(decompress_block(reader));
    if (!reader->is_damaged) TRY(check_checksum(reader, error));
    return reader->arrays.archive.status;
}

static relief_status read_archive(FILE *file, archive_contents *serialise, void *context, relief_error *error) {
    archive_reader *reader = calloc(1, sizeof *reader);
    if (!reader) return OUT_OF_MEMORY(error);
    reader->file = file;
    reader->zstd = ZSTD_createDCtx();
    relief_status status = reader->zstd ? read_contents(reader, serialise, context, error) : OUT_OF_MEMORY(error);
    ZSTD_freeDCtx(reader->zstd);
    free(reader);
    return status;
}

relief_status relief_archive_load(const char *path, archive_contents *serialise, void *context, relief_error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) return REFUSE_IF_NOT_MEMORY(error, "%s: %m", path);
    relief_status status = read_archive(file, serialise, context, error);
    fclose(file);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", path);
    return status;
}
