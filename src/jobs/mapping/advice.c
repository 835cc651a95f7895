/* Warns of what went amiss in a mapping. Proposes a larger window, and boxes for the parts of the robot that its
 * sensors see. */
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
        else if (totals->sensors[i].frames && !totals->sensors[i].used)
            fprintf(text, "no return of %s was used; summary.json says why\n", name);
    }
    if (mapping->is_cloud && rig->config.map.resolution >= COARSE_RESOLUTION)
        fputs("cells this large turn bumps into steps; for a coarse route, raise robot.max_step and "
              "robot.max_roughness\n",
              text);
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
    relief_status status = RELIEF_OK;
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
