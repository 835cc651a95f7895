/* The layouts of folders: Relief's own, a sequence of KITTI odometry, and one of TUM RGB-D. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/rotation.h"
#include "formats/text/text.h"
#include "jobs/recording/folder_source.h"

#define KITTI_LIDAR_HEIGHT 1.73
#define KITTI_CAR_REACH 2.8f /* metres; nearer returns are of the car */

static relief_status describe_own(const char *path, rig_file *file, relief_error *error) {
    return relief_rig_read(file, path, error);
}

/* The list's comments name the bag that it was made from, and so the camera. The default is the one that TUM advises.
 */
static relief_status describe_tum(const char *path, rig_file *file, relief_error *error) {
    static const struct {
        const char *name;
        float intrinsics[4];
    } cameras[] = {{"", {525, 525, 319.5f, 239.5f}},
                   {"freiburg1", {517.3f, 516.5f, 318.6f, 255.3f}},
                   {"freiburg2", {520.9f, 521.0f, 325.1f, 249.7f}},
                   {"freiburg3", {535.4f, 539.2f, 320.1f, 247.6f}}};
    int sensor;
    TRY(relief_rig_sensor(file, "camera", RELIEF_SENSOR_DEPTH, &sensor, error));
    TRY(relief_path_in("", path, file->sensors[sensor].frames, error));
    TRY(relief_path_beside(path, "groundtruth.txt", file->poses, error));
    if (access(file->poses, F_OK) != 0) *file->poses = '\0';
    relief_sensor_config *camera = &file->rig.sensors[sensor].config;
    camera->depth_scale = 1.0f / 5000;
    buffer list = {0};
    relief_status status = relief_read_file(path, LARGEST_FILE, &list, error);
    for (int i = 0; status == RELIEF_OK && i < LENGTH(cameras); i++)
        if (strstr(list.data, cameras[i].name))
            memcpy(&camera->intrinsics, cameras[i].intrinsics, sizeof camera->intrinsics);
    relief_buffer_free(&list);
    TRY_AT(status, error, "%s", path);
    return RELIEF_OK;
}

static relief_status describe_kitti(const char *path, rig_file *file, relief_error *error) {
    int sensor;
    TRY(relief_rig_sensor(file, "lidar", RELIEF_SENSOR_LIDAR, &sensor, error));
    file->rig.sensors[sensor].config.mount[2] = KITTI_LIDAR_HEIGHT,
    file->rig.sensors[sensor].config.min_range = KITTI_CAR_REACH;
    return relief_path_beside(path, "times.txt", file->sensors[sensor].frames, error);
}

/* Twelve numbers: three rows of a rotation, each followed by a coordinate. The largest part of the quaternion is found
 * first, since the others are divided by it. */
static relief_status read_matrix(text_rows *rows, relief_pose *pose, relief_error *error) {
    double m[3][4];
    for (int i = 0; i < 12; i++) {
        const char *field = relief_text_next_field(rows);
        if (!field || !relief_parse_field(field, &m[i / 4][i % 4]) || !isfinite(m[i / 4][i % 4]))
            return REFUSE(error, "a transform must be twelve numbers");
    }
    const double products[4][4] = {
        {1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]},
        {m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[0][2] - m[2][0]},
        {m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]},
        {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + m[0][0] + m[1][1] + m[2][2]}};
    int largest = 0;
    for (int k = 1; k < 4; k++)
        largest = products[k][k] > products[largest][largest] ? k : largest;
    *pose = (relief_pose){.position = {m[0][3], m[1][3], m[2][3]}};
    for (int k = 0; k < 4; k++)
        pose->orientation[k] = products[largest][k] / (2 * sqrt(products[largest][largest]));
    return is_unit_quaternion(pose->orientation) ? RELIEF_OK
                                                 : REFUSE(error, "the transform's matrix is not a rotation");
}

static relief_status read_lidar_in_camera(const char *marker, buffer *text, relief_pose *pose, relief_error *error) {
    path_text path;
    text_rows rows;
    TRY(relief_path_beside(marker, "calib.txt", path, error));
    TRY(relief_text_open(path, text, &rows, error));
    while (relief_text_next_row(&rows)) {
        if (strcasecmp(relief_text_next_field(&rows), "Tr:") != 0) continue;
        TRY_AT(read_matrix(&rows, pose, error), error, "%s:%zu", path, rows.line);
        return RELIEF_OK;
    }
    return REFUSE(error, "%s: it has no line Tr:, which is in KITTI's separate download of calibration files", path);
}

