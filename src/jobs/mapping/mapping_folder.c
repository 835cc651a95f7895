/* Writes the folder of a mapping. To add a file to it, give the file a row in write_folder. */
#include <stdlib.h>
#include <string.h>

#include "base/portable.h"
#include "files/output.h"
#include "formats/ply/voxel_writer.h"
#include "formats/poses/pose_writer.h"
#include "formats/rig/layer_list.h"
#include "formats/rig/robot_description.h"
#include "jobs/mapping/drops.h"
#include "jobs/mapping/layer_file.h"
#include "jobs/mapping/mapping.h"
#include "jobs/mapping/nav2_export.h"
#include "jobs/mapping/summary.h"
#include "jobs/picture_file.h"
#include "view/map_picture.h"
#include "view/report_map.h"

/* Gives the sensor that lost the most valid returns to one cause, or else the first that had any return. It gives -1 if
 * none had a return. */
static int sensor_to_blame(const relief_mapping *mapping) {
    int sensor = 0;
    uint64_t max_dropped = 0;
    for (int i = 0; i < mapping->rig.sensor_count; i++) {
        const uint64_t *dropped = mapping->totals.sensors[i].dropped;
        relief_drop cause = main_drop_cause(dropped);
        if (cause == RELIEF_DROP_INVALID || dropped[cause] <= max_dropped) continue;
        max_dropped = dropped[cause];
        sensor = i;
    }
    for (; sensor < mapping->rig.sensor_count; sensor++)
        if (mapping->totals.sensors[sensor].returns) return sensor;
    return -1;
}

static relief_status explain_missing_ground(const relief_mapping *mapping, int sensor, relief_error *error) {
    return FAIL(error, RELIEF_NO_RESULT,
                "the map is empty: none of the %llu returns of %s that were used lies on ground under it. Check its "
                "mount and the poses: it may be upside down, or face the sky",
                (unsigned long long)mapping->totals.sensors[sensor].used, mapping->rig.sensors[sensor].name);
}

static relief_status explain_empty_map(const relief_mapping *mapping, relief_error *error) {
    for (int i = 0; i < mapping->rig.sensor_count; i++)
        if (mapping->totals.sensors[i].used) return explain_missing_ground(mapping, i, error);
    int sensor = sensor_to_blame(mapping);
    if (sensor < 0) return FAIL(error, RELIEF_NO_RESULT, "the map is empty: no frame held a point");
    const relief_sensor_totals *totals = &mapping->totals.sensors[sensor];
    relief_drop cause = main_drop_cause(totals->dropped);
    return FAIL(error, RELIEF_NO_RESULT, "the map is empty: %.0f%% of the returns of %s %s",
                100.0 * (double)totals->dropped[cause] / (double)totals->returns, mapping->rig.sensors[sensor].name,
                relief_drop_label(cause).meaning);
}

static relief_status write_picture(FILE *file, const void *context, relief_error *error) {
    const relief_mapping *mapping = context;
    canvas picture;
    TRY(relief_draw_map(mapping->survey, mapping->route.data, route_length(mapping), &picture, error));
    relief_status status = relief_write_canvas(&picture, file, error);
    relief_canvas_free(&picture);
    return status;
}

static relief_status write_page(FILE *file, const void *context, relief_error *error) {
    const relief_mapping *mapping = context;
    map_report report = {.title = *mapping->title ? mapping->title : NULL,
                         .survey = mapping->survey,
                         .rig = &mapping->rig,
                         .history = mapping->is_cloud ? NULL : &mapping->history,
                         .route = mapping->route.data,
                         .route_length = route_length(mapping),
                         .metres = mapping->totals.metres,
                         .traced = mapping->returns.frames,
                         .last_time = mapping->totals.last_time,
                         .height_error = mapping->totals.height_error};
    found_poses poses;
    buffer loop_ends = {0};
    if (mapping->odometry.placed) report.poses = &poses;
    relief_status status = relief_report_odometry(&mapping->odometry, &poses, &loop_ends, error);
    if (status == RELIEF_OK) status = relief_write_map_report(&report, file, error);
    relief_buffer_free(&loop_ends);
    return status;
}

static void count_voxel(const relief_voxel *voxel, void *context) {
    (void)voxel;
    size_t *count = context;
    *count += 1;
}

static void write_voxel(const relief_voxel *voxel, void *file) { relief_write_voxel(file, voxel); }

