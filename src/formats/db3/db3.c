/* Reads rosbag2's SQLite files. The file's cursor is the row id of the next message. */
#include "formats/db3/db3.h"

#include <fcntl.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/db3/db3_pages.h"

typedef struct db3_state {
    sqlite3 *database;
    sqlite3_stmt *query;
    int step_result; /* SQLITE_ROW while the query is on a row */
    sqlite3_blob *blob;
    bool has_log; /* a write-ahead log lies beside the file */
    bool is_truncated;
    page_scanner scanner;
} db3_state;

/* ---- Queries ---- */

static void next_row(db3_state *db) { db->step_result = sqlite3_step(db->query); }

static void start_query(db3_state *db, const char *sql) {
    sqlite3_finalize(db->query);
    db->step_result = sqlite3_prepare_v2(db->database, sql, -1, &db->query, NULL);
    if (db->step_result == SQLITE_OK) next_row(db);
}

static bytes text_at(const db3_state *db, int column) {
    const unsigned char *text = sqlite3_column_text(db->query, column);
    return bytes_of(text, (size_t)sqlite3_column_bytes(db->query, column));
}

static uint64_t number_at(const db3_state *db, int column) { return (uint64_t)sqlite3_column_int64(db->query, column); }

static relief_status report_failure(const bag_file *file, relief_error *error) {
    const db3_state *db = file->state;
    if (sqlite3_errcode(db->database) == SQLITE_NOMEM) return OUT_OF_MEMORY(error);
    if (db->is_truncated) return REFUSE(error, "the file is cut at offset %llu", (unsigned long long)file->size);
    return REFUSE(error, "%s", sqlite3_errmsg(db->database));
}

/* The scanner cannot see pages that a write-ahead log has replaced, so SQLite reads a file that has one. */
static bool needs_scanning(const db3_state *db) { return db->is_truncated && !db->has_log; }

/* ---- Opening ---- */

/* Opening as immutable stops SQLite from creating files beside the bag. But a recorder that was killed leaves its
 * newest messages in a write-ahead log, and SQLite reads that only for a file that is not immutable. */
