/* The keys of rig.yaml that are not plain numbers: files, topics, frames, body boxes and the list of sensors. */
#include "formats/rig/rig_file.h"

#include <relief/footholds.h>

#include "base/rotation.h"
#include "formats/rig/robot_description.h"
#include "formats/yaml/yaml_file.h"

#define SENSOR_PREFIX "sensors."

enum { NO_SENSOR = -1, MAX_KEYS = 256 }; /* the keys of the rig, the robot, the navigator and one command */

typedef struct rig_reader {
    rig_file *file;
    const char *path; /* file names in the rig are relative to this file */
    int sensor;       /* the one whose keys are being read, or NO_SENSOR */
    /* The settings of a command that does not map, or NULL. The robot's keys then go to these, and not to
     * the mapper. */
    const relief_setting *table;
    void *config;
} rig_reader;

static yaml_section sensor_section(rig_reader *reader);

/* ---- Single keys ---- */

static relief_status refuse_body(yaml_reader *yaml, const yaml_key *key) {
    return REFUSE(yaml->error, "%s must be a list of up to %d boxes like {min: [x, y, z], max: [x, y, z]}", key->name,
                  RELIEF_MAX_BODY_BOXES);
}

static relief_status read_body(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *list, void *context) {
    enum { CORNERS = 2 };
    static const relief_setting corners[CORNERS] = {
        {"min", offsetof(relief_box, min), RELIEF_SETTING_FLOAT, 3, -100, 100, "m", "x, y, z in the base frame", NULL},
        {"max", offsetof(relief_box, max), RELIEF_SETTING_FLOAT, 3, -100, 100, "m", "x, y, z in the base frame", NULL}};
    const rig_reader *reader = context;
    relief_robot *robot = &reader->file->rig.config.robot;
    robot->body_count = yaml_length(list);
    if (robot->body_count < 0 || robot->body_count > RELIEF_MAX_BODY_BOXES) return refuse_body(yaml, key);
    for (int i = 0; i < robot->body_count; i++)
        for (int k = 0; k < CORNERS; k++) {
            const yaml_node_t *box = relief_yaml_item(yaml, list, i);
            const yaml_node_t *corner = relief_yaml_value(yaml, box, corners[k].name);
            if (!corner || yaml_key_count(box) != CORNERS) return refuse_body(yaml, key);
            TRY(relief_yaml_setting(yaml, &corners[k], &robot->body[i], corner));
        }
    return RELIEF_OK;
}

/* Returns the field that a key's offset points to: in the current sensor's source, or else in the rig_file. */
static char *field_of(const rig_reader *reader, const yaml_key *key) {
    if (reader->sensor == NO_SENSOR) return (char *)reader->file + key->offset;
    return (char *)&reader->file->sensors[reader->sensor] + key->offset;
}

static relief_status read_path(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    const rig_reader *reader = context;
    if (!*yaml_text(node)) return REFUSE(yaml->error, "%s must be the name of a file", key->name);
    return relief_path_beside(reader->path, yaml_text(node), field_of(reader, key), yaml->error);
}

static relief_status read_name(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    const char *name = yaml_text(node);
    if (!*name || strlen(name) >= MAX_NAME_BYTES)
        return REFUSE(yaml->error, "%s must be a name of up to %d bytes", key->name, MAX_NAME_BYTES - 1);
    stpcpy(field_of(context, key), name);
    return RELIEF_OK;
}

/* ROS 1 allows a slash before the name of a frame, and tf ignores it. */
static relief_status read_frame_name(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    TRY(read_name(yaml, key, node, context));
    char *name = field_of(context, key);
    if (*name == '/') memmove(name, name + 1, strlen(name));
    return RELIEF_OK;
}

/* Accepts a list of topics, or a single one. */
static relief_status read_topics(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    const rig_reader *reader = context;
    ros_settings *ros = &reader->file->ros;
    bool is_list = yaml_length(node) > 0;
    int count = is_list ? yaml_length(node) : 1;
    size_t used = 0;
    for (int i = 0; i < count; i++) {
        const char *name = yaml_text(is_list ? relief_yaml_item(yaml, node, i) : node);
        used += (size_t)snprintf(ros->topics + used, sizeof ros->topics - used, "%s%s", i ? "," : "", name);
        if (!*name || used >= sizeof ros->topics)
            return REFUSE(yaml->error, "%s must be a list of topics, of up to %zu bytes", key->name,
                          sizeof ros->topics - 1);
    }
    return RELIEF_OK;
}