static relief_status write_voxels(FILE *file, const void *context, relief_error *error) {
    const relief_mapping *mapping = context;
    size_t count = 0;
    TRY(relief_map_voxels(mapping->map, count_voxel, &count, error));
    relief_write_voxel_header(file, count);
    return relief_map_voxels(mapping->map, write_voxel, file, error);
}

static relief_status write_robot(FILE *file, const void *context, relief_error *error) {
    (void)error;
    const relief_mapping *mapping = context;
    relief_write_robot(file, &mapping->robot, &mapping->rig.config);
    relief_write_layer_list(file, &mapping->rig.config.attributes);
    return RELIEF_OK;
}

static relief_status write_trajectory(FILE *file, const void *context, relief_error *error) {
    (void)error;
    const relief_mapping *mapping = context;
    relief_write_poses(file, mapping->trajectory.data, mapping->trajectory.size / sizeof(relief_pose));
    return RELIEF_OK;
}

/* This is the last file. The survey remembers a failed read, so an empty read reports any that a writer ignored. */
static relief_status write_summary_and_check_survey(FILE *file, const void *context, relief_error *error) {
    const relief_mapping *mapping = context;
    TRY(relief_write_summary(file, mapping, error));
    return relief_survey_read(mapping->survey, RELIEF_LAYER_COST, (relief_region){0}, NULL, error);
}

static relief_status write_folder(const relief_mapping *mapping, const tiling *tiles, const char *folder,
                                  relief_error *error) {
    const output_file other_files[] = {
        {"map.png", write_picture, mapping},
        {"index.html", write_page, mapping},
        {"voxels.ply", write_voxels, mapping},
        {OCCUPANCY_FILE, relief_export_nav2_image, tiles},
        {"map.yaml", relief_export_nav2_yaml, tiles},
        {MAP_ROBOT_FILE, write_robot, mapping},
        {"trajectory.txt", write_trajectory, mapping},
        {"odometry.csv", relief_write_odometry_log, &mapping->odometry},
        {"summary.json", write_summary_and_check_survey, mapping},
    };
    enum { MAX_LAYERS = RELIEF_LAYER_COUNT + RELIEF_MAX_ATTRIBUTE_LAYERS };
    output_file files[MAX_LAYERS + LENGTH(other_files)];
    _Static_assert(LENGTH(files) <= MAX_OUTPUT_FILES, "raise MAX_OUTPUT_FILES");
    relief_attribute_layer attributes[RELIEF_MAX_ATTRIBUTE_LAYERS];
    int count = RELIEF_LAYER_COUNT + relief_attribute_layers(&mapping->rig.config.attributes, attributes);
    layer_file layers[MAX_LAYERS];
    char layer_names[MAX_LAYERS][NAME_MAX + 1];
    for (int i = 0; i < count; i++) {
        const relief_attribute_layer *attribute = i < RELIEF_LAYER_COUNT ? NULL : &attributes[i - RELIEF_LAYER_COUNT];
        snprintf(layer_names[i], sizeof *layer_names, "%.48s.tif",
                 attribute ? attribute->name : relief_layer_describe(i).name);
        layers[i] = (layer_file){tiles, &mapping->system, attribute ? RELIEF_LAYER_COUNT : i, attribute};
        files[i] = (output_file){layer_names[i], relief_write_layer_file, &layers[i]};
    }
    memcpy(files + count, other_files, sizeof other_files);
    return relief_write_folder(folder, files, count + LENGTH(other_files), error);
}

relief_status relief_mapping_check(relief_mapping *mapping, relief_error *error) {
    TRY(relief_survey_capture(mapping->survey, error));
    relief_region extent = relief_survey_extent(mapping->survey);
    /* The ground under the robot is known without any return, but that alone is not a map. */
    uint64_t used = 0;
    for (int i = 0; i < mapping->rig.sensor_count; i++)
        used += mapping->totals.sensors[i].used;
    if (used == 0 || extent.width == 0) return explain_empty_map(mapping, error);
    TRY_AT(relief_check_map_span((double)extent.width, (double)extent.height, error), error,
           "the poses may have jumped");
    return RELIEF_OK;
}

relief_status relief_mapping_write(relief_mapping *mapping, const char *folder, relief_error *error) {
    TRY(relief_mapping_check(mapping, error));
    tiling tiles;
    TRY(relief_tile_survey(mapping->survey, &tiles, error));
    relief_status status = write_folder(mapping, &tiles, folder, error);
    free(tiles.has_data);
    return status;
}
