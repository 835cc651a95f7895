/* Reads a ROS 2 parameter file. Its outer keys spell a node's name, and "ros__parameters" opens that node's values. */
#include "ros/names/parameters.h"

#include <string.h>

#include "formats/yaml/yaml_file.h"

#define PARAMETERS_KEY "ros__parameters"

enum {
    MAX_FILE_BYTES = 1 << 20, /* bytes; one file often serves all of a robot's nodes */
    MAX_VISITS = 1 << 18,     /* YAML's aliases can repeat a part of the file without end */
    MAX_LEVELS = 16           /* of a name, and of a value's lists */
};

typedef struct file_reader {
    yaml_reader *yaml;
    const ros_names *names;
    buffer *parameters;
    ros_parameter next;
    int visits;
} file_reader;

relief_status relief_add_parameter(buffer *parameters, const ros_parameter *parameter, relief_error *error) {
    if (parameters->size / sizeof *parameter == MAX_PARAMETERS)
        return REFUSE(error, "a node takes at most %d parameters", MAX_PARAMETERS);
    return relief_buffer_append(parameters, parameter, sizeof *parameter, error);
}

static const yaml_node_t *value_at(file_reader *reader, const yaml_node_t *mapping, int i) {
    const yaml_node_pair_t *pair = &mapping->data.mapping.pairs.start[i];
    reader->yaml->line = yaml_document_get_node(&reader->yaml->document, pair->key)->start_mark.line + 1;
    return yaml_document_get_node(&reader->yaml->document, pair->value);
}

static relief_status count_visit(file_reader *reader, int level) {
    if (level > MAX_LEVELS) return REFUSE(reader->yaml->error, "it nests more than %d levels deep", MAX_LEVELS);
    if (++reader->visits > MAX_VISITS) return REFUSE(reader->yaml->error, "it has more than %d keys", MAX_VISITS);
    return RELIEF_OK;
}

/* ---- One parameter ---- */

static relief_status write_bytes(file_reader *reader, const char *text, size_t size) {
    char *assignment = reader->next.assignment;
    if (strlen(assignment) + size >= MAX_ASSIGNMENT_BYTES)
        return REFUSE(reader->yaml->error, "this parameter is longer than %d bytes", MAX_ASSIGNMENT_BYTES - 1);
    *(char *)mempcpy(assignment + strlen(assignment), text, size) = '\0';
    return RELIEF_OK;
}

static relief_status write_text(file_reader *reader, const char *text) {
    return write_bytes(reader, text, strlen(text));
}

/* The value is parsed again later, so a text that YAML might take for more than a word is quoted. */
static relief_status write_scalar(file_reader *reader, const char *text) {
    if (*text && !strpbrk(text, " \t\n,:#'\"[]{}&*!|>%@`?")) return write_text(reader, text);
    TRY(write_text(reader, "'"));
    for (; *text; text++)
        TRY(*text == '\'' ? write_text(reader, "''") : write_bytes(reader, text, 1));
    return write_text(reader, "'");
}

static relief_status write_value(file_reader *reader, const yaml_node_t *value, int level) {
    TRY(count_visit(reader, level));
    if (value->type == YAML_SCALAR_NODE) return write_scalar(reader, yaml_text(value));
    bool is_list = value->type == YAML_SEQUENCE_NODE;
    TRY(write_text(reader, is_list ? "[" : "{"));
    for (int i = 0; i < yaml_length(value); i++) {
        TRY(write_text(reader, i ? ", " : ""));
        TRY(write_value(reader, relief_yaml_item(reader->yaml, value, i), level + 1));
    }
    for (int i = 0; i < yaml_key_count(value); i++) {
        TRY(write_text(reader, i ? ", " : ""));
        TRY(write_scalar(reader, relief_yaml_key(reader->yaml, value, i)));
        TRY(write_text(reader, ": "));
        TRY(write_value(reader, value_at(reader, value, i), level + 1));
    }
    return write_text(reader, is_list ? "]" : "}");
}

