/* rig.yaml, and the settings that go over it. */
#ifndef RELIEF_IO_RIG_FILE_H
#define RELIEF_IO_RIG_FILE_H

#include <relief/rig.h>

#include "io/buffer.h"

typedef struct rig_file {
    relief_rig rig;
    path_text poses, frames[RELIEF_MAX_SENSORS];
    size_t sensor_lines[RELIEF_MAX_SENSORS];
} rig_file;

/* Each of these adds to what the rig already holds. Sensors are matched by name. */
relief_status relief_rig_read(rig_file *file, const char *path, relief_error *error);
relief_status relief_rig_set(rig_file *file, const char *assignment, relief_error *error);

#endif
