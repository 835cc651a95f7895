/* Reads the points that a header has described, in each of the four encodings. */
#include "formats/cloud/cloud_file.h"

#include <stdlib.h>

#include "formats/las/laz.h"
#include "formats/pcd/lzf_stream.h"

enum {
    BLOCK_BYTES = 1 << 18,       /* read from the file at a time */
    MAX_POINT_BYTES = UINT16_MAX /* LAS's own limit; a block then always holds some points */
};

static relief_status check_header(const cloud_file *cloud, relief_error *error) {
    if ((double)cloud->points > MAX_CLOUD_POINTS)
        return REFUSE(error, "it claims more than %.0e points", MAX_CLOUD_POINTS);
    for (int k = POINT_X; k <= POINT_Z; k++)
        if (!cloud->fields[k].kind) return REFUSE(error, "its points need the fields x, y and z");
    if (cloud->point_size > MAX_POINT_BYTES) return REFUSE(error, "a point may have at most %d bytes", MAX_POINT_BYTES);
    return RELIEF_OK;
}

relief_status relief_cloud_open(FILE *file, const char *path, header_reader *read_header, cloud_file **opened,
                                relief_error *error) {
    *opened = NULL;
    if (!file) return REFUSE_IF_NOT_MEMORY(error, "%m");
    cloud_file *cloud = calloc(1, sizeof *cloud);
    if (!cloud) {
        fclose(file);
        return OUT_OF_MEMORY(error);
    }
    *opened = cloud;
    cloud->file = file;
    cloud->path = path;
    cloud->viewpoint[3] = 1;
    for (int k = 0; k < 3; k++)
        cloud->scale[k] = 1;
    relief_system_local(&cloud->system);
    cloud->head_size = fread(cloud->head, 1, MAX_HEADER_BYTES, file);
    if (ferror(file)) return REFUSE(error, "%m");
    TRY(read_header(cloud, error));
    return check_header(cloud, error);
}

void relief_cloud_close(cloud_file *cloud) {
    if (cloud) fclose(cloud->file);
    free(cloud);
}

typedef struct point_reader {
    const cloud_file *cloud;
    point_callback *callback;
    void *context;
    uint64_t delivered; /* points that were passed to the callback */
    uint64_t rows_seen; /* of text, without the comments */
    laz_reader laz;
    point_batch batch;

    /* These are not zeroed, and neither are the batch's last fields. */
    uint8_t block[BLOCK_BYTES + 1];
    lzf_stream lzf[CLOUD_FIELDS];
} point_reader;

static uint64_t points_read(const point_reader *reader) { return reader->delivered + reader->batch.count; }

static relief_status deliver(point_reader *reader, relief_error *error) {
    TRY(reader->callback(reader->cloud, &reader->batch, reader->context, error));
    reader->delivered += reader->batch.count;
    reader->batch.count = 0;
    return RELIEF_OK;
}

static relief_status refuse_truncated(const point_reader *reader, relief_error *error) {
    return REFUSE(error, "it ends after %llu of its %llu points", (unsigned long long)points_read(reader),
                  (unsigned long long)reader->cloud->points);
}

/* ---- Text ---- */

static relief_status parse_point(point_reader *reader, text_rows *rows, relief_error *error) {
    const cloud_file *cloud = reader->cloud;
    if (points_read(reader) == cloud->points)
        return REFUSE(error, "there are more than the %llu points that the header gives",
                      (unsigned long long)cloud->points);
    size_t column = 0;
    for (const char *text = relief_text_next_field(rows); text; text = relief_text_next_field(rows)) {
        for (int k = 0; k < CLOUD_FIELDS; k++) {
            if (!cloud->fields[k].kind || cloud->fields[k].offset != column) continue;
            if (!relief_parse_field(text, &reader->batch.values[k][reader->batch.count]))
                return REFUSE(error, "\"%.40s\" is not a number", text);
        }
        column++;
    }
    if (column != cloud->point_size)
        return REFUSE(error, "found %zu numbers, but a point has %zu", column, cloud->point_size);
    reader->batch.count++;
    return RELIEF_OK;
}

/* Where no other rows may follow the points, reading goes on, so that extra rows are refused. */
static bool wants_more_rows(const point_reader *reader) {
    return !reader->cloud->allows_rows_after_points || points_read(reader) < reader->cloud->points;
}

static relief_status parse_rows(point_reader *reader, text_rows *rows, relief_error *error) {
    while (wants_more_rows(reader) && relief_text_next_row(rows)) {
        if (rows->is_comment) continue;
        reader->rows_seen++;
        if (reader->rows_seen <= reader->cloud->rows_before_points) continue;
        TRY_AT(parse_point(reader, rows, error), error, "line %zu", rows->line);
        if (reader->batch.count == BATCH_POINTS) TRY(deliver(reader, error));
    }
    return RELIEF_OK;
}

/* Returns how many bytes of a full block are complete lines. A '\r' at its very end may be half of a "\r\n". */
static size_t complete_lines_size(const char *block) {
    size_t size = block[BLOCK_BYTES - 1] == '\r' ? BLOCK_BYTES - 1 : BLOCK_BYTES;
    while (size && block[size - 1] != '\n' && block[size - 1] != '\r')
        size--;
    return size;
}

