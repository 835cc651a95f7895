#include "io/rig_file.h"

#include <stdio.h>
#include <yaml.h>

#include "base/portable.h"
#include "io/spelling.h"
#include "io/text.h"

enum { LARGEST_RIG = 1 << 16, LONGEST_KEY = 200, WHOLE_RIG = -1 };

typedef struct reader {
    rig_file *file;
    const char *path; /* that file names are relative to */
    yaml_document_t document;
    size_t line; /* of the node being read */
    relief_error *error;
} reader;

static const yaml_node_t *visit(reader *r, int index) {
    const yaml_node_t *node = yaml_document_get_node(&r->document, index);
    r->line = node->start_mark.line + 1;
    return node;
}

static const char *text_of(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static int length_of_list(const yaml_node_t *node) {
    return node->type == YAML_SEQUENCE_NODE ? (int)(node->data.sequence.items.top - node->data.sequence.items.start)
                                            : -1;
}

static const yaml_node_t *item_of(reader *r, const yaml_node_t *list, int i) {
    return visit(r, list->data.sequence.items.start[i]);
}

static const yaml_node_t *value_named(reader *r, const yaml_node_t *mapping, const char *key) {
    if (mapping->type != YAML_MAPPING_NODE) return NULL;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start; pair < mapping->data.mapping.pairs.top;
         pair++)
        if (strcasecmp(text_of(yaml_document_get_node(&r->document, pair->key)), key) == 0)
            return visit(r, pair->value);
    return NULL;
}

static relief_status read_choice(reader *r, const relief_setting *setting, void *config, const char *text) {
    char names[LONGEST_KEY] = "";
    for (int i = 0, used = 0; setting->choices[i]; i++) {
        if (strcasecmp(text, setting->choices[i]) == 0) return relief_setting_set(setting, config, 0, i, r->error);
        used += snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", setting->choices[i]);
    }
    return REFUSE(r->error, "%s is \"%.40s\", but must be one of: %s", setting->name, text, names);
}

static relief_status read_value(reader *r, const relief_setting *setting, void *config, const yaml_node_t *node) {
    if (setting->choices) return read_choice(r, setting, config, text_of(node));
    if (setting->count > 1 && length_of_list(node) != setting->count)
        return REFUSE(r->error, "%s must be a list of %d numbers: %s", setting->name, setting->count, setting->help);
    for (int i = 0; i < setting->count; i++) {
        const char *text = text_of(setting->count > 1 ? item_of(r, node, i) : node);
        double value;
        if (!relief_parse_number(text, &value))
            return REFUSE(r->error, "%s is \"%.40s\", but must be a plain number%s%s", setting->name, text,
                          *setting->unit ? ", in " : "", setting->unit);
        TRY(relief_setting_set(setting, config, i, value, r->error));
    }
    return RELIEF_OK;
}

static relief_status read_body(reader *r, const yaml_node_t *list) {
    static const relief_setting corners[] = {
        {"min", offsetof(relief_box, min), RELIEF_SETTING_FLOAT, 3, -100, 100, "m", "x, y, z in the base frame", NULL},
        {"max", offsetof(relief_box, max), RELIEF_SETTING_FLOAT, 3, -100, 100, "m", "x, y, z in the base frame", NULL}};
    relief_robot *robot = &r->file->rig.config.robot;
    robot->body_count = length_of_list(list);
    bool sound = robot->body_count >= 0 && robot->body_count <= RELIEF_MAX_BODY_BOXES;
    for (int i = 0; sound && i < 2 * robot->body_count; i++) {
        const yaml_node_t *box = item_of(r, list, i / 2), *corner = value_named(r, box, corners[i % 2].name);
        sound = corner && box->data.mapping.pairs.top - box->data.mapping.pairs.start == 2;
        if (sound) TRY(read_value(r, &corners[i % 2], &robot->body[i / 2], corner));
    }
    if (sound) return RELIEF_OK;
    return REFUSE(r->error, "robot.body must be a list of up to %d boxes like {min: [x, y, z], max: [x, y, z]}",
                  RELIEF_MAX_BODY_BOXES);
}