/* The key's offset is its place among the robot's keys. Its value goes to the description, and to the command too. */
static relief_status read_robot_key(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    const rig_reader *reader = context;
    const relief_setting *rows[RELIEF_MAX_ROBOT_SETTINGS];
    relief_robot_keys(rows);
    relief_setting row = *rows[key->offset];
    const relief_setting *table = reader->table ? reader->table : relief_map_settings();
    const relief_setting *own = relief_setting_named(table, key->name);
    if (own) row.high = own->high;
    row.offset = 0;
    double values[2] = {0};
    if (row.choices) {
        int choice;
        TRY(relief_yaml_setting(yaml, &row, &choice, node));
        values[0] = choice;
    } else {
        row.type = RELIEF_SETTING_DOUBLE;
        TRY(relief_yaml_setting(yaml, &row, values, node));
    }
    rig_file *file = reader->file;
    relief_robot_set(&file->robot, key->name, values);
    if (reader->table) return relief_robot_apply(&file->robot, table, reader->config, yaml->error);
    if (own) TRY(relief_yaml_setting(yaml, own, &file->rig.config, node));
    relief_robot_centre_footprint(&file->robot, &file->rig.config);
    return RELIEF_OK;
}

/* The key's offset is its row in the command's table. */
static relief_status read_command_key(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    const rig_reader *reader = context;
    return relief_yaml_setting(yaml, &reader->table[key->offset], reader->config, node);
}

/* One file serves every command, so those that do not drive check the navigator's keys, and then pass over them. */
static relief_status check_navigator_key(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node,
                                         void *context) {
    (void)context;
    relief_navigator_config unused;
    return relief_yaml_setting(yaml, &relief_navigator_settings()[key->offset], &unused, node);
}

/* Likewise for the footholds' keys. */
static relief_status check_footholds_key(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node,
                                         void *context) {
    (void)context;
    relief_footholds_config unused;
    return relief_yaml_setting(yaml, &relief_footholds_settings()[key->offset], &unused, node);
}

static relief_status read_mount(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    const rig_reader *reader = context;
    rig_file *file = reader->file;
    file->sensors[reader->sensor].has_mount = true;
    return relief_yaml_setting(yaml, relief_setting_named(relief_sensor_settings(), key->name),
                               &file->rig.sensors[reader->sensor].config, node);
}

static relief_status read_imu_mount(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    const rig_reader *reader = context;
    double *mount = reader->file->imu.mount;
    relief_setting setting = *relief_setting_named(relief_sensor_settings(), "mount");
    setting.name = key->name;
    setting.offset = 0;
    TRY(relief_yaml_setting(yaml, &setting, mount, node));
    if (is_unit_quaternion(mount + 3)) return RELIEF_OK;
    return REFUSE(yaml->error, "%s must end with a unit quaternion: x, y, z, qx, qy, qz, qw", key->name);
}

static relief_status read_layers(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    const rig_reader *reader = context;
    if (reader->sensor == NO_SENSOR) return relief_read_layer_list(yaml, node, &reader->file->rig.config.attributes);
    return relief_read_layer_names(yaml, node, (supplied_layers *)field_of(reader, key));
}

static relief_status read_viewpoint(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    static const char *const names[] = {"auto", "apply", "ignore", NULL};
    relief_setting setting = {key->name, 0, RELIEF_SETTING_CHOICE, 1, 0, VIEWPOINT_IGNORE, "", "", names};
    return relief_yaml_setting(yaml, &setting, field_of(context, key), node);
}

/* A sensor's name is read before its other keys, to find the sensor. */
static relief_status skip_key(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    (void)yaml;
    (void)key;
    (void)node;
    (void)context;
    return RELIEF_OK;
}

/* ---- The list of sensors ---- */

