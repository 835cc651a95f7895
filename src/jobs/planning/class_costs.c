#include "jobs/planning/class_costs.h"

#include <relief/io.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cost.h"
#include "files/paths.h"

static bool has_costs(const relief_attribute_config *config, int attribute) {
    for (int i = 0; i < config->class_count; i++)
        if (config->classes[i].attribute == attribute && config->classes[i].cost) return true;
    return false;
}

bool relief_has_class_costs(const relief_attribute_config *config) {
    for (int i = 0; i < config->count; i++)
        if (has_costs(config, i)) return true;
    return false;
}

static void note_costs(const relief_attribute_config *config, int attribute, uint8_t *costs) {
    for (const relief_class *c = config->classes; c < config->classes + config->class_count; c++)
        if (c->attribute == attribute) costs[c->id] = worse_of(costs[c->id], (uint8_t)c->cost);
}

/* Unknown is worse than any graded cost, so it changes only to lethal. */
static void raise_tiles(tile_map *map, const float *classes, const uint8_t *costs) {
    for (size_t number = 0; number < tile_count(map); number++) {
        uint8_t *cells = tile_numbered(map, number)->cells.cost;
        for (int i = 0; i < TILE_AREA; i++) {
            float id = classes[number * TILE_AREA + i];
            if (id >= 0 && id <= RELIEF_MAX_CLASS_ID) cells[i] = worse_of(cells[i], costs[(int)id]);
        }
    }
}

static relief_status raise_by_layer(tile_map *map, const char *folder, const char *name, const uint8_t *costs,
                                    relief_error *error) {
    char file[NAME_MAX + 1];
    path_text path;
    snprintf(file, sizeof file, "%s.tif", name);
    if (!relief_folder_holds(folder, file, path))
        return REFUSE(error, "%s: its classes cannot be given their costs without %s; map it again", folder, file);
    float *classes = NULL;
    relief_status status = relief_tile_map_read_plane(map, path, RASTER_OF_NUMBERS, &classes, error);
    if (status == RELIEF_OK) raise_tiles(map, classes, costs);
    free(classes);
    return status;
}

relief_status relief_raise_by_classes(tile_map *map, const char *folder, const relief_attribute_config *wanted,
                                      bool was_regraded, relief_error *error) {
    TRY(relief_attribute_check_config(wanted, error));
    relief_map_config config = relief_map_default_config();
    const relief_attribute_config *mapped = &config.attributes;
    path_text file;
    if (relief_robot_file_of_map(folder, file, sizeof file))
        TRY(relief_read_map_config(&(relief_recording_options){.config_file = file}, &config, error));
    for (int i = 0; i < wanted->count; i++) {
        int own = relief_attribute_named(mapped, wanted->list[i].name);
        if (has_costs(wanted, i) && (own < 0 || mapped->list[own].type != RELIEF_ATTRIBUTE_CLASS))
            return REFUSE(error, "%s: the classes of layer %s have costs, but it was mapped without that layer", folder,
                          wanted->list[i].name);
    }
    for (int i = 0; i < mapped->count; i++) {
        int asked = relief_attribute_named(wanted, mapped->list[i].name);
        if (!has_costs(wanted, asked) && !(was_regraded && has_costs(mapped, i))) continue;
        uint8_t costs[RELIEF_MAX_CLASS_ID + 1] = {0};
        note_costs(mapped, i, costs);
        note_costs(wanted, asked, costs);
        TRY(raise_by_layer(map, folder, mapped->list[i].name, costs, error));
    }
    return RELIEF_OK;
}