static relief_status read_path(reader *r, const char *key, const yaml_node_t *node, path_text path) {
    if (!*text_of(node)) return REFUSE(r->error, "%s must be the name of a file", key);
    return relief_path_beside(r->path, text_of(node), path, r->error);
}

static int sensor_named(const relief_rig *rig, const char *name, size_t length) {
    for (int i = 0; i < rig->sensor_count; i++)
        if (strlen(rig->sensors[i].name) == length && strncmp(rig->sensors[i].name, name, length) == 0) return i;
    return -1;
}

static relief_status read_section(reader *r, int sensor, const char *section, const yaml_node_t *mapping);

/* The type comes first, since it decides the defaults. */
static relief_status add_sensor(reader *r, const char *name, const yaml_node_t *entry) {
    relief_rig *rig = &r->file->rig;
    if (rig->sensor_count == RELIEF_MAX_SENSORS)
        return REFUSE(r->error, "a rig may have at most %d sensors", RELIEF_MAX_SENSORS);
    r->file->sensor_lines[rig->sensor_count] = r->line;
    const yaml_node_t *type = value_named(r, entry, "type");
    if (!type) return REFUSE(r->error, "sensor %s needs a type: depth or lidar", name);
    relief_sensor_config *config = &rig->sensors[rig->sensor_count].config;
    TRY(read_value(r, relief_sensor_settings(), config, type));
    *config = relief_sensor_default_config(config->type);
    memcpy(rig->sensors[rig->sensor_count++].name, name, strlen(name) + 1);
    return RELIEF_OK;
}

static relief_status read_sensors(reader *r, const yaml_node_t *list) {
    relief_rig *rig = &r->file->rig;
    if (length_of_list(list) < 0) return REFUSE(r->error, "sensors must be a list");
    uint64_t seen = 0;
    for (int i = 0; i < length_of_list(list); i++) {
        const yaml_node_t *entry = item_of(r, list, i), *named = value_named(r, entry, "name");
        const char *name = named ? text_of(named) : "";
        if (!*name || strlen(name) >= sizeof rig->sensors->name)
            return REFUSE(r->error, "each sensor needs a name of up to %zu bytes", sizeof rig->sensors->name - 1);
        if (sensor_named(rig, name, strlen(name)) < 0) TRY(add_sensor(r, name, entry));
        int sensor = sensor_named(rig, name, strlen(name));
        if (seen >> sensor & 1) return REFUSE(r->error, "two sensors are named %s", name);
        seen |= (uint64_t)1 << sensor;
        TRY(read_section(r, sensor, "", entry));
    }
    return RELIEF_OK;
}

static relief_status read_setting(reader *r, int sensor, const char *key, const yaml_node_t *node) {
    rig_file *file = r->file;
    bool whole = sensor == WHOLE_RIG;
    if (whole && strcasecmp(key, "poses") == 0) return read_path(r, key, node, file->poses);
    if (whole && strcasecmp(key, "sensors") == 0) return read_sensors(r, node);
    if (whole && strcasecmp(key, "robot.body") == 0) return read_body(r, node);
    if (!whole && strcasecmp(key, "frames") == 0) return read_path(r, key, node, file->frames[sensor]);
    if (!whole && strcasecmp(key, "name") == 0) return RELIEF_OK;

    spelling search = {.typed = key};
    const char *const others[2][3] = {{"frames", "name", "name"}, {"poses", "sensors", "robot.body"}};
    for (int i = 0; i < 3; i++) relief_spelling_consider(&search, others[whole][i]);
    void *config = whole ? (void *)&file->rig.config : &file->rig.sensors[sensor].config;
    size_t length = strlen(key);
    for (const relief_setting *s = whole ? relief_map_settings() : relief_sensor_settings(); s->name; s++) {
        if (strcasecmp(key, s->name) == 0) return read_value(r, s, config, node);
        if (strncasecmp(key, s->name, length) == 0 && s->name[length] == '.') return read_section(r, sensor, key, node);
        relief_spelling_consider(&search, s->name);
    }
    return REFUSE(r->error, "there is no setting \"%s\"; the nearest is \"%.*s\"", key, search.length, search.nearest);
}

