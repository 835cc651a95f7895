/* Reads rig.yaml, and applies the user's --config file and --set assignments on top of it. */
#ifndef RELIEF_FORMATS_RIG_RIG_FILE_H
#define RELIEF_FORMATS_RIG_RIG_FILE_H

#include <relief/io.h>

#include "formats/bag/bag.h"
#include "formats/rig/layer_list.h"

/* What to do with the VIEWPOINT of a PCD scan. */
typedef enum viewpoint_use { VIEWPOINT_AUTO, VIEWPOINT_APPLY, VIEWPOINT_IGNORE, VIEWPOINT_USES } viewpoint_use;

static inline const char *sensor_type_name(relief_sensor_type type) {
    if (type == RELIEF_SENSOR_IMAGE) return "image";
    return type == RELIEF_SENSOR_DEPTH ? "depth" : "lidar";
}

/* Says where a sensor's frames come from: a list of files, or a ROS topic. */
typedef struct sensor_source {
    path_text frames;
    char topic[MAX_NAME_BYTES];
    char camera_info[MAX_NAME_BYTES];
    char frame[MAX_NAME_BYTES];
    viewpoint_use viewpoint;
    supplied_layers layers;
    size_t line;    /* where the sensor starts in the rig's file */
    bool has_mount; /* a mount that the user gave overrides the one in /tf */
} sensor_source;

#define NO_IMU_TOPIC "none" /* as the IMU's topic, it turns off the search for one */

/* Says where the IMU's samples come from: a file, or a ROS topic. */
typedef struct imu_source {
    path_text rows;
    char topic[MAX_NAME_BYTES];
    double mount[7]; /* all zeros until it is given or discovered */
} imu_source;

static inline bool has_imu_mount(const imu_source *imu) {
    return imu->mount[3] != 0 || imu->mount[4] != 0 || imu->mount[5] != 0 || imu->mount[6] != 0;
}

/* Each name is empty until it is given or discovered. */
typedef struct ros_settings {
    char topics[4 * MAX_NAME_BYTES]; /* separated by commas */
    char pose_topic[MAX_NAME_BYTES];
    char odometry_frame[MAX_NAME_BYTES];
    char base_frame[MAX_NAME_BYTES];
} ros_settings;

typedef struct rig_file {
    relief_rig rig;
    relief_robot_description robot;
    path_text poses;
    sensor_source sensors[RELIEF_MAX_SENSORS];
    ros_settings ros;
    imu_source imu;
} rig_file;

/* Adds a file's settings to what `file` already holds. Sensors are matched by name. */
relief_status relief_rig_read(rig_file *file, const char *path, relief_error *error);

/* Applies the options' file, and their assignments except those of the form sensors.NAME.key=value. */
relief_status relief_rig_apply(rig_file *file, const relief_recording_options *options, relief_error *error);

/* Applies the assignments of the form sensors.NAME.key=value. An unknown sensor fails with the status `if_absent`. */
relief_status relief_rig_apply_to_sensors(rig_file *file, const relief_recording_options *options,
                                          relief_status if_absent, relief_error *error);

/* Applies to `config` what the options set of a table whose keys may stand in rig.yaml. */
relief_status relief_rig_read_part(const relief_recording_options *options, const relief_setting *table, void *config,
                                   relief_error *error);

/* Like relief_read_settings_and_robot. If the options' file lists layers, they replace `layers`. */
relief_status relief_read_for_command(const relief_recording_options *options, const relief_setting *table,
                                      void *config, relief_robot_description *robot, relief_attribute_config *layers,
                                      relief_error *error);

/* Finds a sensor by name, or adds it with the defaults of its type. */
relief_status relief_rig_sensor(rig_file *file, const char *name, relief_sensor_type type, int *sensor,
                                relief_error *error);

#endif
