/* Parses KITTI's lists of times and of 3 x 4 transforms. */
#include "formats/kitti/kitti_sequence.h"

#include <math.h>
#include <strings.h>

#include "formats/frame_list/frame_list.h"
#include "formats/poses/pose_matrix.h"
#include "formats/text/text.h"

/* A transform is twelve numbers: three rows of a rotation, each followed by a coordinate. */
static relief_status parse_transform(text_rows *rows, relief_pose *pose, relief_error *error) {
    double matrix[3][4];
    for (int i = 0; i < 12; i++) {
        const char *field = relief_text_next_field(rows);
        double *value = &matrix[i / 4][i % 4];
        if (!field || !relief_parse_field(field, value) || !isfinite(*value))
            return REFUSE(error, "a transform must be twelve numbers");
    }
    return relief_pose_of_matrix(matrix, pose, error);
}

static relief_status add_time(const text_rows *rows, buffer *frames, relief_error *error) {
    const listed_frame *earlier = frames->data;
    size_t count = frames->size / sizeof *earlier;
    double last_time = count ? earlier[count - 1].pose.time : -INFINITY;
    listed_frame frame = {.line = rows->line};
    if (!relief_parse_field(rows->row, &frame.pose.time) || !isfinite(frame.pose.time) || frame.pose.time <= last_time)
        return REFUSE(error, "a row must be one time, later than the row before");
    return relief_buffer_append(frames, &frame, sizeof frame, error);
}

static relief_status parse_times(text_rows *rows, buffer *frames, relief_error *error) {
    while (relief_text_next_row(rows))
        if (!rows->is_comment) TRY(relief_text_check_row(rows, add_time(rows, frames, error), frames->size, error));
    return frames->size ? RELIEF_OK : REFUSE(error, "%s: it has no times", rows->path);
}

static relief_status parse_calibration(const char *path, text_rows *rows, relief_pose *pose, relief_error *error) {
    while (relief_text_next_row(rows)) {
        if (strcasecmp(relief_text_next_field(rows), "Tr:") != 0) continue;
        TRY_AT(parse_transform(rows, pose, error), error, "%s:%zu", path, rows->line);
        return RELIEF_OK;
    }
    return REFUSE(error, "%s: it has no line Tr:, which is in KITTI's separate download of calibration files", path);
}

static relief_status add_pose(text_rows *rows, buffer *poses, relief_error *error) {
    relief_pose pose;
    TRY(parse_transform(rows, &pose, error));
    return relief_buffer_append(poses, &pose, sizeof pose, error);
}

static relief_status parse_poses(text_rows *rows, size_t max_count, buffer *poses, relief_error *error) {
    while (poses->size / sizeof(relief_pose) < max_count && relief_text_next_row(rows))
        if (!rows->is_comment) TRY(relief_text_check_row(rows, add_pose(rows, poses, error), poses->size, error));
    return RELIEF_OK;
}

relief_status relief_read_kitti_times(const char *path, buffer *frames, relief_error *cut, relief_error *error) {
    buffer text = {0};
    text_rows rows;
    relief_status status = relief_text_open_log(path, &text, &rows, cut, error);
    if (status == RELIEF_OK) status = parse_times(&rows, frames, error);
    relief_buffer_free(&text);
    return status;
}

relief_status relief_read_kitti_calibration(const char *path, relief_pose *lidar_in_camera, relief_error *error) {
    buffer text = {0};
    text_rows rows;
    relief_status status = relief_text_open(path, &text, &rows, error);
    if (status == RELIEF_OK) status = parse_calibration(path, &rows, lidar_in_camera, error);
    relief_buffer_free(&text);
    return status;
}

relief_status relief_read_kitti_poses(const char *path, size_t max_count, buffer *poses, relief_error *cut,
                                      relief_error *error) {
    buffer text = {0};
    text_rows rows;
    relief_status status = relief_text_open_log(path, &text, &rows, cut, error);
    if (status == RELIEF_OK) status = parse_poses(&rows, max_count, poses, error);
    relief_buffer_free(&text);
    return status;
}
