#include "formats/archive/archive_file.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "files/folder.h"
#include "formats/common/bytes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are copied as they lie in memory");

#define SIGNATURE "\x89Relief\n"
enum { SIGNATURE_BYTES = 8, VERSION = 1, RUN_BYTES = 1 << 17, LARGEST_WINDOW_LOG = 23 };

/* What comes before an array's values. */
typedef struct label {
    char name[UINT8_MAX + 1];
    uint8_t type;
    uint64_t count;
} label;

typedef struct archive_file {
    relief_archive base;
    FILE *file;
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
    uint8_t plain[RUN_BYTES], packed[RUN_BYTES];
    size_t at, end;       /* within `plain` */
    ZSTD_inBuffer unread; /* of `packed` */
    bool is_over, is_broken, has_next;
    label next;
    uint32_t checksum; /* of the file so far */
} archive_file;

/* ---- Saving. The caller checks the file for failed writes. ---- */

static void emit(archive_file *a, const void *data, size_t size) {
    fwrite(data, 1, size, a->file);
    a->checksum = libdeflate_crc32(a->checksum, data, size);
}

static relief_status pack(archive_file *a, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in = {a->plain, a->end, 0};
    for (size_t left = 1; directive == ZSTD_e_end ? left : in.pos < in.size;) {
        ZSTD_outBuffer out = {a->packed, RUN_BYTES, 0};
        if (ZSTD_isError(left = ZSTD_compressStream2(a->packer, &out, &in, directive)))
            return OUT_OF_MEMORY(a->base.error);
        emit(a, a->packed, out.pos);
    }
    a->end = 0;
    return RELIEF_OK;
}

static relief_status put(archive_file *a, const void *data, size_t size) {
    for (size_t done = 0, count; done < size; done += count) {
        count = size - done < RUN_BYTES - a->end ? size - done : RUN_BYTES - a->end;
        memcpy(a->plain + a->end, (const char *)data + done, count);
        if ((a->end += count) == RUN_BYTES) TRY(pack(a, ZSTD_e_continue));
    }
    return RELIEF_OK;
}

static relief_status save_array(relief_archive *self, const relief_array *array) {
    archive_file *a = (archive_file *)self;
    uint8_t length = (uint8_t)strlen(array->name);
    TRY(put(a, &length, 1));
    TRY(put(a, array->name, length));
    TRY(put(a, &(uint8_t){(uint8_t)array->type}, 1));
    TRY(put(a, &(uint64_t){array->rows * array->columns}, sizeof(uint64_t)));
    for (size_t row = 0; row < array->rows; row++)
        TRY(put(a, (char *)array->values + row * array->row_bytes, array->columns * relief_value_bytes(array->type)));
    return RELIEF_OK;
}

typedef struct saving {
    archive_contents *keep;
    void *context;
} saving;

static relief_status write_archive(FILE *file, const void *context, relief_error *error) {
    const saving *job = context;
    archive_file *a = calloc(1, sizeof *a);
    if (!a || !(a->packer = ZSTD_createCCtx())) return free(a), OUT_OF_MEMORY(error);
    a->base = (relief_archive){.exchange = save_array, .error = error}, a->file = file;
    ZSTD_CCtx_setParameter(a->packer, ZSTD_c_compressionLevel, 1);
    emit(a, SIGNATURE, SIGNATURE_BYTES), emit(a, &(uint32_t){VERSION}, sizeof(uint32_t));
    job->keep(&a->base, job->context);
    relief_status status = a->base.status == RELIEF_OK ? pack(a, ZSTD_e_end) : a->base.status;
    fwrite(&a->checksum, sizeof a->checksum, 1, file);
    ZSTD_freeCCtx(a->packer), free(a);
    return status;
}

relief_status relief_archive_save(const char *path, archive_contents *keep, void *context, relief_error *error) {
    return relief_write_file(path, write_archive, &(saving){keep, context}, error);
}

/* ---- Loading ---- */

/* Unpacks the next run, which may be empty. */
static relief_status unpack(archive_file *a) {
    relief_error *error = a->base.error;
    if (a->unread.pos == a->unread.size)
        a->unread = (ZSTD_inBuffer){a->packed, fread(a->packed, 1, RUN_BYTES, a->file), 0};
    ZSTD_outBuffer out = {a->plain, RUN_BYTES, 0};
    size_t start = a->unread.pos, left = ZSTD_decompressStream(a->unpacker, &out, &a->unread);
    a->checksum = libdeflate_crc32(a->checksum, a->packed + start, a->unread.pos - start);
    a->at = 0, a->end = out.pos, a->is_over = left == 0;
    a->is_broken = ZSTD_isError(left) || (left && !out.pos && !a->unread.size);
    if (!a->is_broken) return RELIEF_OK;
    if (ZSTD_getErrorCode(left) == ZSTD_error_memory_allocation) return OUT_OF_MEMORY(error);
    if (ZSTD_isError(left)) return REFUSE(error, "it is damaged: %s", ZSTD_getErrorName(left));
    return ferror(a->file) ? REFUSE(error, "%m") : REFUSE(error, "it is cut short at byte %ld", ftell(a->file));
}

