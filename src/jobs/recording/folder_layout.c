/* Makes a rig, poses and a list of frames out of each layout of folder. To add a layout, give it a row in `layouts`. */
#include "jobs/recording/folder_layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/portable.h"
#include "formats/kitti/kitti_sequence.h"
#include "jobs/recording/scan_folder.h"

#define KITTI_LIDAR_HEIGHT 1.73 /* metres above the road, as KITTI gives it */
#define KITTI_MIN_RANGE 2.8f    /* metres; nearer returns are of the car itself */
#define TUM_UNITS_A_METRE 5000  /* in a depth image */

static bool exists_beside(const char *marker_path, const char *name, path_text path) {
    return relief_path_beside(marker_path, name, path, NULL) == RELIEF_OK && access(path, F_OK) == 0;
}

static relief_status read_own_rig(const char *marker_path, rig_file *file, relief_error *error) {
    return relief_rig_read(file, marker_path, error);
}

/* The comments in depth.txt name the bag that it was made from, and that name tells the camera. */
static void choose_tum_intrinsics(const char *list, relief_sensor_config *camera) {
    static const struct {
        const char *name;
        float intrinsics[4];
    } cameras[] = {{"", {525, 525, 319.5f, 239.5f}}, /* matches every list; TUM advises these as the default */
                   {"freiburg1", {517.3f, 516.5f, 318.6f, 255.3f}},
                   {"freiburg2", {520.9f, 521.0f, 325.1f, 249.7f}},
                   {"freiburg3", {535.4f, 539.2f, 320.1f, 247.6f}}};
    for (int i = 0; i < LENGTH(cameras); i++)
        if (strstr(list, cameras[i].name))
            memcpy(&camera->intrinsics, cameras[i].intrinsics, sizeof camera->intrinsics);
}

static relief_status read_tum_rig(const char *marker_path, rig_file *file, relief_error *error) {
    int sensor;
    TRY(relief_rig_sensor(file, "camera", RELIEF_SENSOR_DEPTH, &sensor, error));
    TRY(relief_path_in("", marker_path, file->sensors[sensor].frames, error));
    TRY(relief_path_beside(marker_path, "groundtruth.txt", file->poses, error));
    if (access(file->poses, F_OK) != 0) *file->poses = '\0';

    relief_sensor_config *camera = &file->rig.sensors[sensor].config;
    camera->depth_scale = 1.0f / TUM_UNITS_A_METRE;
    buffer list = {0};
    relief_status status = relief_read_file(marker_path, LARGEST_FILE, &list, error);
    if (status == RELIEF_OK)
        choose_tum_intrinsics(list.data, camera);
    else
        relief_error_prefix(error, "%s", marker_path);
    relief_buffer_free(&list);
    return status;
}

static relief_status read_kitti_rig(const char *marker_path, rig_file *file, relief_error *error) {
    int sensor;
    TRY(relief_rig_sensor(file, "lidar", RELIEF_SENSOR_LIDAR, &sensor, error));
    relief_sensor_config *lidar = &file->rig.sensors[sensor].config;
    lidar->mount[2] = KITTI_LIDAR_HEIGHT;
    lidar->min_range = KITTI_MIN_RANGE;
    return relief_path_beside(marker_path, "times.txt", file->sensors[sensor].frames, error);
}

/* SemanticKITTI puts poses.txt in the sequence. KITTI itself keeps poses/NN.txt apart from sequences/NN. */
static bool find_kitti_poses(const char *marker_path, path_text path) {
    if (exists_beside(marker_path, "poses.txt", path)) return true;
    path_text folder;
    path_text real_folder;
    if (relief_path_beside(marker_path, ".", folder, NULL) != RELIEF_OK || !realpath(folder, real_folder)) return false;
    path_text name;
    snprintf(name, sizeof name, "../../poses/%s.txt", basename(real_folder));
    return exists_beside(marker_path, name, path);
}

/* KITTI's poses are of the left camera, whose y points down. They become poses of a base on the road under the lidar,
 * relative to where that base starts. */
