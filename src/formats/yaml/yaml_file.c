/* Parses YAML, and stores its values through tables of settings. */
#include "formats/yaml/yaml_file.h"

#include <relief/io.h>

#include "base/spelling.h"
#include "formats/text/text.h"

enum {
    MAX_KEY_BYTES = 200,
    MAX_NESTING = 64 /* brackets; libyaml's time grows with the square of the nesting */
};

/* ---- Nodes ---- */

/* Also records the node's line, so that the next error names it. */
static const yaml_node_t *visit(yaml_reader *reader, int index) {
    const yaml_node_t *node = yaml_document_get_node(&reader->document, index);
    reader->line = node->start_mark.line + 1;
    return node;
}

static bool is_empty(const yaml_node_t *node) { return node->type == YAML_SCALAR_NODE && !*yaml_text(node); }

const yaml_node_t *relief_yaml_item(yaml_reader *reader, const yaml_node_t *list, int i) {
    return visit(reader, list->data.sequence.items.start[i]);
}

const char *relief_yaml_key(yaml_reader *reader, const yaml_node_t *mapping, int i) {
    return yaml_text(yaml_document_get_node(&reader->document, mapping->data.mapping.pairs.start[i].key));
}

/* Returns the position of the first key with that name, or -1. */
static int find_key(yaml_reader *reader, const yaml_node_t *mapping, const char *key) {
    for (int i = 0; i < yaml_key_count(mapping); i++)
        if (strcasecmp(relief_yaml_key(reader, mapping, i), key) == 0) return i;
    return -1;
}

const yaml_node_t *relief_yaml_value(yaml_reader *reader, const yaml_node_t *mapping, const char *key) {
    int i = find_key(reader, mapping, key);
    return i < 0 ? NULL : visit(reader, mapping->data.mapping.pairs.start[i].value);
}

/* ---- Settings ---- */

static relief_status read_choice(yaml_reader *reader, const relief_setting *setting, void *config, const char *text) {
    for (int i = 0; setting->choices[i]; i++)
        if (strcasecmp(text, setting->choices[i]) == 0) return relief_setting_set(setting, config, 0, i, reader->error);
    relief_error_set(reader->error, "%s is \"%.40s\", but must be one of: ", setting->name, text);
    for (int i = 0; setting->choices[i]; i++)
        relief_error_append(reader->error, "%s%s", i ? ", " : "", setting->choices[i]);
    return RELIEF_BAD_INPUT;
}

relief_status relief_yaml_setting(yaml_reader *reader, const relief_setting *setting, void *config,
                                  const yaml_node_t *node) {
    if (setting->choices) return read_choice(reader, setting, config, yaml_text(node));
    bool is_list = setting->count > 1;
    if (is_list && yaml_length(node) != setting->count)
        return REFUSE(reader->error, "%s must be a list of %d numbers: %s", setting->name, setting->count,
                      setting->help);
    for (int i = 0; i < setting->count; i++) {
        const char *text = yaml_text(is_list ? relief_yaml_item(reader, node, i) : node);
        double value;
        if (!relief_parse_number(text, &value))
            return REFUSE(reader->error, "%s is \"%.40s\", but must be a plain number%s%s", setting->name, text,
                          *setting->unit ? ", in " : "", setting->unit);
        TRY(relief_setting_set(setting, config, i, value, reader->error));
    }
    return RELIEF_OK;
}

/* ---- Sections. A setting named "robot.height" is the key "height" in a mapping under the prefix "robot". ---- */

static relief_status read_mapping(yaml_reader *reader, const yaml_section *section, const char *prefix,
                                  const yaml_node_t *mapping);

static bool has_prefix(const char *name, const char *prefix) {
    return strncasecmp(name, prefix, strlen(prefix)) == 0 && name[strlen(prefix)] == '.';
}

static relief_status read_key(yaml_reader *reader, const yaml_section *section, const char *name,
                              const yaml_node_t *value) {
    spelling search = {.typed = name};
    for (const yaml_key *key = section->keys; key && key->name; key++) {
        if (strcasecmp(name, key->name) == 0) return key->read(reader, key, value, section->context);
        if (has_prefix(key->name, name)) return read_mapping(reader, section, name, value);
        relief_spelling_consider(&search, key->name);
    }
    for (const relief_setting *setting = section->settings; setting->name; setting++) {
        if (strcasecmp(name, setting->name) == 0) return relief_yaml_setting(reader, setting, section->config, value);
        if (has_prefix(setting->name, name)) return read_mapping(reader, section, name, value);
        relief_spelling_consider(&search, setting->name);
    }
    return REFUSE(reader->error, "there is no setting \"%s\"; the nearest is \"%.*s\"", name, search.length,
                  search.nearest);
}

static relief_status read_mapping(yaml_reader *reader, const yaml_section *section, const char *prefix,
                                  const yaml_node_t *mapping) {
    if (is_empty(mapping)) return RELIEF_OK;
    if (mapping->type != YAML_MAPPING_NODE)
        return REFUSE(reader->error, "%s must hold settings of the form name: value", *prefix ? prefix : "this");
    for (int i = 0; i < yaml_key_count(mapping); i++) {
        const yaml_node_pair_t *pair = &mapping->data.mapping.pairs.start[i];
        const char *key = yaml_text(visit(reader, pair->key));
        char full_name[MAX_KEY_BYTES];
        snprintf(full_name, sizeof full_name, "%s%s%s", prefix, *prefix ? "." : "", key);
        if (find_key(reader, mapping, key) != i) return REFUSE(reader->error, "%s is given twice", full_name);
        TRY(read_key(reader, section, full_name, yaml_document_get_node(&reader->document, pair->value)));
    }
    return RELIEF_OK;
}