static int find_sensor(const relief_rig *rig, const char *name, size_t length) {
    for (int i = 0; i < rig->sensor_count; i++)
        if (strlen(rig->sensors[i].name) == length && strncmp(rig->sensors[i].name, name, length) == 0) return i;
    return NO_SENSOR;
}

relief_status relief_rig_sensor(rig_file *file, const char *name, relief_sensor_type type, int *sensor,
                                relief_error *error) {
    relief_rig *rig = &file->rig;
    *sensor = find_sensor(rig, name, strlen(name));
    if (*sensor != NO_SENSOR) return RELIEF_OK;
    if (rig->sensor_count == RELIEF_MAX_SENSORS)
        return REFUSE(error, "a rig may have at most %d sensors", RELIEF_MAX_SENSORS);
    *sensor = rig->sensor_count++;
    rig->sensors[*sensor].config = relief_sensor_default_config(type);
    memcpy(rig->sensors[*sensor].name, name, strlen(name) + 1);
    return RELIEF_OK;
}

/* The type is read before the other keys, because it decides their defaults. */
static relief_status add_sensor(yaml_reader *yaml, rig_file *file, const char *name, const yaml_node_t *entry,
                                int *sensor) {
    size_t line = yaml->line;
    const yaml_node_t *type = relief_yaml_value(yaml, entry, "type");
    if (!type) return REFUSE(yaml->error, "sensor %s needs a type: depth, lidar or image", name);
    relief_sensor_config config;
    TRY(relief_yaml_setting(yaml, relief_setting_named(relief_sensor_settings(), "type"), &config, type));
    TRY(relief_rig_sensor(file, name, config.type, sensor, yaml->error));
    file->sensors[*sensor].line = line;
    return RELIEF_OK;
}

static relief_status read_sensors(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *list, void *context) {
    rig_reader reader = *(rig_reader *)context;
    const relief_rig *rig = &reader.file->rig;
    if (yaml_length(list) < 0) return REFUSE(yaml->error, "%s must be a list", key->name);
    bool is_listed[RELIEF_MAX_SENSORS] = {0};
    for (int i = 0; i < yaml_length(list); i++) {
        const yaml_node_t *entry = relief_yaml_item(yaml, list, i);
        const char *name = yaml_text(relief_yaml_value(yaml, entry, "name"));
        if (!*name || strlen(name) >= sizeof rig->sensors->name)
            return REFUSE(yaml->error, "each sensor needs a name of up to %zu bytes", sizeof rig->sensors->name - 1);
        reader.sensor = find_sensor(rig, name, strlen(name));
        if (reader.sensor == NO_SENSOR) TRY(add_sensor(yaml, reader.file, name, entry, &reader.sensor));
        if (is_listed[reader.sensor]) return REFUSE(yaml->error, "two sensors are named %s", name);
        is_listed[reader.sensor] = true;
        yaml_section section = sensor_section(&reader);
        TRY(relief_yaml_section(yaml, &section, entry));
    }
    return RELIEF_OK;
}

/* ---- Files and assignments ---- */

static const yaml_key rig_keys[] = {
    {"poses", read_path, offsetof(rig_file, poses)},
    {"sensors", read_sensors, 0},
    {"layers", read_layers, 0},
    {"robot.body", read_body, 0},
    {"imu.rows", read_path, offsetof(rig_file, imu.rows)},
    {"imu.topic", read_name, offsetof(rig_file, imu.topic)},
    {"imu.mount", read_imu_mount, 0},
    {"ros.topics", read_topics, 0},
    {"ros.pose_topic", read_name, offsetof(rig_file, ros.pose_topic)},
    {"ros.odometry_frame", read_frame_name, offsetof(rig_file, ros.odometry_frame)},
    {"ros.base_frame", read_frame_name, offsetof(rig_file, ros.base_frame)},
    {0},
};

static const yaml_key sensor_keys[] = {
    {"frames", read_path, offsetof(sensor_source, frames)},
    {"viewpoint", read_viewpoint, offsetof(sensor_source, viewpoint)},
    {"name", skip_key, 0},
    {"layers", read_layers, offsetof(sensor_source, layers)},
    {"mount", read_mount, 0},
    {"topic", read_name, offsetof(sensor_source, topic)},
    {"camera_info", read_name, offsetof(sensor_source, camera_info)},
    {"frame", read_frame_name, offsetof(sensor_source, frame)},
    {0},
};

