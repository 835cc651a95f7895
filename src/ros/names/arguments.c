/* Reads ROS 2's command line as rcl does. The flags for logging are accepted, and do nothing. */
#include "ros/names/arguments.h"

#include <stdio.h>
#include <string.h>

#include "base/portable.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"

/* Bytes of a namespace or a node's name. This leaves room for the names of the node's topics and services. */
enum { MAX_PART_BYTES = 100 };

typedef enum flag_kind { FLAG_REMAP, FLAG_PARAMETER, FLAG_FILE, FLAG_UNUSED_VALUE, FLAG_UNUSED } flag_kind;

static const struct {
    const char *name;
    flag_kind kind;
} FLAGS[] = {{"-r", FLAG_REMAP},
             {"--remap", FLAG_REMAP},
             {"-p", FLAG_PARAMETER},
             {"--param", FLAG_PARAMETER},
             {"--params-file", FLAG_FILE},
             {"-e", FLAG_UNUSED_VALUE},
             {"--enclave", FLAG_UNUSED_VALUE},
             {"--log-level", FLAG_UNUSED_VALUE},
             {"--log-config-file", FLAG_UNUSED_VALUE},
             {"--log-file-name", FLAG_UNUSED_VALUE},
             {"--enable-rosout-logs", FLAG_UNUSED},
             {"--disable-rosout-logs", FLAG_UNUSED},
             {"--enable-stdout-logs", FLAG_UNUSED},
             {"--disable-stdout-logs", FLAG_UNUSED},
             {"--enable-external-lib-logs", FLAG_UNUSED},
             {"--disable-external-lib-logs", FLAG_UNUSED}};

/* Rules are chosen by the final name of the node, and the sections of a file by its namespace too. So the words are
 * read three times. */
typedef enum reading_pass { PASS_NODE_NAME, PASS_REMAPPING, PASS_PARAMETERS } reading_pass;

typedef struct argument_reader {
    ros_arguments *arguments;
    reading_pass pass;
    bool has_node_name, has_namespace; /* of several rules, the first counts */
} argument_reader;

/* "[node:]left:=right" */
typedef struct rule {
    ros_name node; /* empty if it is for any node */
    ros_name left;
    const char *right;
} rule;

static const char *without_scheme(const char *name) {
    static const char *const schemes[] = {"rostopic://", "rosservice://"};
    for (int i = 0; i < LENGTH(schemes); i++)
        if (strncmp(name, schemes[i], strlen(schemes[i])) == 0) return name + strlen(schemes[i]);
    return name;
}

static relief_status split_rule(const char *text, rule *parts, relief_error *error) {
    const char *separator = strstr(text, ":=");
    if (!separator || separator == text) return REFUSE(error, "it must have the form name:=value");
    if (separator - text >= MAX_NAME_BYTES) return REFUSE(error, "its name is too long");
    *parts = (rule){.right = separator + strlen(":=")};
    const char *colon = strchr(text, ':');
    if (colon != separator && without_scheme(text) == text) {
        memcpy(parts->node, text, (size_t)(colon - text));
        text = colon + 1;
    }
    text = without_scheme(text);
    memcpy(parts->left, text, (size_t)(separator - text));
    return RELIEF_OK;
}

static bool is_for(const rule *parts, const char *node) { return !*parts->node || strcmp(parts->node, node) == 0; }

/* Tells whether the text is words with single slashes between them. A word does not start with a digit. */
static bool is_path_of_words(const char *text) {
    for (;;) {
        if (!strspn(text, LETTERS)) return false;
        text += strspn(text, LETTERS DIGITS);
        if (*text != '/') return !*text;
        text++;
    }
}

static relief_status check_topic_name(const char *name, relief_error *error) {
    const char *words = name + (strncmp(name, "~/", 2) == 0 ? 2 : *name == '/');
    if (strlen(name) < MAX_NAME_BYTES && (is_path_of_words(words) || strcmp(name, "~") == 0)) return RELIEF_OK;
    return REFUSE(error, "\"%.100s\" is no topic's name: that has letters, digits, _ and single slashes", name);
}

static relief_status set_node_name(argument_reader *reader, const char *name, relief_error *error) {
    if (!is_path_of_words(name) || strchr(name, '/') || strlen(name) > MAX_PART_BYTES)
        return REFUSE(error, "a node's name has up to %d letters, digits and _, and starts with no digit",
                      MAX_PART_BYTES);
    if (!reader->has_node_name) stpcpy(reader->arguments->names.node, name);
    reader->has_node_name = true;
    return RELIEF_OK;
}