static relief_status open_database(db3_state *db, const char *path, relief_error *error) {
    if (strlen(path) >= PATH_MAX) return REFUSE(error, "its path is too long");
    char uri[3 * PATH_MAX + 32];
    char *end = stpcpy(uri, "file:");
    for (const char *letter = path; *letter; letter++)
        end += sprintf(end, "%%%02X", (unsigned char)*letter);
    char log_path[PATH_MAX + 8];
    snprintf(log_path, sizeof log_path, "%s-wal", path);
    db->has_log = access(log_path, F_OK) == 0;
    if (!db->has_log) stpcpy(end, "?immutable=1");

    int result = sqlite3_open_v2(uri, &db->database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    if (result == SQLITE_NOMEM) return OUT_OF_MEMORY(error);
    return result == SQLITE_OK ? RELIEF_OK : REFUSE(error, "%s", sqlite3_errstr(result));
}

/* SQLite can only open a file by name, so the temporary file is given one for a moment. */
static relief_status open_unpacked_database(bag_file *file, relief_error *error) {
    char source[64];
    char name[sizeof file->unpacked.folder + 64];
    snprintf(source, sizeof source, "/proc/self/fd/%d", file->descriptor);
    snprintf(name, sizeof name, "%s/.relief-%d-%d", file->unpacked.folder, getpid(), file->descriptor);
    if (linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
        return FAIL(error, RELIEF_WRITE_FAILED, "cannot unpack it in %s: %m; TMPDIR moves that", file->unpacked.folder);
    relief_status status = open_database(file->state, name, error);
    unlink(name);
    return status;
}

/* Compares the file's size with the one in its header: https://www.sqlite.org/fileformat2.html */
static relief_status detect_truncation(bag_file *file, buffer *memory, relief_error *error) {
    db3_state *db = file->state;
    bytes header;
    TRY_AT(relief_bag_read(file, 32, memory, &header, error), error, "offset 0");
    header.big_endian = true;
    take_bytes(&header, 16); /* the signature */
    uint64_t page_bytes = take_u16(&header);
    if (page_bytes == 1) page_bytes = 1 << 16; /* this size does not fit in the field */
    take_u16(&header);                         /* two versions */
    db->scanner.page_bytes = page_bytes;
    db->scanner.usable_bytes = page_bytes - take_u8(&header);
    take_bytes(&header, 7); /* three fractions and a change counter */
    db->is_truncated = page_bytes * take_u32(&header) > file->size;
    return RELIEF_OK;
}

static relief_status read_topics(bag_file *file, relief_error *error) {
    db3_state *db = file->state;
    start_query(db, "SELECT id, name, type, serialization_format FROM topics");
    for (; db->step_result == SQLITE_ROW; next_row(db)) {
        bytes name = text_at(db, 1);
        bytes type = text_at(db, 2);
        wire_format format = bytes_are(text_at(db, 3), "cdr") ? WIRE_CDR : WIRE_OTHER;
        if (sqlite3_errcode(db->database) == SQLITE_NOMEM) return OUT_OF_MEMORY(error);
        TRY(relief_bag_declare_channel(file, number_at(db, 0), name, type, format, error));
    }
    /* Topics that appeared late may lie behind the end of a truncated file. */
    return db->step_result == SQLITE_DONE || needs_scanning(db) ? RELIEF_OK : report_failure(file, error);
}

/* Returns whether the whole table could be read. */
static bool count_messages(bag_file *file) {
    db3_state *db = file->state;
    start_query(db, "SELECT topic_id, count(*) FROM messages GROUP BY topic_id");
    for (; db->step_result == SQLITE_ROW; next_row(db))
        relief_bag_count_messages(file, number_at(db, 0), number_at(db, 1));
    return db->step_result == SQLITE_DONE;
}

enum { COLUMN_ID, COLUMN_TOPIC, COLUMN_TIME };
#define SELECT_MESSAGES "SELECT id, topic_id, timestamp FROM messages"

static relief_status open_db3(bag_file *file, buffer *memory, relief_error *error) {
    db3_state *db = calloc(1, sizeof *db);
    if (!db) return OUT_OF_MEMORY(error);
    file->state = db;
    TRY(file->unpacked.is_open ? open_unpacked_database(file, error) : open_database(db, file->path, error));
    TRY(detect_truncation(file, memory, error));
    /* A view in place of a table could run for ever. */
    sqlite3_db_config(db->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    /* This option makes SQLite accept a truncated file. The file is still never written. */
    sqlite3_db_config(db->database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, db->is_truncated, NULL);
    TRY(read_topics(file, error));
    file->cursor = 1;
    if (needs_scanning(db)) return RELIEF_OK;

    bool is_readable = !file->counts_messages || count_messages(file);
    file->is_indexed = is_readable && !db->is_truncated;
    start_query(db, file->is_indexed ? SELECT_MESSAGES " ORDER BY timestamp, id" : SELECT_MESSAGES " ORDER BY id");
    if (db->step_result == SQLITE_ROW) file->cursor = number_at(db, COLUMN_ID);
    return RELIEF_OK;
}

static void close_db3(void *state) {
    db3_state *db = state;
    sqlite3_blob_close(db->blob);
    sqlite3_finalize(db->query);
    sqlite3_close(db->database);
    relief_buffer_free(&db->scanner.page);
    relief_buffer_free(&db->scanner.overflow_page);
    free(db);
}

/* ---- Reading ---- */

/* The data is read apart from the query, so that the messages of skipped topics are never loaded. */
static relief_status read_blob(bag_file *file, buffer *data, relief_error *error) {
    db3_state *db = file->state;
    sqlite3_int64 row = (sqlite3_int64)file->cursor;
    int result = db->blob ? sqlite3_blob_reopen(db->blob, row)
                          : sqlite3_blob_open(db->database, "main", "messages", "data", row, 0, &db->blob);
    if (result != SQLITE_OK) return report_failure(file, error);
    int size = sqlite3_blob_bytes(db->blob);
    if ((size_t)size > MAX_RECORD_BYTES)
        return REFUSE(error, "a message may have at most %zu MiB", MAX_RECORD_BYTES >> 20);
    TRY(relief_buffer_resize(data, (size_t)size, error));
    return sqlite3_blob_read(db->blob, data->data, size, 0) == SQLITE_OK ? RELIEF_OK : report_failure(file, error);
}

static relief_status read_row(bag_file *file, message_batch *batch, relief_error *error) {
    db3_state *db = file->state;
    if (needs_scanning(db)) {
        relief_status status = relief_db3_scan_message(&db->scanner, file, batch, error);
        return status == RELIEF_NO_RESULT ? report_failure(file, error) : status;
    }
    if (db->step_result == SQLITE_DONE && !db->is_truncated) {
        file->has_ended = true;
        return RELIEF_OK;
    }
    if (db->step_result != SQLITE_ROW) return report_failure(file, error);
    uint64_t channel = number_at(db, COLUMN_TOPIC);
    if (!relief_bag_skips_channel(file, channel)) {
        TRY(read_blob(file, &batch->raw, error));
        bytes data = bytes_of(batch->raw.data, batch->raw.size);
        TRY(relief_bag_add_message(file, batch, channel, (int64_t)number_at(db, COLUMN_TIME), data, error));
    }
    next_row(db);
    file->cursor = db->step_result == SQLITE_ROW ? number_at(db, COLUMN_ID) : file->cursor + 1;
    return RELIEF_OK;
}

const bag_format relief_db3_format = {
    .signature = "SQLite format 3", .position_name = "row", .open = open_db3, .read = read_row, .close = close_db3};
