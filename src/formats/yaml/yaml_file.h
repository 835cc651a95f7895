/* Reads YAML through libyaml, against tables of settings.
 * Keys match in any letter case. An error's message names the file and the line. */
#ifndef RELIEF_FORMATS_YAML_YAML_FILE_H
#define RELIEF_FORMATS_YAML_YAML_FILE_H

#include <yaml.h>

#include "files/paths.h"

enum { LARGEST_SETTINGS = 1 << 16 }; /* bytes; enough for any file that holds no long list */

typedef struct yaml_reader {
    yaml_document_t document;
    size_t line; /* of the node that was looked up last, for messages */
    relief_error *error;
} yaml_reader;

typedef relief_status yaml_handler(yaml_reader *reader, const yaml_node_t *root, void *context);

/* Parses a file and calls `handle` with its root. The root of an empty file is an empty scalar. */
relief_status relief_yaml_read_file(const char *path, size_t max_bytes, yaml_handler *handle, void *context,
                                    relief_error *error);

/* Returns "" for anything but a scalar. */
static inline const char *yaml_text(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

/* Returns -1 for anything but a list. */
static inline int yaml_length(const yaml_node_t *node) {
    if (!node || node->type != YAML_SEQUENCE_NODE) return -1;
    return (int)(node->data.sequence.items.top - node->data.sequence.items.start);
}

/* Returns -1 for anything but a mapping. */
static inline int yaml_key_count(const yaml_node_t *node) {
    if (!node || node->type != YAML_MAPPING_NODE) return -1;
    return (int)(node->data.mapping.pairs.top - node->data.mapping.pairs.start);
}

const yaml_node_t *relief_yaml_item(yaml_reader *reader, const yaml_node_t *list, int i);
const char *relief_yaml_key(yaml_reader *reader, const yaml_node_t *mapping, int i);

/* Returns NULL if the key is absent, or if `mapping` is not a mapping. */
const yaml_node_t *relief_yaml_value(yaml_reader *reader, const yaml_node_t *mapping, const char *key);

/* Checks the node against the setting's limits, and stores it in `config`. */
relief_status relief_yaml_setting(yaml_reader *reader, const relief_setting *setting, void *config,
                                  const yaml_node_t *node);

/* A key whose value is not a plain setting, and so needs a function to read it. */
typedef struct yaml_key {
    const char *name;
    relief_status (*read)(yaml_reader *reader, const struct yaml_key *key, const yaml_node_t *value, void *context);
    size_t offset; /* free for `read` to use */
} yaml_key;

/* Lists the keys that a mapping may hold. Both lists end with a NULL name, and `keys` may be NULL. */
typedef struct yaml_section {
    const relief_setting *settings;
    void *config;
    const yaml_key *keys;
    void *context;
} yaml_section;

/* Reads every key of a mapping. A key that is unknown, or given twice, is refused. */
relief_status relief_yaml_section(yaml_reader *reader, const yaml_section *section, const yaml_node_t *mapping);

/* Reads a whole file as one section. */
relief_status relief_yaml_read_section(const char *path, size_t max_bytes, const yaml_section *section,
                                       relief_error *error);

/* Reads one "key=value", in which the value is YAML. */
relief_status relief_yaml_assign(const yaml_section *section, const char *assignment, relief_error *error);

#endif
