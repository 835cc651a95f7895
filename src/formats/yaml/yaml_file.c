#include "formats/yaml/yaml_file.h"

#include <relief/io.h>

#include "base/spelling.h"
#include "formats/text/text.h"

enum { LONGEST_KEY = 200, DEEPEST = 64 };

static const yaml_node_t *visit(yaml_reader *r, int index) {
    const yaml_node_t *node = yaml_document_get_node(&r->document, index);
    r->line = node->start_mark.line + 1;
    return node;
}

const yaml_node_t *relief_yaml_item(yaml_reader *r, const yaml_node_t *list, int i) {
    return visit(r, list->data.sequence.items.start[i]);
}

const yaml_node_t *relief_yaml_value(yaml_reader *r, const yaml_node_t *mapping, const char *key) {
    if (!mapping || mapping->type != YAML_MAPPING_NODE) return NULL;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start; pair < mapping->data.mapping.pairs.top;
         pair++)
        if (strcasecmp(yaml_text(yaml_document_get_node(&r->document, pair->key)), key) == 0)
            return visit(r, pair->value);
    return NULL;
}

static relief_status read_choice(yaml_reader *r, const relief_setting *setting, void *config, const char *text) {
    char names[LONGEST_KEY] = "";
    for (int i = 0, used = 0; setting->choices[i]; i++) {
        if (strcasecmp(text, setting->choices[i]) == 0) return relief_setting_set(setting, config, 0, i, r->error);
        used += snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", setting->choices[i]);
    }
    return REFUSE(r->error, "%s is \"%.40s\", but must be one of: %s", setting->name, text, names);
}

relief_status relief_yaml_setting(yaml_reader *r, const relief_setting *setting, void *config,
                                  const yaml_node_t *node) {
    if (setting->choices) return read_choice(r, setting, config, yaml_text(node));
    if (setting->count > 1 && yaml_length(node) != setting->count)
        return REFUSE(r->error, "%s must be a list of %d numbers: %s", setting->name, setting->count, setting->help);
    for (int i = 0; i < setting->count; i++) {
        const char *text = yaml_text(setting->count > 1 ? relief_yaml_item(r, node, i) : node);
        double value;
        if (!relief_parse_number(text, &value))
            return REFUSE(r->error, "%s is \"%.40s\", but must be a plain number%s%s", setting->name, text,
                          *setting->unit ? ", in " : "", setting->unit);
        TRY(relief_setting_set(setting, config, i, value, r->error));
    }
    return RELIEF_OK;
}

static relief_status read_level(yaml_reader *r, const yaml_section *section, const char *level,
                                const yaml_node_t *mapping);

static bool lies_under(const char *name, const char *level) {
    return strncasecmp(name, level, strlen(level)) == 0 && name[strlen(level)] == '.';
}

static relief_status read_key(yaml_reader *r, const yaml_section *section, const char *key, const yaml_node_t *node) {
    spelling search = {.typed = key};
    for (const yaml_key *k = section->keys; k && k->name; k++) {
        if (strcasecmp(key, k->name) == 0) return k->read(r, k, node, section->context);
        if (lies_under(k->name, key)) return read_level(r, section, key, node);
        relief_spelling_consider(&search, k->name);
    }
    for (const relief_setting *s = section->settings; s->name; s++) {
        if (strcasecmp(key, s->name) == 0) return relief_yaml_setting(r, s, section->config, node);
        if (lies_under(s->name, key)) return read_level(r, section, key, node);
        relief_spelling_consider(&search, s->name);
    }
    return REFUSE(r->error, "there is no setting \"%s\"; the nearest is \"%.*s\"", key, search.length, search.nearest);
}

static relief_status read_level(yaml_reader *r, const yaml_section *section, const char *level,
                                const yaml_node_t *mapping) {
    if (mapping->type == YAML_SCALAR_NODE && !*yaml_text(mapping)) return RELIEF_OK;
    if (mapping->type != YAML_MAPPING_NODE)
        return REFUSE(r->error, "%s must hold settings of the form name: value", *level ? level : "this");
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start; pair < mapping->data.mapping.pairs.top;
         pair++) {
        const char *name = yaml_text(visit(r, pair->key));
        char key[LONGEST_KEY];
        snprintf(key, sizeof key, "%s%s%s", level, *level ? "." : "", name);
        const yaml_node_t *first = relief_yaml_value(r, mapping, name),
                          *value = yaml_document_get_node(&r->document, pair->value);
        visit(r, pair->key);
        if (first != value) return REFUSE(r->error, "%s is given twice", key);
        TRY(read_key(r, section, key, value));
    }
    return RELIEF_OK;
}

