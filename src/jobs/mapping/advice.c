/* Warns of what went amiss in a mapping. Proposes a larger window, and boxes for the parts of the robot that its
 * sensors see. */
#include <math.h>
#include <relief/attributes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/c_locale.h"
#include "jobs/mapping/mapping.h"

#define COARSE_RESOLUTION 1.0 /* metres; in cells this large, ordinary bumps exceed the default max_step */

static void warn(const relief_mapping *mapping, FILE *text) {
    const relief_rig *rig = &mapping->rig;
    const relief_mapping_totals *totals = &mapping->totals;
    if (totals->windows_dropped)
        fprintf(text,
                "the pose jumped by more than map.max_jump, so the window was dropped; summary.json says when "
                "(%llu in all)\n",
                (unsigned long long)totals->windows_dropped);
    for (int i = 0; i < rig->sensor_count; i++) {
        const char *name = rig->sensors[i].name;
        if (!totals->sensors[i].frames && totals->frames)
            fprintf(text, "no frame of %s was mapped; are its stamps on the poses' clock?\n", name);
        else if (totals->sensors[i].frames && !totals->sensors[i].used &&
                 rig->sensors[i].config.type != RELIEF_SENSOR_IMAGE)
            fprintf(text, "no return of %s was used; summary.json says why\n", name);
    }
    if (mapping->is_cloud && rig->config.map.resolution >= COARSE_RESOLUTION)
        fputs("cells this large turn bumps into steps; for a coarse route, raise robot.max_step and "
              "robot.max_roughness\n",
              text);
}

typedef struct layer_search {
    const relief_survey *survey;
    const relief_attribute *attribute;
    bool has_value;
} layer_search;

static void search_region(relief_region region, void *context) {
    layer_search *search = context;
    union {
        float number;
        relief_colour colour;
    } values[RELIEF_REGION_CELLS];
    if (search->has_value) return;
    if (relief_survey_read_attribute(search->survey, search->attribute->name, region, values, NULL) != RELIEF_OK)
        return;
    bool is_colour = search->attribute->type == RELIEF_ATTRIBUTE_COLOUR;
    for (int i = 0; i < RELIEF_REGION_CELLS; i++)
        search->has_value |= is_colour ? values[i].colour.alpha != 0 : !isnan(values[i].number);
}

static relief_status warn_of_empty_layers(relief_mapping *mapping, FILE *text, relief_error *error) {
    const relief_attribute_config *config = &mapping->rig.config.attributes;
    if (config->count) TRY(relief_survey_capture(mapping->survey, error));
    for (int i = 0; i < config->count; i++) {
        layer_search search = {mapping->survey, &config->list[i], false};
        relief_survey_regions(mapping->survey, search_region, &search);
        if (search.has_value) continue;
        fprintf(text,
                "layer %s is empty: no lidar supplies it, and no camera of type image saw mapped ground. Check the "
                "camera's mount, intrinsics and stamps\n",
                config->list[i].name);
    }
    return RELIEF_OK;
}

static void propose_size(const relief_mapping *mapping, int sensor, FILE *text) {
    double size = relief_mapping_size_to_hold(mapping, sensor);
    if (size == 0) return;
    const relief_sensor_totals *totals = &mapping->totals.sensors[sensor];
    double readings = (double)(totals->returns - totals->dropped[RELIEF_DROP_INVALID]);
    relief_map_config larger = mapping->rig.config;
    larger.map.size = size;
    fprintf(text, "%.0f%% of the returns of %s fell outside the window; map.size=%.0f would hold them%s\n",
            100 * (double)totals->dropped[RELIEF_DROP_OUTSIDE] / readings, mapping->rig.sensors[sensor].name, size,
            relief_map_check_config(&larger, NULL) == RELIEF_OK ? "" : ", with a coarser map.resolution");
}

static relief_status propose_body(relief_mapping *mapping, int sensor, FILE *text, relief_error *error) {
    relief_body_estimate body;
    TRY(relief_map_body(mapping->map, sensor, &body, error));
    if (!body.is_found) return RELIEF_OK;
    const relief_box *box = &body.box;
    fprintf(text,
            "%s sees the robot itself. To mask that from the first frame on, add this to robot.body:\n"
            "  - {min: [%.2f, %.2f, %.2f], max: [%.2f, %.2f, %.2f]}\n",
            mapping->rig.sensors[sensor].name, box->min[0], box->min[1], box->min[2], box->max[0], box->max[1],
            box->max[2]);
    return RELIEF_OK;
}

relief_status relief_mapping_advise(relief_mapping *mapping, char **lines, relief_error *error) {
    USE_C_LOCALE;
    size_t size;
    *lines = NULL;
    FILE *text = open_memstream(lines, &size);
    if (!text) return OUT_OF_MEMORY(error);
    warn(mapping, text);
    relief_status status = warn_of_empty_layers(mapping, text, error);
    for (int i = 0; i < mapping->rig.sensor_count && status == RELIEF_OK; i++) {
        propose_size(mapping, i, text);
        status = propose_body(mapping, i, text, error);
    }
    bool has_failed = ferror(text);
    if (fclose(text) != 0 || has_failed || !*lines) status = OUT_OF_MEMORY(error);
    if (status == RELIEF_OK) return RELIEF_OK;
    free(*lines);
    *lines = NULL;
    return status;
}
