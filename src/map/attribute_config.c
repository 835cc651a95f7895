/* Checks a list of attributes, and names the layers that it gives. */
#include <relief/attributes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/portable.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

size_t relief_format_bytes(relief_value_format format) {
    static const uint8_t bytes[] = {
        [RELIEF_FORMAT_F32] = 4, [RELIEF_FORMAT_F64] = 8, [RELIEF_FORMAT_U8] = 1,   [RELIEF_FORMAT_U16] = 2,
        [RELIEF_FORMAT_U32] = 4, [RELIEF_FORMAT_I32] = 4, [RELIEF_FORMAT_RGB8] = 3, [RELIEF_FORMAT_BGR8] = 3};
    return (unsigned)format < sizeof bytes ? bytes[format] : 0;
}

int relief_attribute_named(const relief_attribute_config *config, const char *name) {
    for (int i = 0; i < config->count; i++)
        if (strcasecmp(config->list[i].name, name) == 0) return i;
    return -1;
}

int relief_attribute_layers(const relief_attribute_config *config,
                            relief_attribute_layer layers[RELIEF_MAX_ATTRIBUTE_LAYERS]) {
    int count = 0;
    for (int i = 0; i < config->count; i++) {
        const relief_attribute *attribute = &config->list[i];
        layers[count] = (relief_attribute_layer){.attribute = i, .type = attribute->type};
        snprintf(layers[count++].name, sizeof layers->name, "%.31s", attribute->name);
        if (attribute->type != RELIEF_ATTRIBUTE_CLASS) continue;
        layers[count] = (relief_attribute_layer){.attribute = i, .is_confidence = true};
        snprintf(layers[count++].name, sizeof layers->name, "%.31s_confidence", attribute->name);
    }
    return count;
}

#define IS_TERMINATED(text) (memchr(text, '\0', sizeof(text)) != NULL)

/* A name becomes that of a file, and of a layer in ROS and in the report. */
static relief_status check_attribute(const relief_attribute *attribute, relief_error *error) {
    const char *name = attribute->name;
    if (!IS_TERMINATED(attribute->name) || !strspn(name, LETTERS) || name[strspn(name, LETTERS "0123456789_")])
        return REFUSE(error,
                      "a layer's name must be a letter from a to z, and then such letters, digits or underscores, "
                      "unlike \"%.32s\"",
                      name);
    if (!IS_TERMINATED(attribute->field)) return REFUSE(error, "the field of layer %s has too long a name", name);
    if ((unsigned)attribute->type > RELIEF_ATTRIBUTE_CLASS) return REFUSE(error, "layer %s has an unknown type", name);
    return RELIEF_OK;
}

/* Letter case does not tell names apart, since some file systems ignore it. */
static relief_status check_names(const relief_attribute_config *config, relief_error *error) {
    relief_attribute_layer layers[RELIEF_MAX_ATTRIBUTE_LAYERS];
    int count = relief_attribute_layers(config, layers);
    for (int i = 0; i < count; i++) {
        const char *name = layers[i].name;
        for (int k = 0; k < RELIEF_LAYER_COUNT; k++)
            if (strcasecmp(name, relief_layer_describe(k).name) == 0)
                return REFUSE(error, "every map has a layer named %s, so yours needs another name", name);
        for (int k = 0; k < i; k++)
            if (strcasecmp(name, layers[k].name) == 0) return REFUSE(error, "two layers are named %s", name);
    }
    return RELIEF_OK;
}

static relief_status check_class(const relief_attribute_config *config, const relief_class *c, relief_error *error) {
    if (c->attribute < 0 || c->attribute >= config->count)
        return REFUSE(error, "class %d belongs to attribute %d, which is not in the list", c->id, c->attribute);
    const char *layer = config->list[c->attribute].name;
    if (config->list[c->attribute].type != RELIEF_ATTRIBUTE_CLASS)
        return REFUSE(error, "layer %s has classes, so its type must be class", layer);
    if (c->id < 0 || c->id > RELIEF_MAX_CLASS_ID)
        return REFUSE(error, "layer %s has class %d, but ids go from 0 to %d", layer, c->id, RELIEF_MAX_CLASS_ID);
    if (!IS_TERMINATED(c->name)) return REFUSE(error, "class %d of layer %s has too long a name", c->id, layer);
    if (c->cost != RELIEF_COST_LETHAL && (c->cost < 0 || c->cost > RELIEF_COST_MAX_GRADED))
        return REFUSE(error, "class %d of layer %s costs %d, but a cost is from 0 to %d, or lethal (%d)", c->id, layer,
                      c->cost, RELIEF_COST_MAX_GRADED, RELIEF_COST_LETHAL);
    if (c->is_ignored && c->cost) return REFUSE(error, "class %d of layer %s is ignored, but has a cost", c->id, layer);
    for (const relief_class *earlier = config->classes; earlier < c; earlier++)
        if (earlier->attribute == c->attribute && earlier->id == c->id)
            return REFUSE(error, "layer %s lists class %d twice", layer, c->id);
    return RELIEF_OK;
}

relief_status relief_attribute_check_config(const relief_attribute_config *config, relief_error *error) {
    if (config->count < 0 || config->count > RELIEF_MAX_ATTRIBUTES)
        return REFUSE(error, "there are %d layers of your own, but there may be %d", config->count,
                      RELIEF_MAX_ATTRIBUTES);
    if (config->class_count < 0 || config->class_count > RELIEF_MAX_CLASSES)
        return REFUSE(error, "%d classes are listed, but there may be %d", config->class_count, RELIEF_MAX_CLASSES);
    for (int i = 0; i < config->count; i++)
        TRY(check_attribute(&config->list[i], error));
    for (int i = 0; i < config->class_count; i++)
        TRY(check_class(config, &config->classes[i], error));
    return check_names(config, error);
}