relief_status relief_yaml_section(yaml_reader *r, const yaml_section *section, const yaml_node_t *mapping) {
    return read_level(r, section, "", mapping);
}

/* libyaml takes time that grows with the square of the nesting. */
static bool nests_too_deeply(const char *text, size_t size) {
    int depth = 0;
    for (size_t i = 0; i < size && depth <= DEEPEST; i++)
        depth += (text[i] == '[' || text[i] == '{') - (depth && (text[i] == ']' || text[i] == '}'));
    return depth > DEEPEST;
}

static relief_status read_text(yaml_reader *r, const char *text, size_t size, yaml_handler *handle, void *context) {
    if (nests_too_deeply(text, size)) return REFUSE(r->error, "its brackets nest more than %d deep", DEEPEST);
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) return OUT_OF_MEMORY(r->error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    relief_status status;
    if (yaml_parser_load(&parser, &r->document)) {
        const yaml_node_t *root = yaml_document_get_root_node(&r->document),
                          empty = {.type = YAML_SCALAR_NODE, .data.scalar.value = (yaml_char_t *)""};
        status = handle(r, root ? root : &empty, context);
        yaml_document_delete(&r->document);
    } else if (parser.error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser.problem_offset && i < size; i++)
            r->line += text[i] == '\n';
        status = REFUSE(r->error, "this is not UTF-8 text: %s", parser.problem);
    } else {
        r->line = parser.problem_mark.line + 1;
        status =
            parser.problem ? REFUSE(r->error, "this is not valid YAML: %s", parser.problem) : OUT_OF_MEMORY(r->error);
    }
    yaml_parser_delete(&parser);
    return status;
}

relief_status relief_yaml_read_file(const char *path, size_t largest, yaml_handler *handle, void *context,
                                    relief_error *error) {
    buffer text = {0};
    yaml_reader r = {.line = 1, .error = error};
    relief_status status = relief_read_file(path, largest, &text, error);
    if (status != RELIEF_OK)
        relief_error_prefix(error, "%s", path);
    else if ((status = read_text(&r, text.data, text.size, handle, context)) != RELIEF_OK)
        relief_error_prefix(error, "%s:%zu", path, r.line);
    relief_buffer_free(&text);
    return status;
}

typedef struct assigning {
    const yaml_section *section;
    char key[LONGEST_KEY];
} assigning;

static relief_status assign_root(yaml_reader *r, const yaml_node_t *root, void *context) {
    const assigning *a = context;
    if (root->type == YAML_SCALAR_NODE && !*yaml_text(root)) return REFUSE(r->error, "%s has no value", a->key);
    return read_key(r, a->section, a->key, root);
}

relief_status relief_yaml_assign(const yaml_section *section, const char *assignment, relief_error *error) {
    const char *value = strchr(assignment, '=');
    if (!value) return REFUSE(error, "a setting must have the form key=value");
    assigning a = {.section = section};
    snprintf(a.key, sizeof a.key, "%.*s", (int)(value - assignment), assignment);
    return read_text(&(yaml_reader){.error = error}, value + 1, strlen(value + 1), assign_root, &a);
}

static relief_status read_root(yaml_reader *r, const yaml_node_t *root, void *section) {
    return relief_yaml_section(r, section, root);
}

relief_status relief_yaml_read_section(const char *path, size_t largest, const yaml_section *section,
                                       relief_error *error) {
    return relief_yaml_read_file(path, largest, read_root, (void *)section, error);
}

relief_status relief_settings_read(const relief_setting *table, void *config, const char *path, relief_error *error) {
    return relief_yaml_read_section(path, LARGEST_SETTINGS, &(yaml_section){table, config, NULL, NULL}, error);
}

relief_status relief_settings_assign(const relief_setting *table, void *config, const char *assignment,
                                     relief_error *error) {
    TRY_AT(relief_yaml_assign(&(yaml_section){table, config, NULL, NULL}, assignment, error), error, "%.200s",
           assignment);
    return RELIEF_OK;
}