/* The assignment holds the names of the levels above, each with a dot after it. */
static relief_status read_values(file_reader *reader, const yaml_node_t *mapping, int level) {
    char *assignment = reader->next.assignment;
    size_t prefix_length = strlen(assignment);
    for (int i = 0; i < yaml_key_count(mapping); i++) {
        const yaml_node_t *value = value_at(reader, mapping, i);
        TRY(count_visit(reader, level));
        assignment[prefix_length] = '\0';
        TRY(write_text(reader, relief_yaml_key(reader->yaml, mapping, i)));
        if (value->type == YAML_MAPPING_NODE) {
            TRY(write_text(reader, "."));
            TRY(read_values(reader, value, level + 1));
            continue;
        }
        reader->next.line = reader->yaml->line;
        TRY(write_text(reader, "="));
        TRY(write_value(reader, value, 0));
        TRY(relief_add_parameter(reader->parameters, &reader->next, reader->yaml->error));
    }
    return RELIEF_OK;
}

/* ---- The nodes ---- */

/* Both start with a slash, or are empty. A level of "*" stands for one level, and one of "**" for any number. */
static bool matches(const char *pattern, const char *name) {
    if (!*pattern) return !*name;
    const char *pattern_rest = strchrnul(pattern + 1, '/');
    const char *name_rest = *name ? strchrnul(name + 1, '/') : name;
    size_t length = (size_t)(pattern_rest - pattern);
    if (length == strlen("/**") && memcmp(pattern, "/**", length) == 0)
        return matches(pattern_rest, name) || (*name && matches(pattern, name_rest));
    bool is_any = length == strlen("/*") && pattern[1] == '*';
    bool is_same = length == (size_t)(name_rest - name) && memcmp(pattern, name, length) == 0;
    return *name && (is_any || is_same) && matches(pattern_rest, name_rest);
}

static int count_levels(const char *name) {
    int count = 0;
    for (; *name; name++)
        count += *name == '/';
    return count;
}

static relief_status read_node(file_reader *reader, const char *pattern, const yaml_node_t *values) {
    if (!*pattern) return REFUSE(reader->yaml->error, PARAMETERS_KEY " must stand under a node's name, or under /**");
    if (values->type != YAML_MAPPING_NODE && (values->type != YAML_SCALAR_NODE || *yaml_text(values)))
        return REFUSE(reader->yaml->error, PARAMETERS_KEY " must hold settings of the form name: value");
    ros_name own_name;
    relief_expand_name(reader->names, "~", own_name);
    if (!matches(pattern, own_name)) return RELIEF_OK;
    reader->next.is_shared = pattern[strlen(pattern) - 1] == '*';
    *reader->next.assignment = '\0';
    return read_values(reader, values, 0);
}

static relief_status read_nodes(file_reader *reader, const char *prefix, const yaml_node_t *mapping, int level) {
    if (mapping->type != YAML_MAPPING_NODE)
        return REFUSE(reader->yaml->error, "a parameter must stand under a node's name and " PARAMETERS_KEY
                                           "; a rig.yaml goes after --config");
    for (int i = 0; i < yaml_key_count(mapping); i++) {
        const char *key = relief_yaml_key(reader->yaml, mapping, i);
        const yaml_node_t *value = value_at(reader, mapping, i);
        if (strcmp(key, PARAMETERS_KEY) == 0) {
            TRY(read_node(reader, prefix, value));
            continue;
        }
        ros_name pattern;
        if ((size_t)snprintf(pattern, sizeof pattern, "%s/%s", prefix, key + (*key == '/')) >= sizeof pattern)
            return REFUSE(reader->yaml->error, "this node's name is longer than %zu bytes", sizeof pattern - 1);
        TRY(count_visit(reader, level > count_levels(pattern) ? level : count_levels(pattern)));
        if (pattern[strlen(pattern) - 1] == '/' && *key) pattern[strlen(pattern) - 1] = '\0';
        TRY(read_nodes(reader, pattern, value, level + 1));
    }
    return RELIEF_OK;
}

static relief_status read_root(yaml_reader *yaml, const yaml_node_t *root, void *context) {
    file_reader *reader = context;
    reader->yaml = yaml;
    bool is_empty = root->type == YAML_SCALAR_NODE && !*yaml_text(root);
    return is_empty ? RELIEF_OK : read_nodes(reader, "", root, 0);
}

relief_status relief_read_parameter_file(const char *path, const ros_names *names, buffer *parameters,
                                         relief_error *error) {
    file_reader reader = {.names = names, .parameters = parameters, .next.file = path};
    return relief_yaml_read_file(path, MAX_FILE_BYTES, read_root, &reader, error);
}