/* KITTI keeps sequences/NN apart from poses/NN.txt. SemanticKITTI puts poses.txt in the sequence. */
static bool find_kitti_poses(const char *marker, path_text path) {
    path_text folder, whole, name;
    if (relief_path_beside(marker, "poses.txt", path, NULL) == RELIEF_OK && access(path, F_OK) == 0) return true;
    if (relief_path_beside(marker, ".", folder, NULL) != RELIEF_OK || !realpath(folder, whole)) return false;
    snprintf(name, sizeof name, "../../poses/%s.txt", basename(whole));
    return relief_path_beside(marker, name, path, NULL) == RELIEF_OK && access(path, F_OK) == 0;
}

/* They are of the left camera, whose y points down. They become those of a base on the road under the lidar. */
static relief_status read_kitti_poses(folder_source *r, const char *marker, buffer *text, relief_error *error) {
    path_text path;
    text_rows rows;
    relief_pose lidar, camera, base_in_lidar = {0, {0, 0, -KITTI_LIDAR_HEIGHT}, {0, 0, 0, 1}};
    if (r->stands_still || pose_count(&r->poses) || !find_kitti_poses(marker, path)) return RELIEF_OK;
    TRY(read_lidar_in_camera(marker, text, &lidar, error));
    relief_pose base = relief_pose_compose(&lidar, &base_in_lidar), start = relief_pose_invert(&base);
    TRY(relief_text_open(path, text, &rows, error));
    const listed_frame *frames = r->frames.data;
    r->poses.first_time = frames->pose.time;
    for (size_t i = 0; i < r->frames.size / sizeof *frames && relief_text_next_row(&rows); i += !rows.is_comment) {
        if (rows.is_comment) continue;
        TRY_AT(read_matrix(&rows, &camera, error), error, "%s:%zu", path, rows.line);
        camera = relief_pose_compose(&camera, &base), camera = relief_pose_compose(&start, &camera);
        camera.time = frames[i].pose.time;
        TRY(relief_buffer_append(&r->poses.poses, &camera, sizeof camera, error));
    }
    return RELIEF_OK;
}

static relief_status read_kitti_times(folder_source *r, buffer *text, relief_error *error) {
    typedef char scan_name[40];
    const char *path = r->file.sensors->frames;
    text_rows rows;
    TRY(relief_text_open(path, text, &rows, error));
    size_t count = 0;
    for (double last = -INFINITY; relief_text_next_row(&rows); count += !rows.is_comment) {
        listed_frame frame = {.line = rows.line};
        if (rows.is_comment) continue;
        if (!relief_parse_field(rows.row, &frame.pose.time) || !(frame.pose.time > last && frame.pose.time < INFINITY))
            return REFUSE(error, "%s:%zu: a row must be one time, later than the row before", path, rows.line);
        last = frame.pose.time;
        TRY(relief_buffer_append(&r->frames, &frame, sizeof frame, error));
    }
    TRY(relief_buffer_resize(r->lists, count * sizeof(scan_name), error));
    for (size_t i = 0; i < count; i++) {
        char *name = ((scan_name *)r->lists->data)[i];
        snprintf(name, sizeof(scan_name), "velodyne/%06zu.bin", i), ((listed_frame *)r->frames.data)[i].name = name;
    }
    return count ? RELIEF_OK : REFUSE(error, "%s: it has no times", path);
}

static relief_status list_kitti(folder_source *r, const char *marker, relief_error *error) {
    buffer text = {0};
    relief_status status = read_kitti_times(r, &text, error);
    if (status == RELIEF_OK) status = read_kitti_poses(r, marker, &text, error);
    relief_buffer_free(&text);
    return status;
}

static const folder_layout layouts[] = {{"rig.yaml", describe_own, NULL, false},
                                        {"velodyne", describe_kitti, list_kitti, false},
                                        {"depth.txt", describe_tum, NULL, true}};

const folder_layout *relief_folder_layout(const char *folder, path_text path) {
    for (int i = 0; i < LENGTH(layouts); i++)
        if (relief_folder_holds(folder, layouts[i].marker, path)) return &layouts[i];
    relief_path_in(folder, layouts->marker, path, NULL);
    return layouts;
}
