/* Reads a rig for a program that brings its own frames. */
#include <relief/rig_io.h>
#include <stdlib.h>

#include "formats/rig/rig_file.h"

relief_status relief_read_rig(const relief_recording_options *options, relief_rig *rig, relief_robot_description *robot,
                              relief_error *error) {
    rig_file *file = calloc(1, sizeof *file);
    if (!file) return OUT_OF_MEMORY(error);
    file->rig.config = relief_map_default_config();
    relief_status status = relief_rig_apply(file, options, error);
    if (status == RELIEF_OK) status = relief_rig_apply_to_sensors(file, options, RELIEF_BAD_INPUT, error);
    *rig = file->rig;
    *robot = file->robot;
    free(file);
    return status;
}
