#include "formats/rig/layer_list.h"

#include <string.h>

#include "base/json.h"
#include "base/words.h"

enum { NAME_BYTES = sizeof((relief_attribute *)0)->name, NO_ID = -1 };

static const relief_setting NO_SETTINGS[] = {{0}};
static const char *const type_names[] = {"number", "colour", "class", NULL};

/* What one entry of a list is read into. */
typedef struct layer_entry {
    relief_attribute_config *config;
    relief_attribute attribute;
    bool has_type, has_classes;
} layer_entry;

static relief_status copy_name(yaml_reader *yaml, const char *key, const yaml_node_t *node, char name[NAME_BYTES]) {
    const char *text = yaml_text(node);
    if (!*text || strlen(text) >= NAME_BYTES)
        return REFUSE(yaml->error, "%s must be a name of up to %d bytes", key, NAME_BYTES - 1);
    stpcpy(name, text);
    return RELIEF_OK;
}

/* The key's offset is that of the name in the context. */
static relief_status read_name(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    return copy_name(yaml, key->name, node, (char *)context + key->offset);
}

/* ---- Classes ---- */

static relief_status read_cost(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    relief_class *c = context;
    c->cost = RELIEF_COST_LETHAL;
    if (ONE_OF(yaml_text(node), "lethal", "254")) return RELIEF_OK;
    relief_setting cost = {key->name, 0, RELIEF_SETTING_INT, 1, 0, RELIEF_COST_MAX_GRADED, "", "", NULL};
    if (relief_yaml_setting(yaml, &cost, &c->cost, node) == RELIEF_OK) return RELIEF_OK;
    return REFUSE(yaml->error, "cost is \"%.40s\", but must be a whole number from 0 to %d, or lethal", yaml_text(node),
                  RELIEF_COST_MAX_GRADED);
}

static relief_status read_ignore(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    relief_class *c = context;
    c->is_ignored = ONE_OF(yaml_text(node), "true", "yes");
    if (c->is_ignored || ONE_OF(yaml_text(node), "false", "no")) return RELIEF_OK;
    return REFUSE(yaml->error, "%s must be true or false", key->name);
}

static relief_status read_classes(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *list, void *context) {
    static const relief_setting settings[] = {
        {"id", offsetof(relief_class, id), RELIEF_SETTING_INT, 1, 0, RELIEF_MAX_CLASS_ID, "", "", NULL}, {0}};
    static const yaml_key keys[] = {
        {"name", read_name, offsetof(relief_class, name)}, {"cost", read_cost, 0}, {"ignore", read_ignore, 0}, {0}};
    layer_entry *entry = context;
    relief_attribute_config *config = entry->config;
    entry->has_classes = true;
    if (yaml_length(list) < 0)
        return REFUSE(yaml->error, "%s must be a list of entries like {id: 9, name: water, cost: lethal}", key->name);
    for (int i = 0; i < yaml_length(list); i++) {
        relief_class c = {.attribute = config->count, .id = NO_ID};
        TRY(relief_yaml_section(yaml, &(yaml_section){settings, &c, keys, &c}, relief_yaml_item(yaml, list, i)));
        if (c.id == NO_ID)
            return REFUSE(yaml->error, "each class needs an id: the number that its points or pixels hold");
        if (config->class_count == RELIEF_MAX_CLASSES)
            return REFUSE(yaml->error, "at most %d classes may be listed", RELIEF_MAX_CLASSES);
        config->classes[config->class_count++] = c;
    }
    return RELIEF_OK;
}

/* ---- Layers ---- */

static relief_status read_type(yaml_reader *yaml, const yaml_key *key, const yaml_node_t *node, void *context) {
    layer_entry *entry = context;
    entry->has_type = true;
    entry->attribute.type = RELIEF_ATTRIBUTE_COLOUR;
    if (ONE_OF(yaml_text(node), "color")) return RELIEF_OK;
    relief_setting type = {key->name, 0, RELIEF_SETTING_CHOICE, 1, 0, RELIEF_ATTRIBUTE_CLASS, "", "", type_names};
    return relief_yaml_setting(yaml, &type, &entry->attribute.type, node);
}

