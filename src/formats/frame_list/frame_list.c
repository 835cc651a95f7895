/* Parses a list of frames. To add a format of frame files, give it a row in `formats`. */
#include "formats/frame_list/frame_list.h"

#include "base/portable.h"
#include "formats/cloud/cloud_frame.h"
#include "formats/kitti/kitti.h"
#include "formats/png/png_file.h"
#include "formats/text/text.h"

static const frame_format formats[] = {
    {".png", RELIEF_SENSOR_DEPTH, relief_decode_png}, {".bin", RELIEF_SENSOR_LIDAR, relief_decode_kitti},
    {".pcd", RELIEF_SENSOR_LIDAR, relief_decode_pcd}, {".ply", RELIEF_SENSOR_LIDAR, relief_decode_ply},
    {".las", RELIEF_SENSOR_LIDAR, relief_decode_las},
};

const frame_format *relief_frame_format_of(const char *name) {
    for (int i = 0; name && i < LENGTH(formats); i++)
        if (relief_has_suffix(name, formats[i].suffix)) return &formats[i];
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

static relief_status add_frame(listed_frame *frame, const char *time, relief_sensor_type type, buffer *frames,
                               relief_error *error) {
    if (!relief_parse_field(time, &frame->pose.time) || !isfinite(frame->pose.time))
        return REFUSE(error, "a row must be a time and then a file, but this starts with \"%.40s\"", time);
    if (!frame->name) return REFUSE(error, "the time has no file after it");
    const frame_format *format = relief_frame_format_of(frame->name);
    if (!format || format->sensor_type != type) return refuse_format(frame->name, type, error);
    return relief_buffer_append(frames, frame, sizeof *frame, error);
}

/* The file may also come before the time. Columns after those two are ignored. `*name` is NULL if there is only one. */
static void split_row(text_rows *rows, const char **time, const char **name) {
    const char *first = relief_text_next_field(rows);
    bool starts_with_file = relief_frame_format_of(first);
    const char *second = starts_with_file ? relief_text_next_field(rows) : relief_text_next_name(rows);
    bool is_swapped = starts_with_file && second;
    *time = is_swapped ? second : first;
    *name = is_swapped ? first : second;
}

relief_status relief_read_frame_list(const char *path, int sensor, relief_sensor_type type, buffer *text,
                                     buffer *frames, relief_error *error) {
    text_rows rows;
    TRY(relief_text_open(path, text, &rows, error));
    bool has_frames = false;
    while (relief_text_next_row(&rows)) {
        if (rows.is_comment) continue;
        listed_frame frame = {.line = rows.line, .sensor = sensor};
        bool ends_with_file = relief_frame_format_of(rows.row);
        const char *time;
        split_row(&rows, &time, &frame.name);
        bool is_header = !has_frames && !ends_with_file && !relief_frame_format_of(frame.name) &&
                         !relief_parse_field(time, &frame.pose.time);
        if (is_header) continue;
        TRY_AT(add_frame(&frame, time, type, frames, error), error, "%s:%zu", path, rows.line);
        has_frames = true;
    }
    return has_frames ? RELIEF_OK : REFUSE(error, "%s: it has no row of the form: time file", path);
}
