/* Reading rosbag2's SQLite files. The cursor is the number of the next message's row. */
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/bag/bag_file.h"

struct db3 {
    sqlite3 *base;
    sqlite3_stmt *rows;
    sqlite3_blob *blob;
    int stepped; /* SQLite's word on the row at the cursor */
    bool is_cut;
};

/* An immutable file gets no companions written beside it. But a recorder that was killed leaves its newest messages in
 * a log, which only an ordinary reader sees. */
static relief_status attach(bag_file *file, const char *path, relief_error *error) {
    char address[3 * PATH_MAX + 32], *end = stpcpy(address, "file:");
    if (strlen(path) >= PATH_MAX) return REFUSE(error, "its path is too long");
    for (const char *c = path; *c; c++)
        end += sprintf(end, "%%%02X", (unsigned char)*c);
    char log[PATH_MAX + 8];
    snprintf(log, sizeof log, "%s-wal", path);
    if (access(log, F_OK) != 0) stpcpy(end, "?immutable=1");

    if (!(file->db3 = calloc(1, sizeof *file->db3))) return OUT_OF_MEMORY(error);
    int result = sqlite3_open_v2(address, &file->db3->base, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    if (result == SQLITE_NOMEM) return OUT_OF_MEMORY(error);
    return result == SQLITE_OK ? RELIEF_OK : REFUSE(error, "%s", sqlite3_errstr(result));
}

/* SQLite opens by name, so the scratch file has one for a moment. */
static relief_status attach_unpacked(bag_file *file, relief_error *error) {
    char own[64], name[sizeof file->unpacked.folder + 64];
    snprintf(own, sizeof own, "/proc/self/fd/%d", file->descriptor);
    snprintf(name, sizeof name, "%s/.relief-%d-%d", file->unpacked.folder, getpid(), file->descriptor);
    if (linkat(AT_FDCWD, own, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
        return FAIL(error, RELIEF_WRITE_FAILED, "cannot unpack it in %s: %m; TMPDIR moves that", file->unpacked.folder);
    relief_status status = attach(file, name, error);
    unlink(name);
    return status;
}

void relief_db3_close(bag_file *file) {
    if (!file->db3) return;
    sqlite3_blob_close(file->db3->blob), sqlite3_finalize(file->db3->rows), sqlite3_close(file->db3->base);
    free(file->db3);
}

static relief_status damaged(const bag_file *file, relief_error *error) {
    if (sqlite3_errcode(file->db3->base) == SQLITE_NOMEM) return OUT_OF_MEMORY(error);
    if (!file->db3->is_cut) return REFUSE(error, "%s", sqlite3_errmsg(file->db3->base));
    return REFUSE(error, "the file is cut at offset %llu", (unsigned long long)file->size);
}

static bool query(struct db3 *db, const char *text) {
    sqlite3_finalize(db->rows);
    db->stepped = sqlite3_prepare_v2(db->base, text, -1, &db->rows, NULL);
    if (db->stepped == SQLITE_OK) db->stepped = sqlite3_step(db->rows);
    return db->stepped == SQLITE_ROW || db->stepped == SQLITE_DONE;
}

static bytes text_at(const struct db3 *db, int column) {
    const unsigned char *text = sqlite3_column_text(db->rows, column);
    return bytes_of(text, (size_t)sqlite3_column_bytes(db->rows, column));
}

static uint64_t number_at(const struct db3 *db, int column) { return (uint64_t)sqlite3_column_int64(db->rows, column); }

/* SQLite's header gives the size of a page at byte 16, and their number at byte 28. */
static relief_status check_length(bag_file *file, relief_error *error) {
    bytes header;
    TRY_AT(relief_bag_read(file, 32, &file->pieces->raw, &header, error), error, "offset 0");
    header.big_endian = true, take_bytes(&header, 16);
    uint64_t page = take_u16(&header);
    take_bytes(&header, 10);
    file->db3->is_cut = (page == 1 ? 1 << 16 : page) * take_u32(&header) > file->size;
    return RELIEF_OK;
}

static relief_status begin(bag_file *file, relief_error *error) {
    TRY(file->unpacked.is_open ? attach_unpacked(file, error) : attach(file, file->path, error));
    TRY(check_length(file, error));
    struct db3 *db = file->db3;
    /* A view could run for ever. The second option lets a cut file be read; it is still never written. */
    sqlite3_db_config(db->base, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(db->base, SQLITE_DBCONFIG_WRITABLE_SCHEMA, db->is_cut, NULL);
    query(db, "SELECT id, name, type, serialization_format FROM topics");
    for (; db->stepped == SQLITE_ROW; db->stepped = sqlite3_step(db->rows)) {
        bytes name = text_at(db, 1), type = text_at(db, 2), format = text_at(db, 3);
        if (sqlite3_errcode(db->base) == SQLITE_NOMEM) return OUT_OF_MEMORY(error);
        TRY(relief_bag_declare(file, number_at(db, 0), name, type, bytes_are(format, "cdr") ? WIRE_CDR : WIRE_OTHER,
                               error));
    }
    if (db->stepped != SQLITE_DONE) return damaged(file, error);

    if (file->counts) query(db, "SELECT topic_id, count(*) FROM messages GROUP BY topic_id");
    for (; db->stepped == SQLITE_ROW; db->stepped = sqlite3_step(db->rows))
        relief_bag_count(file, number_at(db, 0), number_at(db, 1));
    file->is_indexed = !db->is_cut && db->stepped == SQLITE_DONE;
    query(db, file->is_indexed ? "SELECT id, topic_id, timestamp FROM messages ORDER BY timestamp, id"
                               : "SELECT id, topic_id, timestamp FROM messages ORDER BY id");
    file->cursor = db->stepped == SQLITE_ROW ? number_at(db, 0) : 1;
    return RELIEF_OK;
}

static relief_status read_data(bag_file *file, buffer *data, relief_error *error) {
    struct db3 *db = file->db3;
    sqlite3_int64 row = (sqlite3_int64)file->cursor;
    if (db->blob ? sqlite3_blob_reopen(db->blob, row)
                 : sqlite3_blob_open(db->base, "main", "messages", "data", row, 0, &db->blob))
        return damaged(file, error);
    int size = sqlite3_blob_bytes(db->blob);
    if ((size_t)size > LARGEST_RECORD) return REFUSE(error, "a message may have at most %zu MiB", LARGEST_RECORD >> 20);
    TRY(relief_buffer_resize(data, (size_t)size, error));
    return sqlite3_blob_read(db->blob, data->data, size, 0) == SQLITE_OK ? RELIEF_OK : damaged(file, error);
}

static relief_status read_row(bag_file *file, bag_piece *piece, relief_error *error) {
    struct db3 *db = file->db3;
    if (db->stepped == SQLITE_DONE && !db->is_cut) return file->ended = true, RELIEF_OK;
    if (db->stepped != SQLITE_ROW) return damaged(file, error);
    if (!relief_bag_skips(file, number_at(db, 1))) {
        TRY(read_data(file, &piece->raw, error));
        TRY(relief_bag_add(file, piece, number_at(db, 1), (int64_t)number_at(db, 2),
                           bytes_of(piece->raw.data, piece->raw.size), error));
    }
    db->stepped = sqlite3_step(db->rows);
    file->cursor = db->stepped == SQLITE_ROW ? number_at(db, 0) : file->cursor + 1;
    return RELIEF_OK;
}

const bag_format relief_db3_format = {"SQLite format 3", "row", begin, read_row};