static relief_attribute_type usual_type(const layer_entry *entry) {
    const char *field = *entry->attribute.field ? entry->attribute.field : entry->attribute.name;
    if (entry->has_classes || ONE_OF(field, "label", "labels", "class", "classes", "classification", "instance"))
        return RELIEF_ATTRIBUTE_CLASS;
    return ONE_OF(field, "colour", "color", "rgb", "rgba") ? RELIEF_ATTRIBUTE_COLOUR : RELIEF_ATTRIBUTE_NUMBER;
}

/* An entry is a mapping, or only a name. */
static relief_status read_layer(yaml_reader *yaml, const yaml_node_t *node, relief_attribute_config *config) {
    static const yaml_key keys[] = {{"name", read_name, offsetof(layer_entry, attribute.name)},
                                    {"field", read_name, offsetof(layer_entry, attribute.field)},
                                    {"type", read_type, 0},
                                    {"classes", read_classes, 0},
                                    {0}};
    if (config->count == RELIEF_MAX_ATTRIBUTES)
        return REFUSE(yaml->error, "there may be at most %d layers of your own", RELIEF_MAX_ATTRIBUTES);
    layer_entry entry = {.config = config};
    if (yaml_key_count(node) < 0)
        TRY(copy_name(yaml, "a layer", node, entry.attribute.name));
    else
        TRY(relief_yaml_section(yaml, &(yaml_section){NO_SETTINGS, NULL, keys, &entry}, node));
    if (!*entry.attribute.name) return REFUSE(yaml->error, "each layer needs a name");
    if (!entry.has_type) entry.attribute.type = usual_type(&entry);
    config->list[config->count++] = entry.attribute;
    return relief_attribute_check_config(config, yaml->error);
}

relief_status relief_read_layer_list(yaml_reader *yaml, const yaml_node_t *list, relief_attribute_config *config) {
    *config = (relief_attribute_config){0};
    if (*yaml_text(list)) return read_layer(yaml, list, config);
    if (yaml_key_count(list) >= 0)
        return REFUSE(yaml->error, "layers must be a list, such as [intensity, {name: terrain, field: label}]");
    for (int i = 0; i < yaml_length(list); i++)
        TRY(read_layer(yaml, relief_yaml_item(yaml, list, i), config));
    return RELIEF_OK;
}

relief_status relief_read_layer_names(yaml_reader *yaml, const yaml_node_t *node, supplied_layers *names) {
    bool is_list = yaml_length(node) >= 0;
    *names = (supplied_layers){.is_given = true, .count = is_list ? yaml_length(node) : 1};
    if (names->count > RELIEF_MAX_ATTRIBUTES)
        return REFUSE(yaml->error, "a sensor may supply at most %d layers", RELIEF_MAX_ATTRIBUTES);
    for (int i = 0; i < names->count; i++)
        TRY(copy_name(yaml, "each of a sensor's layers", is_list ? relief_yaml_item(yaml, node, i) : node,
                      names->names[i]));
    return RELIEF_OK;
}

/* ---- Writing ---- */

/* A JSON string is a YAML string too. Bytes that are not UTF-8 come out longer, and such a name is left out. */
static void write_text(FILE *file, const char *before, const char *text, const char *after) {
    json_t *quoted = *text ? json_of_text(text) : NULL;
    if (quoted && json_string_length(quoted) < NAME_BYTES) {
        fputs(before, file);
        json_dumpf(quoted, file, JSON_ENCODE_ANY);
        fputs(after, file);
    }
    json_decref(quoted);
}

static void write_class(FILE *file, const relief_class *c) {
    fprintf(file, "  - {id: %d", c->id);
    write_text(file, ", name: ", c->name, "");
    if (c->cost == RELIEF_COST_LETHAL)
        fputs(", cost: lethal", file);
    else if (c->cost)
        fprintf(file, ", cost: %d", c->cost);
    fputs(c->is_ignored ? ", ignore: true}\n" : "}\n", file);
}

void relief_write_layer_list(FILE *file, const relief_attribute_config *config) {
    if (config->count) fputs("layers:\n", file);
    for (int i = 0; i < config->count; i++) {
        fprintf(file, "- name: \"%s\"\n  type: %s\n", config->list[i].name, type_names[config->list[i].type]);
        write_text(file, "  field: ", config->list[i].field, "\n");
        bool has_classes = false;
        for (const relief_class *c = config->classes; c < config->classes + config->class_count; c++) {
            if (c->attribute != i) continue;
            if (!has_classes) fputs("  classes:\n", file);
            has_classes = true;
            write_class(file, c);
        }
    }
}
