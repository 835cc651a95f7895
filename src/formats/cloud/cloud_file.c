#include "formats/cloud/cloud_file.h"

#include <stdlib.h>

#include "formats/las/laz.h"
#include "formats/pcd/lzf_stream.h"

enum { BLOCK_BYTES = 1 << 18 };

relief_status relief_cloud_open(FILE *file, const char *path, header_reader *read, cloud_file **opened,
                                relief_error *error) {
    *opened = NULL;
    if (!file) return REFUSE_IF_NOT_MEMORY(error, "%m");
    cloud_file *c = *opened = calloc(1, sizeof *c);
    if (!c) return fclose(file), OUT_OF_MEMORY(error);
    c->file = file, c->path = path, c->viewpoint[3] = c->scale[0] = c->scale[1] = c->scale[2] = 1;
    relief_geo_keys_local(&c->system);
    c->text_size = fread(c->text, 1, LARGEST_HEADER, file);
    if (ferror(file)) return REFUSE(error, "%m");
    TRY(read(c, error));
    for (int k = 0; k < POINT_TIME; k++)
        if (!c->fields[k].kind) return REFUSE(error, "its points need the fields x, y and z");
    if (c->point_size > LARGEST_POINT) return REFUSE(error, "a point may have at most %d bytes", LARGEST_POINT);
    return RELIEF_OK;
}

void relief_cloud_close(cloud_file *c) {
    if (c) fclose(c->file);
    free(c);
}

relief_status relief_cloud_read_count(const char *text, double most, uint64_t *count, relief_error *error) {
    double value;
    if (!text || !relief_parse_number(text, &value) || !(value >= 0 && value <= most) || value != floor(value))
        return REFUSE(error, "\"%.40s\" is not a whole number from 0 to %.0f", text ? text : "", most);
    *count = (uint64_t)value;
    return RELIEF_OK;
}

typedef struct reading {
    const cloud_file *cloud;
    run_taker *take;
    void *context;
    uint64_t done, rows_passed;
    cloud_run run;
    uint8_t block[BLOCK_BYTES + 1];
    lzf_stream streams[CLOUD_FIELDS];
    laz_reader laz;
} reading;

static relief_status give_run(reading *r, relief_error *error) {
    TRY(r->take(r->cloud, &r->run, r->context, error));
    r->done += r->run.count, r->run.count = 0;
    return RELIEF_OK;
}

static relief_status refuse_cut(const reading *r, relief_error *error) {
    return REFUSE(error, "it ends after %llu of its %llu points", (unsigned long long)(r->done + r->run.count),
                  (unsigned long long)r->cloud->points);
}

static relief_status read_row(reading *r, text_rows *rows, relief_error *error) {
    const cloud_file *c = r->cloud;
    if (r->done + r->run.count == c->points)
        return REFUSE(error, "there are more than the %llu points that the header gives",
                      (unsigned long long)c->points);
    size_t column = 0;
    for (const char *text; (text = relief_text_next_field(rows)); column++)
        for (int k = 0; k < CLOUD_FIELDS; k++)
            if (c->fields[k].kind && c->fields[k].offset == column &&
                !relief_parse_field(text, &r->run.values[k][r->run.count]))
                return REFUSE(error, "\"%.40s\" is not a number", text);
    if (column != c->point_size) return REFUSE(error, "found %zu numbers, but a point has %zu", column, c->point_size);
    r->run.count++;
    return RELIEF_OK;
}

static bool wants_rows(const reading *r) { return !r->cloud->may_go_on || r->done + r->run.count < r->cloud->points; }

/* How many bytes of a full block are whole rows. A return at its very end may be half of a line's ending. */
static size_t whole_rows(const char *text) {
    size_t size = BLOCK_BYTES - (text[BLOCK_BYTES - 1] == '\r');
    while (size && text[size - 1] != '\n' && text[size - 1] != '\r')
        size--;
    return size;
}

