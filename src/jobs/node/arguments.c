/* A ROS parameter is a setting under the same name, and goes over those of --config and --set. */
#include "jobs/node/arguments.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/portable.h"

#define SIM_TIME_PREFIX "use_sim_time="

/* How the reader of settings starts its message about a key that it lacks. */
#define UNKNOWN_KEY_MESSAGE "there is no setting"

static bool starts_with(const char *text, const char *start) { return strncasecmp(text, start, strlen(start)) == 0; }

static relief_status read_sim_time(relief_node *node, const char *value, relief_error *error) {
    static const char *const no_and_yes[][2] = {{"false", "true"}, {"no", "yes"}, {"off", "on"}};
    for (int i = 0; i < LENGTH(no_and_yes); i++) {
        node->uses_sim_time = strcasecmp(value, no_and_yes[i][1]) == 0;
        if (node->uses_sim_time || strcasecmp(value, no_and_yes[i][0]) == 0) return RELIEF_OK;
    }
    return REFUSE(error, "use_sim_time is \"%.40s\", but must be true or false", value);
}

/* A sensor's setting is applied once the sensor has been found, so a topic's name in it is resolved here. */
static relief_status resolve_sensor_topic(relief_node *node, char *assignment, relief_error *error) {
    char *value = strchr(assignment, '=');
    if (!value || !starts_with(assignment, "sensors.")) return RELIEF_OK;
    *value = '\0';
    bool names_topic = relief_has_suffix(assignment, "topic") || relief_has_suffix(assignment, ".camera_info");
    *value++ = '=';
    const char *start = value + strspn(value, " '\"");
    size_t length = strcspn(start, "'\"");
    size_t room = MAX_ASSIGNMENT_BYTES - (size_t)(value - assignment);
    if (!names_topic || !length || length >= sizeof(ros_name) || room < sizeof(ros_name)) return RELIEF_OK;
    ros_name name = "";
    memcpy(name, start, length);
    relief_resolve_name(&node->arguments.names, name, value);
    return relief_scope_name(&node->scope, value, error);
}

static relief_status add_setting(relief_node *node, const char *assignment, relief_error *error) {
    char *copy = malloc(strlen(assignment) + MAX_ASSIGNMENT_BYTES);
    if (!copy) return OUT_OF_MEMORY(error);
    stpcpy(copy, assignment);
    relief_status status = relief_buffer_append(&node->settings, &copy, sizeof copy, error);
    if (status == RELIEF_OK)
        return strlen(copy) < MAX_ASSIGNMENT_BYTES ? resolve_sensor_topic(node, copy, error) : status;
    free(copy);
    return status;
}

/* The parameter is tried on `trial`, so that an error can name the place that it came from. */
static relief_status add_parameter(relief_node *node, const ros_parameter *parameter, rig_file *trial,
                                   relief_error *error) {
    const char *assignment = parameter->assignment;
    if (starts_with(assignment, SIM_TIME_PREFIX))
        return read_sim_time(node, assignment + strlen(SIM_TIME_PREFIX), error);
    relief_error cause;
    relief_status status =
        relief_rig_apply(trial, &(relief_recording_options){.settings = &assignment, .setting_count = 1}, &cause);
    if (status == RELIEF_OK) return add_setting(node, assignment, error);
    if (!parameter->is_shared || !strstr(cause.message, UNKNOWN_KEY_MESSAGE))
        return FAIL(error, status, "%s", cause.message);
    relief_add_note(&node->argument_notes, "%s:%zu is left to other nodes: %s\n", parameter->file, parameter->line,
                    strstr(cause.message, UNKNOWN_KEY_MESSAGE));
    return RELIEF_OK;
}

static relief_status add_parameters(relief_node *node, rig_file *trial, relief_error *error) {
    const ros_parameter *parameters = node->arguments.parameters.data;
    for (size_t i = 0; i < node->arguments.parameters.size / sizeof *parameters; i++) {
        relief_status status = add_parameter(node, &parameters[i], trial, error);
        if (status != RELIEF_OK && parameters[i].file)
            relief_error_prefix(error, "%s:%zu", parameters[i].file, parameters[i].line);
        TRY(status);
    }
    return RELIEF_OK;
}

