/* Stages a checkpoint's parts in memory, and writes them to the database in one transaction. */
#include "formats/archive/checkpoint_writer.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "files/output.h"
#include "formats/archive/checkpoint_reader.h"

enum {
    FILLING_BYTES = 1 << 24, /* that are staged at a time while filling; each write then waits for the disk once */
    NUMBER_BITS = 32         /* of a key; its section lies above them */
};

typedef struct staged_part {
    int64_t key;
    size_t start; /* in the staged bytes */
} staged_part;

struct checkpoint_writer {
    relief_archive archive;
    buffer staged;
    buffer parts; /* of staged_part */
    buffer compressed;
    ZSTD_CCtx *zstd;
    bool is_filling;

    path_text path;
    path_text hidden_path; /* empty once the file is at `path` */
    pending_output output;
    bool has_set_aside; /* the file that was at `path` before */
    sqlite3 *database;  /* NULL while it is not open */
};

/* ---- The database ---- */

static relief_status cannot_write(const checkpoint_writer *writer, relief_error *error) {
    int code = sqlite3_extended_errcode(writer->database);
    if (code == SQLITE_NOMEM) return OUT_OF_MEMORY(error);
    const char *cause = sqlite3_errmsg(writer->database);
    if (code == SQLITE_READONLY_DBMOVED) cause = "another program has moved or replaced it";
    return FAIL(error, RELIEF_WRITE_FAILED, "cannot write %s: %s", writer->path, cause);
}

static relief_status execute(checkpoint_writer *writer, const char *statements, relief_error *error) {
    if (sqlite3_exec(writer->database, statements, NULL, NULL, NULL) == SQLITE_OK) return RELIEF_OK;
    return cannot_write(writer, error);
}

static void close_database(checkpoint_writer *writer) {
    sqlite3_close(writer->database);
    writer->database = NULL;
}

/* Old parts hold no secret, so SQLite need not overwrite them with zeros. */
static relief_status open_database(checkpoint_writer *writer, relief_error *error) {
    if (writer->database) return RELIEF_OK;
    path_text full_path;
    if (!realpath(*writer->hidden_path ? writer->hidden_path : writer->path, full_path))
        return relief_cannot_write(writer->path, "", error);
    if (sqlite3_open_v2(full_path, &writer->database, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK) {
        relief_status status = cannot_write(writer, error);
        close_database(writer);
        return status;
    }
    sqlite3_busy_timeout(writer->database, CHECKPOINT_LOCK_WAIT_MS);
    return execute(writer, "PRAGMA secure_delete = OFF", error);
}

static relief_status create_table(checkpoint_writer *writer, relief_error *error) {
    char statements[200];
    snprintf(statements, sizeof statements,
             "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d;"
             "CREATE TABLE parts(key INTEGER PRIMARY KEY, data BLOB); COMMIT",
             CHECKPOINT_APPLICATION_ID, STATE_VERSION);
    TRY(open_database(writer, error));
    return execute(writer, statements, error);
}

static relief_status insert_part(checkpoint_writer *writer, sqlite3_stmt *insert, const staged_part *part, size_t end,
                                 relief_error *error) {
    buffer *packed = &writer->compressed;
    const char *plain = (const char *)writer->staged.data + part->start;
    TRY(relief_buffer_resize(packed, ZSTD_compressBound(end - part->start), error));
    size_t size = ZSTD_compress2(writer->zstd, packed->data, packed->size, plain, end - part->start);
    if (ZSTD_isError(size)) return OUT_OF_MEMORY(error);
    sqlite3_reset(insert);
    sqlite3_bind_int64(insert, 1, part->key);
    bool is_bound = sqlite3_bind_blob64(insert, 2, packed->data, size, SQLITE_STATIC) == SQLITE_OK;
    return is_bound && sqlite3_step(insert) == SQLITE_DONE ? RELIEF_OK : cannot_write(writer, error);
}

static relief_status insert_parts(checkpoint_writer *writer, relief_error *error) {
    sqlite3_stmt *insert;
    if (sqlite3_prepare_v2(writer->database, "REPLACE INTO parts VALUES(?, ?)", -1, &insert, NULL) != SQLITE_OK)
        return cannot_write(writer, error);
    const staged_part *parts = writer->parts.data;
    size_t count = writer->parts.size / sizeof *parts;
    relief_status status = RELIEF_OK;
    for (size_t i = 0; i < count && status == RELIEF_OK; i++) {
        size_t end = i + 1 < count ? parts[i + 1].start : writer->staged.size;
        status = insert_part(writer, insert, &parts[i], end, error);
    }
    sqlite3_finalize(insert);
    return status;
}

static void discard_staged(checkpoint_writer *writer) {
    writer->staged.size = 0;
    writer->parts.size = 0;
}

static relief_status write_staged(checkpoint_writer *writer, relief_error *error) {
    TRY(open_database(writer, error));
    TRY(execute(writer, "BEGIN EXCLUSIVE", error));
    relief_status status = insert_parts(writer, error);
    if (status == RELIEF_OK) status = execute(writer, "COMMIT", error);
    if (status == RELIEF_OK)
        discard_staged(writer);
    else
        execute(writer, "ROLLBACK", NULL);
    return status;
}

typedef char sibling_path[PATH_MAX + NAME_MAX + sizeof "/.previous-journal"];

static void name_sibling(const file_set *set, const char *suffix, sibling_path path) {
    snprintf(path, sizeof(sibling_path), "%s/%s%s", set->folder, set->names[0], suffix);
}

/* Nobody knows yet whether this run will succeed, so the file that it replaces gets a second name, where the file
 * system has hard links. A journal of that file goes with it, and must not be applied to the new one. */
static void set_older_file_aside(const file_set *set) {
    sibling_path older;
    sibling_path journal;
    sibling_path kept;
    sibling_path kept_journal;
    name_sibling(set, "", older);
    name_sibling(set, "-journal", journal);
    name_sibling(set, ".previous", kept);
    name_sibling(set, ".previous-journal", kept_journal);
    if (access(older, F_OK) == 0) {
        unlink(kept);
        unlink(kept_journal);
        if (link(older, kept) == 0) link(journal, kept_journal);
    }
    unlink(journal);
}

/* SQLite names its journal after the file, so the database is closed while it moves. */
static relief_status publish(checkpoint_writer *writer, relief_error *error) {
    close_database(writer);
    const file_set *set = &writer->output.set;
    if (!writer->has_set_aside) set_older_file_aside(set);
    writer->has_set_aside = true;
    TRY(relief_commit_files(set, error));
    relief_output_close(&writer->output);
    unlink(writer->hidden_path);
    *writer->hidden_path = '\0';
    return open_database(writer, error);
}

relief_status relief_checkpoint_write(checkpoint_writer *writer, relief_error *error) {
    TRY(write_staged(writer, error));
    return *writer->hidden_path ? publish(writer, error) : RELIEF_OK;
}

/* ---- Staging ---- */

static inline void gather_rows(uint8_t *to, const relief_array *array, size_t row_size) {
    const uint8_t *from = array->values;
    size_t stride = array->row_bytes;
    size_t rows = array->rows;
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * row_size, from + row * stride, row_size);
}