static relief_status read_text(point_reader *reader, relief_error *error) {
    char *block = (char *)reader->block;
    text_rows rows = {.line = reader->cloud->header_lines};
    size_t carried = 0; /* bytes of an incomplete line, from the block before */
    bool is_last_block = false;
    while (!is_last_block && wants_more_rows(reader)) {
        size_t size = strnlen(block, carried + fread(block + carried, 1, BLOCK_BYTES - carried, reader->cloud->file));
        is_last_block = size < BLOCK_BYTES;
        size_t end = is_last_block ? size : complete_lines_size(block);
        if (!end && size) return REFUSE(error, "line %zu: it is too long", rows.line + 1);

        char overwritten = block[end];
        block[end] = '\0';
        rows.rest = block;
        TRY(parse_rows(reader, &rows, error));
        block[end] = overwritten;
        carried = size - end;
        memmove(block, block + end, carried);
    }
    if (points_read(reader) < reader->cloud->points) return refuse_truncated(reader, error);
    return deliver(reader, error);
}

/* ---- Binary. Each of the batch readers fills in the values of `batch.count` points. ---- */

typedef relief_status batch_reader(point_reader *reader, relief_error *error);

static void decode_field(point_reader *reader, int k, const uint8_t *first_value) {
    const cloud_file *cloud = reader->cloud;
    const point_field *field = &cloud->fields[k];
    double scale = k <= POINT_Z ? cloud->scale[k] : 1;
    double offset = k <= POINT_Z ? cloud->offset[k] : 0;
    double *out = reader->batch.values[k];
    for (size_t i = 0; i < reader->batch.count; i++)
        out[i] = relief_point_value(field, first_value + i * field->stride, cloud->big_endian) * scale + offset;
}

static void decode_records(point_reader *reader) {
    const point_field *fields = reader->cloud->fields;
    for (int k = 0; k < CLOUD_FIELDS; k++)
        if (fields[k].kind) decode_field(reader, k, reader->block + fields[k].offset);
}

static relief_status read_plain_batch(point_reader *reader, relief_error *error) {
    size_t wanted = reader->batch.count;
    reader->batch.count = fread(reader->block, reader->cloud->point_size, wanted, reader->cloud->file);
    if (reader->batch.count < wanted) return refuse_truncated(reader, error);
    decode_records(reader);
    return RELIEF_OK;
}

static relief_status read_laz_batch(point_reader *reader, relief_error *error) {
    const cloud_file *cloud = reader->cloud;
    for (size_t i = 0; i < reader->batch.count; i++)
        TRY_AT(relief_laz_read(&reader->laz, cloud, reader->block + i * cloud->point_size, error), error, "point %llu",
               (unsigned long long)(reader->delivered + i + 1));
    decode_records(reader);
    return RELIEF_OK;
}

/* The fields lie one after another in the compressed data, so each field has a stream of its own. */
static relief_status open_lzf_streams(point_reader *reader, relief_error *error) {
    const cloud_file *cloud = reader->cloud;
    uint8_t memory[2 * sizeof(uint32_t)];
    bytes sizes = bytes_of(memory, fread(memory, 1, sizeof memory, cloud->file));
    uint32_t compressed_size = take_u32(&sizes);
    uint32_t plain_size = take_u32(&sizes);
    if (sizes.cut) return REFUSE(error, "its compressed data is cut short");
    if (plain_size != cloud->points * cloud->point_size)
        return REFUSE(error, "its compressed data claims %u bytes, which does not fit %llu points", plain_size,
                      (unsigned long long)cloud->points);
    for (int k = 0; k < CLOUD_FIELDS; k++) {
        if (!cloud->fields[k].kind) continue;
        relief_lzf_open(&reader->lzf[k], cloud->file, cloud->data_offset + sizeof memory, compressed_size);
        TRY(relief_lzf_read(&reader->lzf[k], NULL, cloud->fields[k].offset * cloud->points, error));
    }
    return RELIEF_OK;
}

static relief_status read_lzf_batch(point_reader *reader, relief_error *error) {
    for (int k = 0; k < CLOUD_FIELDS; k++) {
        const point_field *field = &reader->cloud->fields[k];
        if (!field->kind) continue;
        TRY(relief_lzf_read(&reader->lzf[k], reader->block, reader->batch.count * field->stride, error));
        decode_field(reader, k, reader->block);
    }
    return RELIEF_OK;
}

static relief_status read_batches(point_reader *reader, batch_reader *read_batch, relief_error *error) {
    const cloud_file *cloud = reader->cloud;
    size_t batch_points = min_size(BLOCK_BYTES / cloud->point_size, BATCH_POINTS);
    while (reader->delivered < cloud->points) {
        reader->batch.count = min_size(cloud->points - reader->delivered, batch_points);
        TRY(read_batch(reader, error));
        TRY(deliver(reader, error));
    }
    return RELIEF_OK;
}

static relief_status read_points(point_reader *reader, relief_error *error) {
    const cloud_file *cloud = reader->cloud;
    switch (cloud->encoding) {
    case CLOUD_TEXT:
        return read_text(reader, error);
    case CLOUD_LZF:
        if (cloud->points) TRY(open_lzf_streams(reader, error));
        return read_batches(reader, read_lzf_batch, error);
    case CLOUD_LAZ:
        TRY(relief_laz_open(&reader->laz, cloud->path, error));
        return read_batches(reader, read_laz_batch, error);
    default:
        return read_batches(reader, read_plain_batch, error);
    }
}

relief_status relief_cloud_read(const cloud_file *cloud, point_callback *callback, void *context, relief_error *error) {
    if (fseeko(cloud->file, (off_t)cloud->data_offset, SEEK_SET) != 0)
        return REFUSE(error, "its points cannot be reached: %m");
    point_reader *reader = malloc(sizeof *reader);
    if (!reader) return OUT_OF_MEMORY(error);
    memset(reader, 0, offsetof(point_reader, batch.values[POINT_VALUE]));
    reader->cloud = cloud;
    reader->callback = callback;
    reader->context = context;
    relief_status status = read_points(reader, error);
    relief_laz_close(&reader->laz);
    free(reader);
    return status;
}
