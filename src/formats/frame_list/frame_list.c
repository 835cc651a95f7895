/* Parses a list of frames. To add a format of frame files, give it a row in `formats`. */
#include "formats/frame_list/frame_list.h"

#include <stdio.h>

#include "base/portable.h"
#include "formats/cloud/cloud_frame.h"
#include "formats/kitti/kitti.h"
#include "formats/picture/picture.h"
#include "formats/png/png_file.h"
#include "formats/text/column_names.h"
#include "formats/text/text.h"

enum { MAX_FIELDS = 64 }; /* any later ones are ignored */

static const frame_format formats[] = {
    {".png", RELIEF_SENSOR_DEPTH, relief_decode_png},
    {".bin", RELIEF_SENSOR_LIDAR, relief_decode_kitti},
    {".pcd", RELIEF_SENSOR_LIDAR, relief_decode_pcd},
    {".ply", RELIEF_SENSOR_LIDAR, relief_decode_ply},
    {".las", RELIEF_SENSOR_LIDAR, relief_decode_las},
    {".png", RELIEF_SENSOR_IMAGE, relief_decode_picture_frame},
    {".jpg", RELIEF_SENSOR_IMAGE, relief_decode_picture_frame},
    {".jpeg", RELIEF_SENSOR_IMAGE, relief_decode_picture_frame},
};

const frame_format *relief_frame_format_of(const char *name) {
    for (int i = 0; name && i < LENGTH(formats); i++)
        if (relief_has_suffix(name, formats[i].suffix)) return &formats[i];
    return NULL;
}

const frame_format *relief_frame_format_for(const char *name, relief_sensor_type type) {
    for (int i = 0; i < LENGTH(formats); i++)
        if (formats[i].sensor_type == type && relief_has_suffix(name, formats[i].suffix)) return &formats[i];
    return NULL;
}

/* The message lists the suffixes that would do, as in ".bin, .pcd or .ply". */
static relief_status refuse_format(const char *name, relief_sensor_type type, relief_error *error) {
    int remaining = 0;
    for (int i = 0; i < LENGTH(formats); i++)
        remaining += formats[i].sensor_type == type;
    relief_error_set(error, "\"%.200s\" is not a", name);
    for (int i = 0; i < LENGTH(formats); i++) {
        if (formats[i].sensor_type != type) continue;
        remaining--;
        relief_error_append(error, " %s%s", formats[i].suffix, remaining > 1 ? "," : "");
        if (remaining == 1) relief_error_append(error, " or");
    }
    relief_error_append(error, " file");
    return RELIEF_BAD_INPUT;
}

typedef struct list_row {
    const char *fields[MAX_FIELDS];
    int count;
} list_row;

/* What a header says about the time. */
typedef struct time_column {
    int field; /* -1 without a header */
    int field_count;
    const column_unit *unit;
} time_column;

/* A file's name may hold spaces. So with spaces between the fields, a row is a time and a name, in either order. */
static list_row split_row(text_rows *rows) {
    list_row row = {0};
    bool ends_at_space = rows->separator == ' ' || rows->row[strspn(rows->row, "0123456789.")] == ' ';
    const char *field = ends_at_space ? relief_text_next_field(rows) : relief_text_next_name(rows);
    bool starts_with_file = relief_frame_format_of(field);
    while (field && row.count < MAX_FIELDS) {
        row.fields[row.count++] = field;
        field = starts_with_file ? relief_text_next_field(rows) : relief_text_next_name(rows);
    }
    return row;
}

/* Returns -1 if no field has the suffix of a frame. */
static int find_file(const list_row *row) {
    for (int i = 0; i < row->count; i++)
        if (relief_frame_format_of(row->fields[i])) return i;
    return -1;
}

/* With spaces between the fields, "time [ns] file" has its unit at the start of the second field. */
static relief_status read_header(const list_row *row, char separator, time_column *time, relief_error *error) {
    int best_rank = INT_MAX;
    for (int i = 0; i < row->count && row->count > 1; i++) {
        const char *next = separator == ' ' && i == 0 && strchr("([", *row->fields[1]) ? row->fields[1] : "";
        char text[MAX_COLUMN_NAME];
        snprintf(text, sizeof text, "%s %.*s", row->fields[i], first_word_length(next), next);
        column_name name = relief_parse_column_name(text, QUANTITY_TIME);
        int rank = relief_rank_time_column(&name);
        if (rank < 0 || rank >= best_rank) continue;
        if (name.has_unknown_unit)
            return REFUSE(error, "the unit of the column \"%.40s\" is not known", row->fields[i]);
        best_rank = rank;
        *time = (time_column){separator == ' ' ? -1 : i, row->count, name.unit};
    }
    return RELIEF_OK;
}

/* Without a header, the time is the first field that is not the file. */
static relief_status parse_frame(const list_row *row, time_column column, relief_sensor_type type, listed_frame *frame,
                                 relief_error *error) {
    int file = find_file(row);
    int time_field = file == 0 && row->count > 1 ? 1 : 0;
    if (column.field >= 0 && file > 1 && row->count > column.field_count)
        return REFUSE(error, "found %d fields, but expected %d; are there commas inside the numbers?", row->count,
                      column.field_count);
    if (column.field >= 0 && column.field < row->count && column.field != file)
        time_field = column.field;
    else if (file > 1)
        return REFUSE(error, "several fields come before the file; name the time's column in a header");
    double time;
    if (!relief_parse_field(row->fields[time_field], &time) || !isfinite(time))
        return REFUSE(error, "a row must be a time and then a file, but its time is \"%.40s\"",
                      row->fields[time_field]);
    TRY(relief_time_in_seconds(time, column.unit, &frame->pose.time, error));
    if (row->count == 1) return REFUSE(error, "the time has no file after it");
    if (file < 0) file = time_field + 1 < row->count ? time_field + 1 : 0;
    frame->name = row->fields[file];
    return relief_frame_format_for(frame->name, type) ? RELIEF_OK : refuse_format(frame->name, type, error);
}

relief_status relief_read_frame_list(const char *path, int sensor, relief_sensor_type type, buffer *text,
                                     buffer *frames, relief_error *cut, relief_error *error) {
    text_rows rows;
    TRY(relief_text_open_log(path, text, &rows, cut, error));
    time_column time = {.field = -1};
    bool has_frames = false;
    while (relief_text_next_row(&rows)) {
        if (rows.is_comment && has_frames) continue;
        list_row row = split_row(&rows);
        double number;
        if (!row.count) continue;
        bool is_data = !rows.is_comment && (find_file(&row) >= 0 || relief_parse_field(row.fields[0], &number));
        if (!has_frames && !is_data) {
            TRY_AT(read_header(&row, rows.separator, &time, error), error, "%s:%zu", path, rows.line);
            continue;
        }
        listed_frame frame = {.line = rows.line, .sensor = sensor, .is_picture = type == RELIEF_SENSOR_IMAGE};
        relief_status status = parse_frame(&row, time, type, &frame, error);
        if (status == RELIEF_OK) status = relief_buffer_append(frames, &frame, sizeof frame, error);
        TRY(relief_text_check_row(&rows, status, has_frames, error));
        has_frames = true;
    }
    return has_frames ? RELIEF_OK : REFUSE(error, "%s: it has no row of the form: time file", path);
}