static yaml_section sensor_section(rig_reader *reader) {
    relief_sensor_config *config = &reader->file->rig.sensors[reader->sensor].config;
    return (yaml_section){relief_sensor_settings(), config, sensor_keys, reader};
}

/* Writes the robot's keys and an end mark, and returns their number. */
static int list_robot_keys(yaml_key keys[MAX_KEYS]) {
    const relief_setting *rows[RELIEF_MAX_ROBOT_SETTINGS];
    int count = relief_robot_keys(rows);
    for (int i = 0; i < count; i++)
        keys[i] = (yaml_key){rows[i]->name, read_robot_key, (size_t)i};
    keys[count] = (yaml_key){0};
    return count;
}

/* Of two keys with one name, the first is used. */
static yaml_section rig_section(rig_reader *reader, yaml_key keys[MAX_KEYS]) {
    int count = list_robot_keys(keys);
    for (size_t i = 0; reader->table && reader->table[i].name && count + LENGTH(rig_keys) < MAX_KEYS; i++)
        keys[count++] = (yaml_key){reader->table[i].name, read_command_key, i};
    const relief_setting *navigator = relief_navigator_settings();
    for (size_t i = 0; navigator[i].name && count + LENGTH(rig_keys) < MAX_KEYS; i++)
        if (!relief_setting_named(relief_map_settings(), navigator[i].name))
            keys[count++] = (yaml_key){navigator[i].name, check_navigator_key, i};
    const relief_setting *footholds = relief_footholds_settings();
    for (size_t i = 0; footholds[i].name && count + LENGTH(rig_keys) < MAX_KEYS; i++)
        keys[count++] = (yaml_key){footholds[i].name, check_footholds_key, i};
    memcpy(keys + count, rig_keys, sizeof rig_keys);
    return (yaml_section){relief_map_settings(), &reader->file->rig.config, keys, reader};
}

relief_status relief_rig_read(rig_file *file, const char *path, relief_error *error) {
    rig_reader reader = {.file = file, .path = path, .sensor = NO_SENSOR};
    yaml_key keys[MAX_KEYS];
    yaml_section section = rig_section(&reader, keys);
    return relief_yaml_read_section(path, LARGEST_SETTINGS, &section, error);
}

static bool is_for_a_sensor(const char *assignment) {
    return strncasecmp(assignment, SENSOR_PREFIX, strlen(SENSOR_PREFIX)) == 0;
}

/* Finds the sensor in "NAME.key=value", and points `rest` at "key=value". A name may itself contain dots. */
static int split_sensor_name(const relief_rig *rig, const char *text, const char **rest) {
    for (const char *end = text; *end != '='; end++) {
        int sensor = *end == '.' ? find_sensor(rig, text, (size_t)(end - text)) : NO_SENSOR;
        if (sensor == NO_SENSOR) continue;
        *rest = end + 1;
        return sensor;
    }
    return NO_SENSOR;
}

static relief_status assign(rig_file *file, const char *assignment, relief_status if_absent, relief_error *error) {
    rig_reader reader = {.file = file, .path = "", .sensor = NO_SENSOR};
    if (is_for_a_sensor(assignment) && strchr(assignment, '=')) {
        reader.sensor = split_sensor_name(&file->rig, assignment + strlen(SENSOR_PREFIX), &assignment);
        if (reader.sensor == NO_SENSOR) {
            relief_error_set(error, "the rig has no sensor of that name; the form is sensors.NAME.key=value. It has:");
            for (int i = 0; i < file->rig.sensor_count; i++)
                relief_error_append(error, " %s", file->rig.sensors[i].name);
            return if_absent;
        }
    }
    yaml_key keys[MAX_KEYS];
    yaml_section section = reader.sensor == NO_SENSOR ? rig_section(&reader, keys) : sensor_section(&reader);
    return relief_yaml_assign(&section, assignment, error);
}

