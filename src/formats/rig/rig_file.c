#include "formats/rig/rig_file.h"

#include "formats/yaml/yaml_file.h"

#define SENSORS "sensors."

typedef struct rig_reading {
    rig_file *file;
    const char *path; /* that file names are relative to */
    int sensor;
} rig_reading;

static relief_status read_body(yaml_reader *r, const yaml_key *key, const yaml_node_t *list, void *context) {
    static const relief_setting corners[] = {
        {"min", offsetof(relief_box, min), RELIEF_SETTING_FLOAT, 3, -100, 100, "m", "x, y, z in the base frame", NULL},
        {"max", offsetof(relief_box, max), RELIEF_SETTING_FLOAT, 3, -100, 100, "m", "x, y, z in the base frame", NULL}};
    relief_robot *robot = &((rig_reading *)context)->file->rig.config.robot;
    robot->body_count = yaml_length(list);
    bool sound = robot->body_count >= 0 && robot->body_count <= RELIEF_MAX_BODY_BOXES;
    for (int i = 0; sound && i < 2 * robot->body_count; i++) {
        const yaml_node_t *box = relief_yaml_item(r, list, i / 2),
                          *corner = relief_yaml_value(r, box, corners[i % 2].name);
        sound = corner && box->data.mapping.pairs.top - box->data.mapping.pairs.start == 2;
        if (sound) TRY(relief_yaml_setting(r, &corners[i % 2], &robot->body[i / 2], corner));
    }
    if (sound) return RELIEF_OK;
    return REFUSE(r->error, "%s must be a list of up to %d boxes like {min: [x, y, z], max: [x, y, z]}", key->name,
                  RELIEF_MAX_BODY_BOXES);
}

static relief_status read_path(yaml_reader *r, const yaml_key *key, const yaml_node_t *node, void *context) {
    const rig_reading *reading = context;
    if (!*yaml_text(node)) return REFUSE(r->error, "%s must be the name of a file", key->name);
    char *path = reading->sensor < 0 ? reading->file->poses : reading->file->sensors[reading->sensor].frames;
    return relief_path_beside(reading->path, yaml_text(node), path, r->error);
}

static relief_status read_name(yaml_reader *r, const yaml_key *key, const yaml_node_t *node, void *context) {
    const rig_reading *reading = context;
    const char *name = yaml_text(node);
    if (!*name || strlen(name) >= LONGEST_NAME)
        return REFUSE(r->error, "%s must be a name of up to %d bytes", key->name, LONGEST_NAME - 1);
    char *owner = reading->sensor < 0 ? (char *)&reading->file->ros : (char *)&reading->file->sensors[reading->sensor];
    stpcpy(owner + key->offset, name + (*name == '/' && strstr(key->name, "frame")));
    return RELIEF_OK;
}

static relief_status read_topics(yaml_reader *r, const yaml_key *key, const yaml_node_t *node, void *context) {
    ros_settings *ros = &((rig_reading *)context)->file->ros;
    bool is_list = yaml_length(node) > 0;
    size_t used = 0;
    for (int i = 0; i < (is_list ? yaml_length(node) : 1); i++) {
        const char *name = yaml_text(is_list ? relief_yaml_item(r, node, i) : node);
        used += (size_t)snprintf(ros->topics + used, sizeof ros->topics - used, "%s%s", i ? "," : "", name);
        if (!*name || used >= sizeof ros->topics)
            return REFUSE(r->error, "%s must be a list of topics, of up to %zu bytes", key->name,
                          sizeof ros->topics - 1);
    }
    return RELIEF_OK;
}

/* A mount that is given goes before the one in /tf. */
static relief_status read_mount(yaml_reader *r, const yaml_key *key, const yaml_node_t *node, void *context) {
    const rig_reading *reading = context;
    const relief_setting *mount = relief_sensor_settings();
    while (strcmp(mount->name, key->name) != 0)
        mount++;
    reading->file->sensors[reading->sensor].has_mount = true;
    return relief_yaml_setting(r, mount, &reading->file->rig.sensors[reading->sensor].config, node);
}

static relief_status read_nothing(yaml_reader *r, const yaml_key *key, const yaml_node_t *node, void *context) {
    return (void)r, (void)key, (void)node, (void)context, RELIEF_OK;
}

static int sensor_named(const relief_rig *rig, const char *name, size_t length) {
    for (int i = 0; i < rig->sensor_count; i++)
        if (strlen(rig->sensors[i].name) == length && strncmp(rig->sensors[i].name, name, length) == 0) return i;
    return -1;
}

static yaml_section section_of(rig_reading *reading);

relief_status relief_rig_sensor(rig_file *file, const char *name, relief_sensor_type type, int *sensor,
                                relief_error *error) {
    relief_rig *rig = &file->rig;
    if ((*sensor = sensor_named(rig, name, strlen(name))) >= 0) return RELIEF_OK;
    if (rig->sensor_count == RELIEF_MAX_SENSORS)
        return REFUSE(error, "a rig may have at most %d sensors", RELIEF_MAX_SENSORS);
    *sensor = rig->sensor_count++;
    rig->sensors[*sensor].config = relief_sensor_default_config(type);
    memcpy(rig->sensors[*sensor].name, name, strlen(name) + 1);
    return RELIEF_OK;
}