static relief_status get(archive_file *a, void *data, size_t size) {
    for (size_t done = 0, count; done < size; done += count) {
        if (a->at == a->end) TRY(a->is_over ? REFUSE(a->base.error, "it holds less than was asked for") : unpack(a));
        count = size - done < a->end - a->at ? size - done : a->end - a->at;
        memcpy((char *)data + done, a->plain + a->at, count);
        a->at += count;
    }
    return RELIEF_OK;
}

static relief_status get_label(archive_file *a, label *l) {
    uint8_t length;
    TRY(get(a, &length, 1));
    TRY(get(a, l->name, length));
    l->name[length] = '\0';
    TRY(get(a, &l->type, 1));
    return get(a, &l->count, sizeof l->count);
}

static relief_status load_array(relief_archive *self, const relief_array *array) {
    archive_file *a = (archive_file *)self;
    if (!a->has_next) TRY(get_label(a, &a->next));
    a->has_next = strcmp(a->next.name, array->name) != 0;
    if (a->has_next) return array->is_optional ? RELIEF_OK : REFUSE(self->error, "it lacks %s", array->name);
    if (a->next.type != array->type || a->next.count != array->rows * array->columns)
        return REFUSE(self->error, "its %s has the wrong type or size", array->name);
    for (size_t row = 0; row < array->rows; row++) {
        uint8_t *values = (uint8_t *)array->values + row * array->row_bytes;
        TRY(get(a, values, array->columns * relief_value_bytes(array->type)));
        for (size_t i = 0; array->type == RELIEF_VALUE_BOOL && i < array->columns; i++)
            values[i] = values[i] != 0;
    }
    return RELIEF_OK;
}

static relief_status check_signature(archive_file *a, relief_error *error) {
    uint8_t start[SIGNATURE_BYTES + sizeof(uint32_t)];
    bytes b = bytes_of(start, fread(start, 1, sizeof start, a->file));
    a->checksum = libdeflate_crc32(0, b.data, b.size);
    if (ferror(a->file)) return REFUSE(error, "%m");
    if (!bytes_are(take_bytes(&b, SIGNATURE_BYTES), SIGNATURE))
        return REFUSE(error, "it is not a map that Relief saved");
    uint32_t version = take_u32(&b);
    if (version > VERSION)
        return REFUSE(error, "it is of version %u, but this release reads up to %d; use a newer one", version, VERSION);
    return version ? RELIEF_OK : REFUSE(error, "it is damaged: it has no version");
}

static relief_status check_end(archive_file *a, relief_error *error) {
    size_t left = a->unread.size - a->unread.pos;
    memmove(a->packed, a->packed + a->unread.pos, left);
    bytes b = bytes_of(a->packed, left + fread(a->packed + left, 1, RUN_BYTES - left, a->file));
    uint32_t checksum = take_u32(&b);
    if (b.cut) return REFUSE(error, "it is cut short in its checksum");
    if (checksum != a->checksum) return REFUSE(error, "it is damaged: its checksum does not match");
    return b.size ? REFUSE(error, "it is damaged: bytes follow its end") : RELIEF_OK;
}

/* Damage can look like any other fault, so the checksum has the last word. */
static relief_status read_archive(archive_file *a, archive_contents *keep, void *context) {
    TRY(check_signature(a, a->base.error));
    ZSTD_DCtx_setParameter(a->unpacker, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG);
    keep(&a->base, context);
    while (!a->is_over && !a->is_broken)
        TRY(unpack(a));
    if (!a->is_broken) TRY(check_end(a, a->base.error));
    return a->base.status;
}

relief_status relief_archive_load(const char *path, archive_contents *keep, void *context, relief_error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) return REFUSE_IF_NOT_MEMORY(error, "%s: %m", path);
    archive_file *a = calloc(1, sizeof *a);
    relief_status status = a && (a->unpacker = ZSTD_createDCtx()) ? RELIEF_OK : OUT_OF_MEMORY(error);
    if (status == RELIEF_OK) {
        a->base = (relief_archive){.is_loading = true, .exchange = load_array, .error = error}, a->file = file;
        status = read_archive(a, keep, context);
        ZSTD_freeDCtx(a->unpacker);
    }
    free(a), fclose(file);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", path);
    return status;
}