static relief_status read_text(reading *r, relief_error *error) {
    char *text = (char *)r->block;
    text_rows rows = {.line = r->cloud->line};
    for (size_t kept = 0, size = BLOCK_BYTES; size == BLOCK_BYTES && wants_rows(r);) {
        size = strnlen(text, kept + fread(text + kept, 1, BLOCK_BYTES - kept, r->cloud->file));
        size_t end = size < BLOCK_BYTES ? size : whole_rows(text);
        if (!end && size) return REFUSE(error, "line %zu: it is too long", rows.line + 1);
        char next = text[end];
        for (text[end] = '\0', rows.rest = text; wants_rows(r) && relief_text_next_row(&rows);) {
            if (rows.is_comment || r->rows_passed++ < r->cloud->rows_before) continue;
            TRY_AT(read_row(r, &rows, error), error, "line %zu", rows.line);
            if (r->run.count == CLOUD_RUN) TRY(give_run(r, error));
        }
        text[end] = next;
        memmove(text, text + end, kept = size - end);
    }
    return r->done + r->run.count < r->cloud->points ? refuse_cut(r, error) : give_run(r, error);
}

static void decode_field(reading *r, int k, const uint8_t *first) {
    const cloud_file *c = r->cloud;
    const point_field *f = &c->fields[k];
    double *out = r->run.values[k], scale = k < POINT_TIME ? c->scale[k] : 1, shift = k < POINT_TIME ? c->shift[k] : 0;
    for (size_t i = 0; i < r->run.count; i++)
        out[i] = relief_point_value(f, first + i * f->stride, c->big_endian) * scale + shift;
}

static relief_status open_streams(reading *r, relief_error *error) {
    const cloud_file *c = r->cloud;
    uint8_t start[8];
    bytes sizes = bytes_of(start, fread(start, 1, sizeof start, c->file));
    uint32_t packed = take_u32(&sizes), plain = take_u32(&sizes);
    if (sizes.cut) return REFUSE(error, "its compressed data is cut short");
    if (plain != c->points * c->point_size)
        return REFUSE(error, "its compressed data claims %u bytes, which does not fit %llu points", plain,
                      (unsigned long long)c->points);
    for (int k = 0; k < CLOUD_FIELDS; k++) {
        r->streams[k].file = c->file, r->streams[k].next = c->start + sizeof start, r->streams[k].left = packed;
        if (c->fields[k].kind) TRY(relief_lzf_read(&r->streams[k], NULL, c->fields[k].offset * c->points, error));
    }
    return RELIEF_OK;
}

static relief_status read_binary(reading *r, relief_error *error) {
    const cloud_file *c = r->cloud;
    if (c->encoding == CLOUD_LZF && c->points) TRY(open_streams(r, error));
    if (c->encoding == CLOUD_LAZ) TRY(relief_laz_open(&r->laz, c->path, error));
    for (size_t most = min_int(BLOCK_BYTES / (int)c->point_size, CLOUD_RUN); r->done < c->points;) {
        size_t count = r->run.count = c->points - r->done < most ? c->points - r->done : most;
        if (c->encoding == CLOUD_BINARY && (r->run.count = fread(r->block, c->point_size, count, c->file)) < count)
            return refuse_cut(r, error);
        for (size_t i = 0; c->encoding == CLOUD_LAZ && i < count; i++)
            TRY_AT(relief_laz_read(&r->laz, c->has_wide_classes, r->block + i * c->point_size, error), error,
                   "point %llu", (unsigned long long)(r->done + i + 1));
        for (int k = 0; k < CLOUD_FIELDS; k++) {
            const point_field *f = &c->fields[k];
            if (!f->kind) continue;
            if (c->encoding == CLOUD_LZF) TRY(relief_lzf_read(&r->streams[k], r->block, count * f->stride, error));
            decode_field(r, k, c->encoding == CLOUD_LZF ? r->block : r->block + f->offset);
        }
        TRY(give_run(r, error));
    }
    return RELIEF_OK;
}

relief_status relief_cloud_read(const cloud_file *c, run_taker *take, void *context, relief_error *error) {
    if (fseeko(c->file, (off_t)c->start, SEEK_SET) != 0) return REFUSE(error, "its points cannot be reached: %m");
    reading *r = calloc(1, sizeof *r);
    if (!r) return OUT_OF_MEMORY(error);
    r->cloud = c, r->take = take, r->context = context;
    relief_status status = c->encoding == CLOUD_TEXT ? read_text(r, error) : read_binary(r, error);
    relief_laz_close(&r->laz), free(r);
    return status;
}
