#include "jobs/mapping/saved_attributes.h"

#include <relief/attributes.h>
#include <string.h>

#include "base/serialise.h"

/* Whatever follows the end of a text is left out, so that the same input gives the same file. */
static void serialise_text(relief_archive *archive, const char *name, char *text, size_t room) {
    size_t length = serialise_count(archive, "text.bytes", strlen(text), room - 1);
    SERIALISE_RUN(archive, name, *(uint8_t *)text, length);
}

/* A rig without attributes saves nothing. */
void relief_serialise_attributes(relief_archive *archive, relief_attribute_config *config) {
    if (!archive->is_loading && !config->count) return;
    serialise_array(archive, (relief_array){"layers", RELIEF_VALUE_I32, &config->count, 1, 1, 0, true});
    if (!serialise_check(archive, (unsigned)config->count <= RELIEF_MAX_ATTRIBUTES, "layers") || !config->count) return;
    for (relief_attribute *attribute = config->list; attribute < config->list + config->count; attribute++) {
        serialise_text(archive, "layer.name", attribute->name, sizeof attribute->name);
        serialise_text(archive, "layer.field", attribute->field, sizeof attribute->field);
        attribute->type = serialise_count(archive, "layer.type", attribute->type, RELIEF_ATTRIBUTE_CLASS);
    }
    config->class_count = (int)serialise_count(archive, "classes", config->class_count, RELIEF_MAX_CLASSES);
    for (relief_class *c = config->classes; c < config->classes + config->class_count; c++) {
        serialise_text(archive, "class.name", c->name, sizeof c->name);
        SERIALISE(archive, "class.layer", c->attribute);
        SERIALISE(archive, "class.id", c->id);
        SERIALISE(archive, "class.cost", c->cost);
        SERIALISE(archive, "class.is_ignored", c->is_ignored);
    }
    if (archive->status == RELIEF_OK) archive->status = relief_attribute_check_config(config, archive->error);
}

static bool lists_classes(const relief_attribute_config *config, int attribute) {
    for (int i = 0; i < config->class_count; i++)
        if (config->classes[i].attribute == attribute) return true;
    return false;
}

relief_status relief_keep_saved_attributes(const relief_attribute_config *saved, relief_attribute_config *config,
                                           relief_error *error) {
    TRY(relief_attribute_check_config(config, error));
    for (int i = 0; i < saved->count; i++) {
        int place = relief_attribute_named(config, saved->list[i].name);
        if (place < 0 && config->count == RELIEF_MAX_ATTRIBUTES)
            return REFUSE(error, "its layers and the rig's are more than %d together", RELIEF_MAX_ATTRIBUTES);
        if (place < 0) {
            place = config->count++;
            config->list[place] = saved->list[i];
        }
        if (config->list[place].type != saved->list[i].type)
            return REFUSE(error, "its layer %s is of another type than the rig's", saved->list[i].name);
        if (lists_classes(config, place)) continue;
        for (const relief_class *c = saved->classes; c < saved->classes + saved->class_count; c++) {
            if (c->attribute != i) continue;
            if (config->class_count == RELIEF_MAX_CLASSES)
                return REFUSE(error, "its classes and the rig's are more than %d together", RELIEF_MAX_CLASSES);
            config->classes[config->class_count] = *c;
            config->classes[config->class_count++].attribute = place;
        }
    }
    return RELIEF_OK;
}
