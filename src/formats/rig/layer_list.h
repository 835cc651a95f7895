/* The keys named "layers" in rig.yaml: the user's own layers with their classes, and those that a sensor supplies. */
#ifndef RELIEF_FORMATS_RIG_LAYER_LIST_H
#define RELIEF_FORMATS_RIG_LAYER_LIST_H

#include <relief/attributes.h>
#include <stdio.h>

#include "formats/yaml/yaml_file.h"

/* The list takes the place of any that `config` held. */
relief_status relief_read_layer_list(yaml_reader *yaml, const yaml_node_t *list, relief_attribute_config *config);

/* Writes what relief_read_layer_list reads, with its key. Without attributes it writes nothing. */
void relief_write_layer_list(FILE *file, const relief_attribute_config *config);

typedef struct supplied_layers {
    bool is_given;
    int count;
    char names[RELIEF_MAX_ATTRIBUTES][sizeof((relief_attribute *)0)->name];
} supplied_layers;

/* Accepts a list of names, or a single one. */
relief_status relief_read_layer_names(yaml_reader *yaml, const yaml_node_t *node, supplied_layers *names);

#endif