static relief_status gather_settings(relief_node *node, const relief_recording_options *given, relief_error *error) {
    for (size_t i = 0; i < given->setting_count; i++)
        TRY(add_setting(node, given->settings[i], error));
    rig_file *trial = calloc(1, sizeof *trial);
    if (!trial) return OUT_OF_MEMORY(error);
    relief_status status = add_parameters(node, trial, error);
    free(trial);
    node->own_options = *given;
    node->own_options.settings = node->settings.data;
    node->own_options.setting_count = node->settings.size / sizeof(char *);
    node->options = &node->own_options;
    return status;
}

/* ---- The topics that the rig names ---- */

/* `name` has room for a ros_name, and may be empty. */
static relief_status resolve_topic(relief_node *node, char *name, relief_error *error) {
    if (!*name) return RELIEF_OK;
    relief_resolve_name(&node->arguments.names, name, name);
    return relief_scope_name(&node->scope, name, error);
}

static relief_status resolve_topic_list(relief_node *node, ros_settings *ros, relief_error *error) {
    char list[sizeof ros->topics];
    memcpy(list, ros->topics, sizeof list);
    size_t used = 0;
    char *rest;
    for (const char *given = strtok_r(list, ",", &rest); given; given = strtok_r(NULL, ",", &rest)) {
        ros_name name = "";
        append_to_name(name, given);
        TRY(resolve_topic(node, name, error));
        used += (size_t)snprintf(ros->topics + used, sizeof ros->topics - used, "%s%s", used ? "," : "", name);
        if (used >= sizeof ros->topics) return REFUSE(error, "ros.topics is too long with the namespace in each name");
    }
    return RELIEF_OK;
}

/* The node finds its inputs by their types, so they have no names to remap. These three stand in for them. */
static void use_remapped_inputs(const ros_names *names, rig_file *rig) {
    if (!*rig->ros.pose_topic && relief_is_remapped(names, "odom")) stpcpy(rig->ros.pose_topic, "odom");
    bool names_a_sensor = *rig->ros.topics;
    for (int i = 0; i < rig->rig.sensor_count; i++)
        names_a_sensor |= *rig->sensors[i].topic != '\0';
    if (names_a_sensor) return;
    snprintf(rig->ros.topics, sizeof rig->ros.topics, "%s%s", relief_is_remapped(names, "points") ? "points," : "",
             relief_is_remapped(names, "depth") ? "depth" : "");
}

static relief_status resolve_topics(relief_node *node, rig_file *rig, relief_error *error) {
    use_remapped_inputs(&node->arguments.names, rig);
    TRY(resolve_topic_list(node, &rig->ros, error));
    TRY(resolve_topic(node, rig->ros.pose_topic, error));
    if (strcmp(rig->imu.topic, NO_IMU_TOPIC) != 0) TRY(resolve_topic(node, rig->imu.topic, error));
    for (int i = 0; i < rig->rig.sensor_count; i++) {
        TRY(resolve_topic(node, rig->sensors[i].topic, error));
        TRY(resolve_topic(node, rig->sensors[i].camera_info, error));
    }
    return RELIEF_OK;
}

relief_status relief_node_read_arguments(relief_node *node, const relief_node_options *given, relief_error *error) {
    TRY(relief_read_ros_arguments(given->ros_arguments, given->ros_argument_count, &node->arguments, error));
    node->scope.names = &node->arguments.names;
    TRY(gather_settings(node, &given->recording, error));
    TRY(relief_sync_open(&node->sync, node->options, error));
    return resolve_topics(node, &node->sync.given, error);
}

void relief_node_free_arguments(relief_node *node) {
    char **settings = node->settings.data;
    for (size_t i = 0; i < node->settings.size / sizeof *settings; i++)
        free(settings[i]);
    relief_buffer_free(&node->settings);
    relief_scope_free(&node->scope);
    relief_ros_arguments_free(&node->arguments);
}
