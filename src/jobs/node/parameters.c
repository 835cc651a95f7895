/* Lists the settings in use, with what rig discovery has found. A setting that has no value is left out. */
#include "jobs/node/parameters.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/c_locale.h"
#include "base/portable.h"
#include "formats/rig/robot_description.h"

/* Without memory the list is only shorter, which is no reason to stop mapping. */
static void add(buffer *list, const char *prefix, const char *name, node_parameter parameter) {
    snprintf(parameter.name, sizeof parameter.name, "%s%s", prefix, name);
    relief_buffer_append(list, &parameter, sizeof parameter, NULL);
}

static void add_text(buffer *list, const char *prefix, const char *name, const char *text, const char *help) {
    if (*text)
        add(list, prefix, name, (node_parameter){.type = PARAMETER_STRING, .text = text, .help = help, .unit = ""});
}

/* Going through text keeps the float 0.1 from coming out as 0.10000000149. */
static double number_of(const relief_setting *setting, const void *config, int index) {
    USE_C_LOCALE;
    double value = relief_setting_get(setting, config, index);
    if (setting->type != RELIEF_SETTING_FLOAT) return value;
    char text[32];
    snprintf(text, sizeof text, "%.7g", value);
    return strtod(text, NULL);
}

static void add_setting(buffer *list, const char *prefix, const relief_setting *setting, const void *config) {
    node_parameter added = {.type = setting->type == RELIEF_SETTING_INT ? PARAMETER_INTEGER : PARAMETER_DOUBLE,
                            .count = min_int(setting->count, MAX_PARAMETER_NUMBERS),
                            .help = setting->help,
                            .unit = setting->unit};
    for (int i = 0; i < added.count; i++)
        added.numbers[i] = number_of(setting, config, i);
    if (isnan(added.numbers[0])) return;
    if (added.count > 1) added.type = PARAMETER_DOUBLE_ARRAY;
    if (setting->choices) {
        added.type = PARAMETER_STRING;
        added.text = setting->choices[(int)added.numbers[0]];
    }
    add(list, prefix, setting->name, added);
}

static void add_sensor(buffer *list, const rig_file *file, int sensor) {
    char prefix[2 * sizeof file->rig.sensors->name];
    snprintf(prefix, sizeof prefix, "sensors.%s.", file->rig.sensors[sensor].name);
    for (const relief_setting *setting = relief_sensor_settings(); setting->name; setting++)
        add_setting(list, prefix, setting, &file->rig.sensors[sensor].config);
    const sensor_source *source = &file->sensors[sensor];
    add_text(list, prefix, "topic", source->topic, "the sensor's clouds or depth images");
    add_text(list, prefix, "camera_info", source->camera_info, "where a camera's intrinsics come from");
    add_text(list, prefix, "frame", source->frame, "the sensor's frame in /tf");
}

/* The mapper holds a shortened footprint, so the one that the user gave is shown. A resumed map has its own settings.
 */
static void add_mapper(buffer *list, const relief_node *node, const rig_file *file) {
    relief_map_config config = node->mapping ? relief_mapping_rig(node->mapping)->config : file->rig.config;
    relief_robot_apply(&file->robot, relief_map_settings(), &config, NULL);
    for (const relief_setting *setting = relief_map_settings(); setting->name; setting++)
        add_setting(list, "", setting, &config);
}

static const buffer *list_parameters(void *owner) {
    relief_node *node = owner;
    buffer *list = &node->parameters;
    const rig_file *file = node->sync.has_rig ? &node->sync.rig.file : &node->sync.given;
    list->size = 0;
    add(list, "", "use_sim_time",
        (node_parameter){
            .type = PARAMETER_BOOL, .numbers = {node->uses_sim_time}, .help = "take the time from /clock", .unit = ""});
    add_mapper(list, node, file);
    for (const relief_setting *setting = relief_navigator_settings(); node->driving && setting->name; setting++)
        if (!relief_setting_named(relief_map_settings(), setting->name))
            add_setting(list, "", setting, &node->driving->config);
    add_text(list, "ros.", "topics", file->ros.topics, "the clouds and depth images to map");
    add_text(list, "ros.", "pose_topic", file->ros.pose_topic, "the messages that the poses come from");
    add_text(list, "ros.", "odometry_frame", file->ros.odometry_frame, "the fixed frame that the map is made in");
    add_text(list, "ros.", "base_frame", file->ros.base_frame, "the robot's own frame");
    for (int i = 0; i < file->rig.sensor_count; i++)
        add_sensor(list, file, i);
    return list;
}

relief_status relief_node_offer_parameters(relief_node *node, relief_error *error) {
    node->parameter_source = (parameter_source){list_parameters, node};
    for (int i = 0; i < PARAMETER_SERVICE_COUNT; i++)
        TRY(relief_participant_add_service(node->participant, &relief_parameter_services[i], &node->parameter_source,
                                           error));
    return RELIEF_OK;
}
