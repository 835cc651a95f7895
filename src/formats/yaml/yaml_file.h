/* YAML read against tables of settings. Keys match in any letter case, and messages name the file and the line. */
#ifndef RELIEF_FORMATS_YAML_YAML_FILE_H
#define RELIEF_FORMATS_YAML_YAML_FILE_H

#include <yaml.h>

#include "files/paths.h"

enum { LARGEST_SETTINGS = 1 << 16 }; /* bytes in a file that holds no long list */

typedef struct yaml_reader {
    yaml_document_t document;
    size_t line; /* of the node that was visited last */
    relief_error *error;
} yaml_reader;

typedef relief_status yaml_handler(yaml_reader *r, const yaml_node_t *root, void *context);

/* An empty file has an empty scalar for its root. */
relief_status relief_yaml_read_file(const char *path, size_t largest, yaml_handler *handle, void *context,
                                    relief_error *error);

static inline const char *yaml_text(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

/* -1 for what is not a list. */
static inline int yaml_length(const yaml_node_t *node) {
    if (!node || node->type != YAML_SEQUENCE_NODE) return -1;
    return (int)(node->data.sequence.items.top - node->data.sequence.items.start);
}

const yaml_node_t *relief_yaml_item(yaml_reader *r, const yaml_node_t *list, int i);

/* NULL if there is no such key, or `mapping` is something else. */
const yaml_node_t *relief_yaml_value(yaml_reader *r, const yaml_node_t *mapping, const char *key);

relief_status relief_yaml_setting(yaml_reader *r, const relief_setting *setting, void *config, const yaml_node_t *node);

/* A key that holds something other than numbers. */
typedef struct yaml_key {
    const char *name;
    relief_status (*read)(yaml_reader *r, const struct yaml_key *key, const yaml_node_t *value, void *context);
    size_t offset; /* for `read` to use */
} yaml_key;

/* What a mapping may hold. Both lists end with a NULL name, and `keys` may be NULL. */
typedef struct yaml_section {
    const relief_setting *settings;
    void *config;
    const yaml_key *keys;
    void *context;
} yaml_section;

/* A key that is unknown or given twice is refused. */
relief_status relief_yaml_section(yaml_reader *r, const yaml_section *section, const yaml_node_t *mapping);

/* The same for a whole file. */
relief_status relief_yaml_read_section(const char *path, size_t largest, const yaml_section *section,
                                       relief_error *error);

/* Reads "key=value". */
relief_status relief_yaml_assign(const yaml_section *section, const char *assignment, relief_error *error);

#endif
