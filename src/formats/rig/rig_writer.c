/* Prints a starting rig.yaml. It is printed and not emitted by libyaml, which cannot write comments. */
#include "formats/rig/rig_writer.h"

#include "base/json.h"

/* Jansson quotes the name, since a JSON string is a YAML string too. An empty name is left out. */
static void write_name(FILE *file, const char *key, const char *name) {
    if (!*name) return;
    json_t *quoted = json_of_text(name);
    fprintf(file, "%s: ", key);
    json_dumpf(quoted, file, JSON_ENCODE_ANY);
    fputc('\n', file);
    json_decref(quoted);
}

/* What the recording itself gives is written as a comment, so that the file still fits when a calibration changes. */
static void write_sensor(FILE *file, const rig_file *rig, int sensor) {
    const relief_sensor_config *config = &rig->rig.sensors[sensor].config;
    const double *mount = config->mount;
    write_name(file, "- name", rig->rig.sensors[sensor].name);
    fprintf(file, "  type: %s\n", sensor_type_name(config->type));
    write_name(file, "  topic", rig->sensors[sensor].topic);
    const supplied_layers *layers = &rig->sensors[sensor].layers;
    if (layers->is_given) fputs(layers->count ? "  layers:\n" : "  layers: []\n", file);
    for (int i = 0; i < layers->count; i++)
        fprintf(file, "  - \"%s\"\n", layers->names[i]);
    fprintf(file, "  min_range: %g\n", config->min_range);
    fprintf(file, "  max_range: %g\n", config->max_range);
    fprintf(file, "  %smount: [%.9g, %.9g, %.9g, %.9g, %.9g, %.9g, %.9g]    # x y z qx qy qz qw, in the base frame\n",
            rig->sensors[sensor].has_mount ? "" : "# ", mount[0], mount[1], mount[2], mount[3], mount[4], mount[5],
            mount[6]);
    if (config->type == RELIEF_SENSOR_LIDAR) return;
    if (config->type == RELIEF_SENSOR_DEPTH) fprintf(file, "  # depth_scale: %g\n", config->depth_scale);
    fprintf(file, "  # intrinsics: {fx: %.7g, fy: %.7g, cx: %.7g, cy: %.7g}\n", config->intrinsics.fx,
            config->intrinsics.fy, config->intrinsics.cx, config->intrinsics.cy);
}

void relief_write_starting_rig(FILE *file, const rig_file *rig) {
    const relief_map_config *config = &rig->rig.config;
    fprintf(file,
            "# For --config. `relief settings` lists all that can go here.\n"
            "robot:\n"
            "  height: %g\n"
            "  max_step: %g\n"
            "  max_slope_deg: %g\n"
            "  # footprint: [1.2, 0.8]    # with base_height, this gives the ground under the robot\n"
            "  # base_height: 0.1\n"
            "map: {resolution: %g, size: %g}\n",
            config->robot.height, config->robot.max_step, config->robot.max_slope_deg, config->map.resolution,
            config->map.size);
    if (*rig->ros.odometry_frame || *rig->ros.base_frame) fputs("ros:\n", file);
    write_name(file, "  pose_topic", rig->ros.pose_topic);
    write_name(file, "  odometry_frame", rig->ros.odometry_frame);
    write_name(file, "  base_frame", rig->ros.base_frame);
    relief_write_layer_list(file, &config->attributes);
    if (rig->rig.sensor_count) fputs("sensors:\n", file);
    for (int i = 0; i < rig->rig.sensor_count; i++)
        write_sensor(file, rig, i);
}