/* The type comes first, since it decides the defaults. */
static relief_status add_sensor(yaml_reader *r, rig_file *file, const char *name, const yaml_node_t *entry) {
    size_t line = r->line;
    const yaml_node_t *type = relief_yaml_value(r, entry, "type");
    if (!type) return REFUSE(r->error, "sensor %s needs a type: depth or lidar", name);
    relief_sensor_config typed;
    int sensor;
    TRY(relief_yaml_setting(r, relief_sensor_settings(), &typed, type));
    TRY(relief_rig_sensor(file, name, typed.type, &sensor, r->error));
    file->sensors[sensor].line = line;
    return RELIEF_OK;
}

static relief_status read_sensors(yaml_reader *r, const yaml_key *key, const yaml_node_t *list, void *context) {
    rig_reading reading = *(rig_reading *)context;
    const relief_rig *rig = &reading.file->rig;
    if (yaml_length(list) < 0) return REFUSE(r->error, "%s must be a list", key->name);
    uint64_t seen = 0;
    for (int i = 0; i < yaml_length(list); i++) {
        const yaml_node_t *entry = relief_yaml_item(r, list, i);
        const char *name = yaml_text(relief_yaml_value(r, entry, "name"));
        if (!*name || strlen(name) >= sizeof rig->sensors->name)
            return REFUSE(r->error, "each sensor needs a name of up to %zu bytes", sizeof rig->sensors->name - 1);
        if (sensor_named(rig, name, strlen(name)) < 0) TRY(add_sensor(r, reading.file, name, entry));
        reading.sensor = sensor_named(rig, name, strlen(name));
        if (seen >> reading.sensor & 1) return REFUSE(r->error, "two sensors are named %s", name);
        seen |= (uint64_t)1 << reading.sensor;
        yaml_section section = section_of(&reading);
        TRY(relief_yaml_section(r, &section, entry));
    }
    return RELIEF_OK;
}

static yaml_section section_of(rig_reading *reading) {
    static const yaml_key rig_keys[] = {{"poses", read_path, 0},
                                        {"sensors", read_sensors, 0},
                                        {"robot.body", read_body, 0},
                                        {"ros.topics", read_topics, 0},
                                        {"ros.pose_topic", read_name, offsetof(ros_settings, pose_topic)},
                                        {"ros.odometry_frame", read_name, offsetof(ros_settings, odometry_frame)},
                                        {"ros.base_frame", read_name, offsetof(ros_settings, base_frame)},
                                        {0}};
    static const yaml_key sensor_keys[] = {{"frames", read_path, 0},
                                           {"name", read_nothing, 0},
                                           {"mount", read_mount, 0},
                                           {"topic", read_name, offsetof(sensor_source, topic)},
                                           {"camera_info", read_name, offsetof(sensor_source, camera_info)},
                                           {"frame", read_name, offsetof(sensor_source, frame)},
                                           {0}};
    relief_rig *rig = &reading->file->rig;
    if (reading->sensor < 0) return (yaml_section){relief_map_settings(), &rig->config, rig_keys, reading};
    return (yaml_section){relief_sensor_settings(), &rig->sensors[reading->sensor].config, sensor_keys, reading};
}

relief_status relief_rig_read(rig_file *file, const char *path, relief_error *error) {
    rig_reading reading = {file, path, -1};
    yaml_section section = section_of(&reading);
    return relief_yaml_read_section(path, LARGEST_SETTINGS, &section, error);
}

static bool is_for_a_sensor(const char *assignment) { return strncasecmp(assignment, SENSORS, strlen(SENSORS)) == 0; }

static relief_status assign(rig_file *file, const char *assignment, relief_status if_absent, relief_error *error) {
    rig_reading reading = {file, "", -1};
    const char *value = strchr(assignment, '='), *key = assignment;
    if (value && is_for_a_sensor(key)) {
        const char *start = key + strlen(SENSORS);
        for (key = start; key < value && reading.sensor < 0; key++)
            if (*key == '.') reading.sensor = sensor_named(&file->rig, start, (size_t)(key - start));
        if (reading.sensor < 0) {
            relief_error_set(error, "the rig has no sensor of that name; the form is sensors.NAME.key=value. It has:");
            for (int i = 0; i < file->rig.sensor_count; i++)
                relief_error_append(error, " %s", file->rig.sensors[i].name);
            return if_absent;
        }
    }
    yaml_section section = section_of(&reading);
    return relief_yaml_assign(&section, key, error);
}

static relief_status assign_all(rig_file *file, const relief_recording_options *options, bool of_sensors,
                                relief_status if_absent, relief_error *error) {
    for (size_t i = 0; i < options->setting_count; i++)
        if (is_for_a_sensor(options->settings[i]) == of_sensors)
            TRY_AT(assign(file, options->settings[i], if_absent, error), error, "%.200s", options->settings[i]);
    return RELIEF_OK;
}

relief_status relief_rig_apply(rig_file *file, const relief_recording_options *options, relief_error *error) {
    if (options->config_file) TRY(relief_rig_read(file, options->config_file, error));
    return assign_all(file, options, false, RELIEF_BAD_INPUT, error);
}

relief_status relief_rig_apply_to_sensors(rig_file *file, const relief_recording_options *options,
                                          relief_status if_absent, relief_error *error) {
    return assign_all(file, options, true, if_absent, error);
}

relief_status relief_read_map_config(const relief_recording_options *options, relief_map_config *config,
                                     relief_error *error) {
    rig_file *file = calloc(1, sizeof *file);
    if (!file) return OUT_OF_MEMORY(error);
    file->rig.config = *config;
    relief_status status = relief_rig_apply(file, options, error);
    if (status == RELIEF_OK) status = relief_rig_apply_to_sensors(file, options, RELIEF_BAD_INPUT, error);
    *config = file->rig.config;
    free(file);
    return status;
}