relief_status relief_yaml_section(yaml_reader *reader, const yaml_section *section, const yaml_node_t *mapping) {
    return read_mapping(reader, section, "", mapping);
}

/* ---- Parsing ---- */

static bool nests_too_deeply(const char *text, size_t size) {
    int depth = 0;
    for (size_t i = 0; i < size && depth <= MAX_NESTING; i++) {
        if (text[i] == '[' || text[i] == '{') depth++;
        if (depth && (text[i] == ']' || text[i] == '}')) depth--;
    }
    return depth > MAX_NESTING;
}

static relief_status report_parser_error(yaml_reader *reader, const yaml_parser_t *parser, const char *text,
                                         size_t size) {
    /* For an encoding error, libyaml gives a byte offset and no line. */
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset && i < size; i++)
            if (text[i] == '\n') reader->line++;
        return REFUSE(reader->error, "this is not UTF-8 text: %s", parser->problem);
    }
    reader->line = parser->problem_mark.line + 1;
    if (!parser->problem) return OUT_OF_MEMORY(reader->error);
    return REFUSE(reader->error, "this is not valid YAML: %s", parser->problem);
}

/* Settings in a later document would be ignored. A "---" with nothing after it does no harm. */
static relief_status check_no_more_documents(yaml_reader *reader, yaml_parser_t *parser, const char *text,
                                             size_t size) {
    for (;;) {
        yaml_document_t document;
        if (!yaml_parser_load(parser, &document)) return report_parser_error(reader, parser, text, size);
        const yaml_node_t *root = yaml_document_get_root_node(&document);
        bool has_ended = !root;
        bool has_contents = root && !is_empty(root);
        size_t line = document.start_mark.line + 1;
        yaml_document_delete(&document);
        if (has_ended) return RELIEF_OK;
        if (!has_contents) continue;
        reader->line = line;
        return REFUSE(reader->error, "a second YAML document starts here; remove the \"---\", and merge the two");
    }
}

static relief_status parse_text(yaml_reader *reader, const char *text, size_t size, yaml_handler *handle,
                                void *context) {
    static const yaml_node_t empty = {.type = YAML_SCALAR_NODE, .data.scalar.value = (yaml_char_t *)""};
    if (nests_too_deeply(text, size)) return REFUSE(reader->error, "its brackets nest more than %d deep", MAX_NESTING);
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) return OUT_OF_MEMORY(reader->error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    relief_status status;
    if (yaml_parser_load(&parser, &reader->document)) {
        const yaml_node_t *root = yaml_document_get_root_node(&reader->document);
        status = check_no_more_documents(reader, &parser, text, size);
        if (status == RELIEF_OK) status = handle(reader, root ? root : &empty, context);
        yaml_document_delete(&reader->document);
    } else {
        status = report_parser_error(reader, &parser, text, size);
    }
    yaml_parser_delete(&parser);
    return status;
}

static relief_status parse_file(const char *path, size_t max_bytes, buffer *text, yaml_handler *handle, void *context,
                                relief_error *error) {
    TRY_AT(relief_read_file(path, max_bytes, text, error), error, "%s", path);
    yaml_reader reader = {.line = 1, .error = error};
    TRY_AT(parse_text(&reader, text->data, text->size, handle, context), error, "%s:%zu", path, reader.line);
    return RELIEF_OK;
}

relief_status relief_yaml_read_file(const char *path, size_t max_bytes, yaml_handler *handle, void *context,
                                    relief_error *error) {
    buffer text = {0};
    relief_status status = parse_file(path, max_bytes, &text, handle, context, error);
    relief_buffer_free(&text);
    return status;
}

static relief_status read_root_section(yaml_reader *reader, const yaml_node_t *root, void *section) {
    return relief_yaml_section(reader, section, root);
}

relief_status relief_yaml_read_section(const char *path, size_t max_bytes, const yaml_section *section,
                                       relief_error *error) {
    return relief_yaml_read_file(path, max_bytes, read_root_section, (void *)section, error);
}

typedef struct assignment_target {
    const yaml_section *section;
    char key[MAX_KEY_BYTES];
} assignment_target;

static relief_status assign_root(yaml_reader *reader, const yaml_node_t *root, void *context) {
    const assignment_target *target = context;
    if (is_empty(root)) return REFUSE(reader->error, "%s has no value", target->key);
    return read_key(reader, target->section, target->key, root);
}

relief_status relief_yaml_assign(const yaml_section *section, const char *assignment, relief_error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals) return REFUSE(error, "a setting must have the form key=value");
    assignment_target target = {.section = section};
    snprintf(target.key, sizeof target.key, "%.*s", (int)(equals - assignment), assignment);
    yaml_reader reader = {.error = error};
    return parse_text(&reader, equals + 1, strlen(equals + 1), assign_root, &target);
}

relief_status relief_settings_read(const relief_setting *table, void *config, const char *path, relief_error *error) {
    yaml_section section = {.settings = table, .config = config};
    return relief_yaml_read_section(path, LARGEST_SETTINGS, &section, error);
}

relief_status relief_settings_assign(const relief_setting *table, void *config, const char *assignment,
                                     relief_error *error) {
    yaml_section section = {.settings = table, .config = config};
    TRY_AT(relief_yaml_assign(&section, assignment, error), error, "%.200s", assignment);
    return RELIEF_OK;
}