static relief_status set_namespace(argument_reader *reader, const char *name, relief_error *error) {
    bool is_root = strcmp(name, "/") == 0;
    if (!is_root && (*name != '/' || !is_path_of_words(name + 1) || strlen(name) > MAX_PART_BYTES))
        return REFUSE(error, "a namespace starts with a slash, as in /rover, and has up to %d letters, digits, _ and /",
                      MAX_PART_BYTES);
    if (!reader->has_namespace) stpcpy(reader->arguments->names.space, is_root ? "" : name);
    reader->has_namespace = true;
    return RELIEF_OK;
}

static relief_status read_remapping(argument_reader *reader, const char *text, relief_error *error) {
    ros_names *names = &reader->arguments->names;
    rule parts;
    TRY(split_rule(text, &parts, error));
    bool renames_node = strcmp(parts.left, "__node") == 0 || strcmp(parts.left, "__name") == 0;
    if (reader->pass == PASS_NODE_NAME)
        return renames_node && is_for(&parts, DEFAULT_NODE_NAME) ? set_node_name(reader, parts.right, error)
                                                                 : RELIEF_OK;
    if (renames_node || !is_for(&parts, names->node)) return RELIEF_OK;
    if (strcmp(parts.left, "__ns") == 0) return set_namespace(reader, parts.right, error);
    if (strncmp(parts.left, "__", 2) == 0) return REFUSE(error, "the special names are __ns and __node");
    TRY(check_topic_name(parts.left, error));
    TRY(check_topic_name(parts.right, error));
    remap_rule added = {0};
    stpcpy(added.from, parts.left);
    stpcpy(added.to, parts.right);
    return relief_buffer_append(&names->rules, &added, sizeof added, error);
}

static relief_status read_parameter(ros_arguments *arguments, const char *text, relief_error *error) {
    rule parts;
    TRY(split_rule(text, &parts, error));
    if (!is_for(&parts, arguments->names.node)) return RELIEF_OK;
    ros_parameter added = {0};
    if (snprintf(added.assignment, MAX_ASSIGNMENT_BYTES, "%s=%s", parts.left, parts.right) >= MAX_ASSIGNMENT_BYTES)
        return REFUSE(error, "it is longer than %d bytes", MAX_ASSIGNMENT_BYTES - 1);
    return relief_add_parameter(&arguments->parameters, &added, error);
}

static relief_status read_value(argument_reader *reader, flag_kind kind, const char *const *words,
                                relief_error *error) {
    ros_arguments *arguments = reader->arguments;
    if (kind == FLAG_REMAP && reader->pass != PASS_PARAMETERS)
        TRY_AT(read_remapping(reader, words[1], error), error, "%s %.200s", words[0], words[1]);
    if (reader->pass != PASS_PARAMETERS) return RELIEF_OK;
    if (kind == FLAG_FILE)
        return relief_read_parameter_file(words[1], &arguments->names, &arguments->parameters, error);
    if (kind == FLAG_PARAMETER)
        TRY_AT(read_parameter(arguments, words[1], error), error, "%s %.200s", words[0], words[1]);
    return RELIEF_OK;
}

static relief_status refuse_word(const char *word, relief_error *error) {
    if (strstr(word, ":=")) return REFUSE(error, "\"%.200s\" needs -r or -p before it", word);
    return REFUSE(error, "\"%.200s\" is no flag of --ros-args; put Relief's own flags before --ros-args, or after --",
                  word);
}

static relief_status read_words(argument_reader *reader, const char *const *words, size_t count, relief_error *error) {
    for (size_t i = 0; i < count; i++) {
        int flag = 0;
        while (flag < LENGTH(FLAGS) && strcmp(words[i], FLAGS[flag].name) != 0)
            flag++;
        if (flag == LENGTH(FLAGS)) return refuse_word(words[i], error);
        if (FLAGS[flag].kind == FLAG_UNUSED) continue;
        if (i + 1 == count) return REFUSE(error, "%s needs a value", words[i]);
        TRY(read_value(reader, FLAGS[flag].kind, words + i, error));
        i++;
    }
    return RELIEF_OK;
}

relief_status relief_read_ros_arguments(const char *const *words, size_t count, ros_arguments *arguments,
                                        relief_error *error) {
    *arguments = (ros_arguments){.names = DEFAULT_NAMES};
    argument_reader reader = {.arguments = arguments};
    for (reader.pass = PASS_NODE_NAME; reader.pass <= PASS_PARAMETERS; reader.pass++)
        TRY(read_words(&reader, words, count, error));
    return RELIEF_OK;
}

void relief_ros_arguments_free(ros_arguments *arguments) {
    relief_buffer_free(&arguments->names.rules);
    relief_buffer_free(&arguments->parameters);
}
