/* Reads a checkpoint's parts one after another, as one stream of arrays. */
#include "formats/archive/checkpoint_reader.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "files/paths.h"
#include "formats/common/bytes.h"

#define SQLITE_SIGNATURE "SQLite format 3"

enum {
    APPLICATION_ID_OFFSET = 68, /* in SQLite's header */
    BLOCK_BYTES = 1 << 17       /* the size of zstd's own blocks */
};

typedef struct checkpoint_reader {
    array_reader arrays;
    sqlite3 *database;
    sqlite3_stmt *rows;
    ZSTD_DCtx *zstd;
    bool is_within_part;
    ZSTD_inBuffer input; /* points into the current row */
    bytes unread;        /* points into `plain` */
    uint8_t plain[BLOCK_BYTES];
} checkpoint_reader;

/* A pipe is not opened, because that would take bytes from it. */
bool relief_is_checkpoint(const char *path) {
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode)) return false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    uint32_t id = htonl(CHECKPOINT_APPLICATION_ID);
    char header[APPLICATION_ID_OFFSET + sizeof id];
    bool is_whole = read(file, header, sizeof header) == sizeof header;
    close(file);
    return is_whole && memcmp(header, SQLITE_SIGNATURE, sizeof SQLITE_SIGNATURE) == 0 &&
           memcmp(header + APPLICATION_ID_OFFSET, &id, sizeof id) == 0;
}

static relief_status refuse_database(sqlite3 *database, relief_error *error) {
    int code = sqlite3_errcode(database);
    if (code == SQLITE_NOMEM) return OUT_OF_MEMORY(error);
    if (code == SQLITE_READONLY)
        return REFUSE(error, "its last update was cut off, and undoing that needs permission to write to it");
    return REFUSE(error, "%s%s", code == SQLITE_CORRUPT ? "it is damaged: " : "", sqlite3_errmsg(database));
}

static relief_status next_part(checkpoint_reader *reader, relief_error *error) {
    int result = sqlite3_step(reader->rows);
    if (result == SQLITE_DONE) return REFUSE(error, "it holds less than was asked for");
    if (result != SQLITE_ROW) return refuse_database(reader->database, error);
    const void *data = sqlite3_column_blob(reader->rows, 0);
    reader->input = (ZSTD_inBuffer){data, (size_t)sqlite3_column_bytes(reader->rows, 0), 0};
    return sqlite3_errcode(reader->database) == SQLITE_NOMEM ? OUT_OF_MEMORY(error) : RELIEF_OK;
}

/* The block may turn out to be empty. */
static relief_status decompress_block(checkpoint_reader *reader, relief_error *error) {
    if (!reader->is_within_part) TRY(next_part(reader, error));
    ZSTD_outBuffer out = {reader->plain, BLOCK_BYTES, 0};
    size_t result = ZSTD_decompressStream(reader->zstd, &out, &reader->input);
    reader->unread = bytes_of(reader->plain, out.pos);
    reader->is_within_part = result != 0 && !ZSTD_isError(result);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) return OUT_OF_MEMORY(error);
    if (ZSTD_isError(result)) return REFUSE(error, "it is damaged: %s", ZSTD_getErrorName(result));
    bool is_out_of_input = reader->is_within_part && !out.pos && reader->input.pos == reader->input.size;
    return is_out_of_input ? REFUSE(error, "it is damaged: a part of it is cut short") : RELIEF_OK;
}

static relief_status read_decompressed(array_reader *arrays, void *data, size_t size) {
    checkpoint_reader *reader = (checkpoint_reader *)arrays;
    for (size_t done = 0; done < size;) {
        if (!reader->unread.size) TRY(decompress_block(reader, arrays->archive.error));
        bytes part = take_bytes(&reader->unread, min_size(size - done, reader->unread.size));
        memcpy((char *)data + done, part.data, part.size);
        done += part.size;
    }
    return RELIEF_OK;
}

static bool prepare(checkpoint_reader *reader, const char *query) {
    sqlite3_finalize(reader->rows);
    return sqlite3_prepare_v2(reader->database, query, -1, &reader->rows, NULL) == SQLITE_OK;
}

/* The full path is used, since SQLite would take a name that starts with "file:" for a URI. Views are turned off, since
 * one in a damaged file could run for ever. */
static relief_status open_database(checkpoint_reader *reader, const char *path, relief_error *error) {
    path_text full_path;
    if (!realpath(path, full_path)) return REFUSE_IF_NOT_MEMORY(error, "%m");
    if (sqlite3_open_v2(full_path, &reader->database, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK)
        return refuse_database(reader->database, error);
    sqlite3_db_config(reader->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_busy_timeout(reader->database, CHECKPOINT_LOCK_WAIT_MS);
    if (!prepare(reader, "PRAGMA user_version") || sqlite3_step(reader->rows) != SQLITE_ROW)
        return refuse_database(reader->database, error);
    uint32_t version = (uint32_t)sqlite3_column_int(reader->rows, 0);
    TRY(relief_array_reader_open(&reader->arrays, version, read_decompressed, error));
    if (!prepare(reader, "SELECT data FROM parts ORDER BY key")) return refuse_database(reader->database, error);
    return RELIEF_OK;
}

/* Damage can look like any other error. So the current part is always read up to its checksum. */
static relief_status read_contents(checkpoint_reader *reader, const char *path, archive_contents *serialise,
                                   void *context, relief_error *error) {
    reader->zstd = ZSTD_createDCtx();
    if (!reader->zstd) return OUT_OF_MEMORY(error);
    ZSTD_DCtx_setParameter(reader->zstd, ZSTD_d_windowLogMax, ARCHIVE_MAX_WINDOW_LOG);
    TRY(open_database(reader, path, error));
    serialise(&reader->arrays.archive, context);
    while (reader->is_within_part)
        TRY(decompress_block(reader, error));
    return reader->arrays.archive.status;
}

relief_status relief_checkpoint_load(const char *path, archive_contents *serialise, void *context,
                                     relief_error *error) {
    checkpoint_reader *reader = calloc(1, sizeof *reader);
    if (!reader) return OUT_OF_MEMORY(error);
    relief_status status = read_contents(reader, path, serialise, context, error);
    sqlite3_finalize(reader->rows);
    sqlite3_close(reader->database);
    ZSTD_freeDCtx(reader->zstd);
    free(reader);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", path);
    return status;
}