static relief_status read_section(reader *r, int sensor, const char *section, const yaml_node_t *mapping) {
    if (mapping->type == YAML_SCALAR_NODE && !*text_of(mapping)) return RELIEF_OK;
    if (mapping->type != YAML_MAPPING_NODE)
        return REFUSE(r->error, "%s must hold settings of the form name: value", *section ? section : "the file");
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start; pair < mapping->data.mapping.pairs.top;
         pair++) {
        const char *name = text_of(visit(r, pair->key));
        char key[LONGEST_KEY];
        snprintf(key, sizeof key, "%s%s%s", section, *section ? "." : "", name);
        const yaml_node_t *first = value_named(r, mapping, name),
                          *value = yaml_document_get_node(&r->document, pair->value);
        visit(r, pair->key);
        if (first != value) return REFUSE(r->error, "%s is given twice", key);
        TRY(read_setting(r, sensor, key, value));
    }
    return RELIEF_OK;
}

/* Reads `text` as the value of `key`, or as a whole rig if there is none. */
static relief_status read_yaml(reader *r, const char *text, size_t size, int sensor, const char *key) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) return OUT_OF_MEMORY(r->error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    relief_status status = RELIEF_OK;
    if (yaml_parser_load(&parser, &r->document)) {
        const yaml_node_t *root = yaml_document_get_root_node(&r->document);
        if (root) status = key ? read_setting(r, sensor, key, root) : read_section(r, WHOLE_RIG, "", root);
        else if (key) status = REFUSE(r->error, "%s has no value", key);
        yaml_document_delete(&r->document);
    } else if (parser.error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser.problem_offset && i < size; i++) r->line += text[i] == '\n';
        status = REFUSE(r->error, "this is not UTF-8 text: %s", parser.problem);
    } else {
        r->line = parser.problem_mark.line + 1;
        status =
            parser.problem ? REFUSE(r->error, "this is not valid YAML: %s", parser.problem) : OUT_OF_MEMORY(r->error);
    }
    yaml_parser_delete(&parser);
    return status;
}

relief_status relief_rig_read(rig_file *file, const char *path, relief_error *error) {
    buffer text = {0};
    reader r = {.file = file, .path = path, .line = 1, .error = error};
    relief_status status = relief_read_file(path, LARGEST_RIG, &text, error);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", path);
    else if ((status = read_yaml(&r, text.data, text.size, WHOLE_RIG, NULL)) != RELIEF_OK)
        relief_error_prefix(error, "%s:%zu", path, r.line);
    relief_buffer_free(&text);
    return status;
}

static relief_status assign(reader *r, const char *assignment) {
    const char *value = strchr(assignment, '='), *name = assignment, section[] = "sensors.";
    if (!value) return REFUSE(r->error, "a setting must have the form key=value");
    int sensor = WHOLE_RIG;
    if (strncasecmp(name, section, strlen(section)) == 0) {
        const char *start = name + strlen(section);
        for (name = start; name < value && sensor < 0; name++)
            if (*name == '.') sensor = sensor_named(&r->file->rig, start, (size_t)(name - start));
        if (sensor < 0)
            return REFUSE(r->error, "the rig has no sensor of that name; the form is sensors.NAME.key=value");
    }
    char key[LONGEST_KEY];
    snprintf(key, sizeof key, "%.*s", (int)(value - name), name);
    return read_yaml(r, value + 1, strlen(value + 1), sensor, key);
}

relief_status relief_rig_set(rig_file *file, const char *assignment, relief_error *error) {
    reader r = {.file = file, .path = "", .error = error};
    TRY_AT(assign(&r, assignment), error, "%.200s", assignment);
    return RELIEF_OK;
}