static relief_status stage_array(relief_archive *archive, const relief_array *array) {
    buffer *staged = &((checkpoint_writer *)archive)->staged;
    uint8_t header[MAX_ARRAY_HEADER_BYTES];
    TRY(relief_buffer_append(staged, header, relief_encode_array_header(array, header), archive->error));
    size_t row_size = array->columns * relief_value_bytes(array->type);
    size_t start = staged->size;
    TRY(relief_buffer_resize(staged, start + array->rows * row_size, archive->error));

    /* Many arrays have one small value a row. With a constant size, memcpy becomes one instruction. */
    uint8_t *to = (uint8_t *)staged->data + start;
    if (row_size == sizeof(uint32_t))
        gather_rows(to, array, sizeof(uint32_t));
    else if (row_size == sizeof(uint16_t))
        gather_rows(to, array, sizeof(uint16_t));
    else
        gather_rows(to, array, row_size);
    return RELIEF_OK;
}

void relief_checkpoint_begin_part(relief_archive *archive, uint32_t section, uint32_t number) {
    checkpoint_writer *writer = (checkpoint_writer *)archive;
    if (archive->status == RELIEF_OK && writer->is_filling && writer->staged.size >= FILLING_BYTES)
        archive->status = write_staged(writer, archive->error);
    if (archive->status != RELIEF_OK) return;
    staged_part part = {(int64_t)section << NUMBER_BITS | number, writer->staged.size};
    archive->status = relief_buffer_append(&writer->parts, &part, sizeof part, archive->error);
}

relief_status relief_checkpoint_stage(checkpoint_writer *writer, archive_contents *serialise, void *context,
                                      relief_error *error) {
    discard_staged(writer);
    writer->archive = (relief_archive){.exchange = stage_array, .error = error};
    serialise(&writer->archive, context);
    if (writer->archive.status != RELIEF_OK) discard_staged(writer);
    return writer->archive.status;
}

/* ---- Opening and closing ---- */

relief_status relief_checkpoint_create(const char *path, checkpoint_writer **created, relief_error *error) {
    checkpoint_writer *writer = calloc(1, sizeof *writer);
    *created = writer;
    if (!writer) return OUT_OF_MEMORY(error);
    writer->is_filling = true;
    writer->zstd = ZSTD_createCCtx();
    if (!writer->zstd) return OUT_OF_MEMORY(error);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, ARCHIVE_COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
    TRY(relief_path_in("", path, writer->path, error));
    TRY(relief_output_open_named(&writer->output, path, writer->hidden_path, error));
    return create_table(writer, error);
}

relief_status relief_checkpoint_end_filling(checkpoint_writer *writer, relief_error *error) {
    writer->is_filling = false;
    return write_staged(writer, error);
}

void relief_checkpoint_close(checkpoint_writer *writer) {
    if (!writer) return;
    close_database(writer);
    relief_output_close(&writer->output);
    if (*writer->hidden_path) unlink(writer->hidden_path);
    ZSTD_freeCCtx(writer->zstd);
    relief_buffer_free(&writer->staged);
    relief_buffer_free(&writer->parts);
    relief_buffer_free(&writer->compressed);
    free(writer);
}
