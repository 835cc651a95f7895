/* Reads a rig for a program that brings its own frames. */
#include "formats/rig/read_rig.h"

#include <relief/rig_io.h>
#include <stdlib.h>
#include <string.h>

static relief_status read_over_defaults(const relief_recording_options *options, rig_file *file, relief_error *error) {
    file->rig.config = relief_map_default_config();
    TRY(relief_rig_apply(file, options, error));
    return relief_rig_apply_to_sensors(file, options, RELIEF_BAD_INPUT, error);
}

relief_status relief_read_rig(const relief_recording_options *options, relief_rig *rig, relief_robot_description *robot,
                              relief_error *error) {
    rig_file *file = calloc(1, sizeof *file);
    if (!file) return OUT_OF_MEMORY(error);
    relief_status status = read_over_defaults(options, file, error);
    *rig = file->rig;
    *robot = file->robot;
    free(file);
    return status;
}

relief_odometry_config relief_rig_odometry_config(const rig_file *file, const relief_sensor_config *lidar,
                                                  bool is_live) {
    const relief_robot *robot = &file->rig.config.robot;
    relief_odometry_config config = relief_odometry_default_config();
    memcpy(config.lidar.mount, lidar->mount, sizeof lidar->mount);
    config.lidar.min_range = lidar->min_range;
    config.lidar.max_range = lidar->max_range;
    if (has_imu_mount(&file->imu)) memcpy(config.imu.mount, file->imu.mount, sizeof file->imu.mount);
    config.body_count = robot->body_count;
    memcpy(config.body, robot->body, sizeof robot->body);
    config.keep_level = is_live;
    config.simd = file->rig.config.compute.simd;
    return config;
}

static relief_status find_first_lidar(const relief_rig *rig, relief_sensor_config *lidar, relief_error *error) {
    *lidar = relief_sensor_default_config(RELIEF_SENSOR_LIDAR);
    for (int i = 0; i < rig->sensor_count; i++) {
        if (rig->sensors[i].config.type != RELIEF_SENSOR_LIDAR) continue;
        *lidar = rig->sensors[i].config;
        return RELIEF_OK;
    }
    return rig->sensor_count ? REFUSE(error, "the odometry needs a lidar among the sensors") : RELIEF_OK;
}

relief_status relief_read_odometry_config(const relief_recording_options *options, relief_odometry_config *config,
                                          relief_error *error) {
    rig_file *file = calloc(1, sizeof *file);
    if (!file) return OUT_OF_MEMORY(error);
    relief_sensor_config lidar;
    relief_status status = read_over_defaults(options, file, error);
    if (status == RELIEF_OK) status = find_first_lidar(&file->rig, &lidar, error);
    if (status == RELIEF_OK) *config = relief_rig_odometry_config(file, &lidar, true);
    free(file);
    return status;
}