static relief_status read_kitti_poses(const char *marker_path, folder_index *index, relief_error *error) {
    path_text poses_path;
    if (index->skips_poses || pose_count(&index->poses) || !find_kitti_poses(marker_path, poses_path)) return RELIEF_OK;
    path_text calibration_path;
    relief_pose lidar_in_camera;
    TRY(relief_path_beside(marker_path, "calib.txt", calibration_path, error));
    TRY(relief_read_kitti_calibration(calibration_path, &lidar_in_camera, error));
    const listed_frame *frames = index->frames.data;
    TRY(relief_read_kitti_poses(poses_path, index->frames.size / sizeof *frames, &index->poses.poses, &index->cut,
                                error));

    relief_pose base_in_lidar = {0, {0, 0, -KITTI_LIDAR_HEIGHT}, {0, 0, 0, 1}};
    relief_pose base_in_camera = relief_pose_compose(&lidar_in_camera, &base_in_lidar);
    relief_pose camera_in_base = relief_pose_invert(&base_in_camera);
    relief_pose *poses = index->poses.poses.data;
    for (size_t i = 0; i < pose_count(&index->poses); i++) {
        relief_pose base_in_first_camera = relief_pose_compose(&poses[i], &base_in_camera);
        poses[i] = relief_pose_compose(&camera_in_base, &base_in_first_camera);
        poses[i].time = frames[i].pose.time;
    }
    index->poses.first_time = frames[0].pose.time;
    return RELIEF_OK;
}

/* The scans are numbered in the order of their times. */
static relief_status read_kitti_lists(const char *marker_path, folder_index *index, relief_error *error) {
    typedef char scan_name[40];
    TRY(relief_read_kitti_times(index->file.sensors[0].frames, &index->frames, &index->cut, error));
    listed_frame *frames = index->frames.data;
    size_t count = index->frames.size / sizeof *frames;
    TRY(relief_buffer_resize(&index->names[0], count * sizeof(scan_name), error));
    scan_name *names = index->names[0].data;
    for (size_t i = 0; i < count; i++) {
        snprintf(names[i], sizeof(scan_name), "velodyne/%06zu.bin", i);
        frames[i].name = names[i];
    }
    return read_kitti_poses(marker_path, index, error);
}

/* The scans' names are relative to `frames`, as they would be to a list. */
static relief_status make_rig_for_scans(const char *marker_path, rig_file *file, relief_error *error) {
    int sensor;
    TRY(relief_rig_sensor(file, "lidar", RELIEF_SENSOR_LIDAR, &sensor, error));
    return relief_path_beside(marker_path, ".", file->sensors[sensor].frames, error);
}

static relief_status list_scans(const char *marker_path, folder_index *index, relief_error *error) {
    path_text folder;
    bool has_stamps;
    TRY(relief_path_beside(marker_path, ".", folder, error));
    TRY(relief_list_scans(folder, &index->names[0], &index->frames, &has_stamps, error));
    index->has_assumed_stamps = !has_stamps;
    bool needs_stamps = pose_count(&index->poses) || *index->file.imu.rows || index->file.rig.sensor_count > 1;
    if (has_stamps || !needs_stamps) return RELIEF_OK;
    return REFUSE(error,
                  "%s: the scans' names are no times, so poses, an IMU or other frames cannot be matched to them. List "
                  "their times in a rig.yaml",
                  folder);
}

static const folder_layout scans_only = {.read_rig = make_rig_for_scans, .read_lists = list_scans};

static const folder_layout layouts[] = {
    {.marker = "rig.yaml", .read_rig = read_own_rig},
    {.marker = "velodyne", .read_rig = read_kitti_rig, .read_lists = read_kitti_lists},
    {.marker = "depth.txt", .read_rig = read_tum_rig, .times_are_rounded = true},
};

const folder_layout *relief_folder_layout(const char *folder, path_text marker_path) {
    for (int i = 0; i < LENGTH(layouts); i++)
        if (relief_folder_holds(folder, layouts[i].marker, marker_path)) return &layouts[i];
    relief_path_in(folder, layouts[0].marker, marker_path, NULL);
    return relief_holds_scans(folder) ? &scans_only : &layouts[0];
}
