/* Parses KITTI's lists of times and of 3 x 4 transforms. */
#include "formats/kitti/kitti_sequence.h"

#include <strings.h>

#include "base/rotation.h"
#include "formats/frame_list/frame_list.h"
#include "formats/text/text.h"

/* products[i][j] is four times the product of the quaternion's parts i and j. The row of the largest part is used,
 * because dividing by that part loses the least precision. */
static void quaternion_of_matrix(double m[3][4], double quaternion[4]) {
    const double products[4][4] = {
        {1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]},
        {m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[0][2] - m[2][0]},
        {m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]},
        {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + m[0][0] + m[1][1] + m[2][2]}};
    int largest = 0;
    for (int i = 1; i < 4; i++)
        if (products[i][i] > products[largest][largest]) largest = i;
    for (int i = 0; i < 4; i++)
        quaternion[i] = products[largest][i] / (2 * sqrt(products[largest][largest]));
}

/* A transform is twelve numbers: three rows of a rotation, each followed by a coordinate. */
static relief_status parse_transform(text_rows *rows, relief_pose *pose, relief_error *error) {
    double matrix[3][4];
    for (int i = 0; i < 12; i++) {
        const char *field = relief_text_next_field(rows);
        double *value = &matrix[i / 4][i % 4];
        if (!field || !relief_parse_field(field, value) || !isfinite(*value))
            return REFUSE(error, "a transform must be twelve numbers");
    }
    *pose = (relief_pose){.position = {matrix[0][3], matrix[1][3], matrix[2][3]}};
    quaternion_of_matrix(matrix, pose->orientation);
    if (is_unit_quaternion(pose->orientation)) return RELIEF_OK;
    return REFUSE(error, "the transform's matrix is not a rotation");
}

static relief_status parse_times(const char *path, text_rows *rows, buffer *frames, relief_error *error) {
    double last_time = -INFINITY;
    while (relief_text_next_row(rows)) {
        if (rows->is_comment) continue;
        listed_frame frame = {.line = rows->line};
        if (!relief_parse_field(rows->row, &frame.pose.time) || !isfinite(frame.pose.time) ||
            frame.pose.time <= last_time)
            return REFUSE(error, "%s:%zu: a row must be one time, later than the row before", path, rows->line);
        last_time = frame.pose.time;
        TRY(relief_buffer_append(frames, &frame, sizeof frame, error));
    }
    return frames->size ? RELIEF_OK : REFUSE(error, "%s: it has no times", path);
}

static relief_status parse_calibration(const char *path, text_rows *rows, relief_pose *pose, relief_error *error) {
    while (relief_text_next_row(rows)) {
        if (strcasecmp(relief_text_next_field(rows), "Tr:") != 0) continue;
        TRY_AT(parse_transform(rows, pose, error), error, "%s:%zu", path, rows->line);
        return RELIEF_OK;
    }
    return REFUSE(error, "%s: it has no line Tr:, which is in KITTI's separate download of calibration files", path);
}

static relief_status parse_poses(const char *path, text_rows *rows, size_t max_count, buffer *poses,
                                 relief_error *error) {
    while (poses->size / sizeof(relief_pose) < max_count && relief_text_next_row(rows)) {
        if (rows->is_comment) continue;
        relief_pose pose;
        TRY_AT(parse_transform(rows, &pose, error), error, "%s:%zu", path, rows->line);
        TRY(relief_buffer_append(poses, &pose, sizeof pose, error));
    }
    return RELIEF_OK;
}

relief_status relief_read_kitti_times(const char *path, buffer *frames, relief_error *error) {
    buffer text = {0};
    text_rows rows;
    relief_status status = relief_text_open(path, &text, &rows, error);
    if (status == RELIEF_OK) status = parse_times(path, &rows, frames, error);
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

relief_status relief_read_kitti_poses(const char *path, size_t max_count, buffer *poses, relief_error *error) {
    buffer text = {0};
    text_rows rows;
    relief_status status = relief_text_open(path, &text, &rows, error);
    if (status == RELIEF_OK) status = parse_poses(path, &rows, max_count, poses, error);
    relief_buffer_free(&text);
    return status;
}
