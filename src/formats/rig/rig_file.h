/* rig.yaml, and the settings that go over it. */
#ifndef RELIEF_FORMATS_RIG_RIG_FILE_H
#define RELIEF_FORMATS_RIG_RIG_FILE_H

#include <relief/io.h>

#include "formats/bag/bag.h"

typedef struct sensor_source {
    path_text frames;
    char topic[LONGEST_NAME], camera_info[LONGEST_NAME], frame[LONGEST_NAME];
    size_t line; /* of the rig's file */
    bool has_mount;
} sensor_source;

/* Each is empty until it is given or found. */
typedef struct ros_settings {
    char topics[4 * LONGEST_NAME]; /* with commas between */
    char pose_topic[LONGEST_NAME], odometry_frame[LONGEST_NAME], base_frame[LONGEST_NAME];
} ros_settings;

typedef struct rig_file {
    relief_rig rig;
    path_text poses;
    sensor_source sensors[RELIEF_MAX_SENSORS];
    ros_settings ros;
} rig_file;

/* Each of these adds to what the rig already holds. Sensors are matched by name. */
relief_status relief_rig_read(rig_file *file, const char *path, relief_error *error);

/* The options' file and settings, but for those of the form sensors.NAME.key=value. */
relief_status relief_rig_apply(rig_file *file, const relief_recording_options *options, relief_error *error);
/* Those settings. One that names a sensor which the rig lacks fails with `if_absent`. */
relief_status relief_rig_apply_to_sensors(rig_file *file, const relief_recording_options *options,
                                          relief_status if_absent, relief_error *error);

/* Finds a sensor, or adds it with its type's defaults. */
relief_status relief_rig_sensor(rig_file *file, const char *name, relief_sensor_type type, int *sensor,
                                relief_error *error);

#endif