static relief_status assign_all(rig_file *file, const relief_recording_options *options, bool for_sensors,
                                relief_status if_absent, relief_error *error) {
    for (size_t i = 0; i < options->setting_count; i++)
        if (is_for_a_sensor(options->settings[i]) == for_sensors)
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

relief_status relief_read_map_config_and_robot(const relief_recording_options *options, relief_map_config *config,
                                               relief_robot_description *robot, relief_error *error) {
    rig_file *file = calloc(1, sizeof *file);
    if (!file) return OUT_OF_MEMORY(error);
    file->rig.config = *config;
    file->robot = *robot;
    relief_status status = relief_rig_apply(file, options, error);
    if (status == RELIEF_OK) status = relief_rig_apply_to_sensors(file, options, RELIEF_BAD_INPUT, error);
    *config = file->rig.config;
    *robot = file->robot;
    free(file);
    return status;
}

relief_status relief_read_map_config(const relief_recording_options *options, relief_map_config *config,
                                     relief_error *error) {
    return relief_read_map_config_and_robot(options, config, &(relief_robot_description){0}, error);
}

/* A file is shared between commands, but an assignment is meant for this one. So that may not set the rest of a rig. */
static relief_status read_for_command(rig_reader *reader, const relief_recording_options *options,
                                      relief_error *error) {
    yaml_key keys[MAX_KEYS];
    yaml_section section = rig_section(reader, keys);
    if (options->config_file) TRY(relief_yaml_read_section(options->config_file, LARGEST_SETTINGS, &section, error));
    list_robot_keys(keys);
    section = (yaml_section){reader->table, reader->config, keys, reader};
    for (size_t i = 0; i < options->setting_count; i++)
        TRY_AT(relief_yaml_assign(&section, options->settings[i], error), error, "%.200s", options->settings[i]);
    return RELIEF_OK;
}

relief_status relief_read_for_command(const relief_recording_options *options, const relief_setting *table,
                                      void *config, relief_robot_description *robot, relief_attribute_config *layers,
                                      relief_error *error) {
    rig_file *file = calloc(1, sizeof *file);
    if (!file) return OUT_OF_MEMORY(error);
    file->robot = *robot;
    file->rig.config.attributes = *layers;
    rig_reader reader = {file, options->config_file, NO_SENSOR, table, config};
    relief_status status = read_for_command(&reader, options, error);
    *robot = file->robot;
    *layers = file->rig.config.attributes;
    free(file);
    return status;
}

relief_status relief_read_settings_and_robot(const relief_recording_options *options, const relief_setting *table,
                                             void *config, relief_robot_description *robot, relief_error *error) {
    return relief_read_for_command(options, table, config, robot, &(relief_attribute_config){0}, error);
}

/* The sensors are passed over, since an entry may add to one that only the recording knows. */
static relief_status read_part(rig_reader *reader, const relief_recording_options *options, relief_error *error) {
    yaml_key keys[MAX_KEYS];
    yaml_section section = rig_section(reader, keys);
    for (yaml_key *key = keys; key->name; key++)
        if (strcmp(key->name, "sensors") == 0) *key = (yaml_key){key->name, skip_key, 0};
    if (options->config_file) TRY(relief_yaml_read_section(options->config_file, LARGEST_SETTINGS, &section, error));
    for (size_t i = 0; i < options->setting_count; i++)
        if (!is_for_a_sensor(options->settings[i]))
            TRY_AT(relief_yaml_assign(&section, options->settings[i], error), error, "%.200s", options->settings[i]);
    return RELIEF_OK;
}

relief_status relief_rig_read_part(const relief_recording_options *options, const relief_setting *table, void *config,
                                   relief_error *error) {
    rig_file *file = calloc(1, sizeof *file);
    if (!file) return OUT_OF_MEMORY(error);
    rig_reader reader = {file, options->config_file ? options->config_file : "", NO_SENSOR, table, config};
    relief_status status = read_part(&reader, options, error);
    free(file);
    return status;
}

relief_status relief_read_navigator_config(const relief_recording_options *options, relief_navigator_config *config,
                                           relief_error *error) {
    TRY(relief_rig_read_part(options, relief_navigator_settings(), config, error));
    return relief_navigator_check_config(config, error);
}
