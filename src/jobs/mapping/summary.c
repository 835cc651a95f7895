/* summary.json. It holds no timing, so that the same input gives the same bytes. */
#include <math.h>

#include "base/json.h"
#include "jobs/mapping/mapping.h"

static json_t *rounded(double value, double per_unit) { return json_real(round(value * per_unit) / per_unit + 0.0); }

static json_t *numbers(const double *values, size_t count, double per_unit) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = with_item(list, rounded(values[i], per_unit));
    return list;
}

static json_t *describe_sensor(const relief_sensor_totals *totals, const relief_mount_estimate *mount) {
    json_t *dropped = json_object();
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++)
        dropped = with_member(dropped, relief_drop_label(cause).name, json_integer((json_int_t)totals->dropped[cause]));
    return json_pack("{sI sI sI sI so so so}", "frames", (json_int_t)totals->frames, "aligned_frames",
                     (json_int_t)totals->aligned_frames, "returns", (json_int_t)totals->returns, "used",
                     (json_int_t)totals->used, "dropped", dropped, "mount", numbers(mount->mount, 7, 1e6),
                     "mount_correction_deg", numbers(mount->rotation_deg, 3, 1e3));
}

typedef struct cell_counts {
    const relief_survey *survey;
    json_int_t drivable, lethal;
} cell_counts;

static void count_cells(relief_region region, void *context) {
    cell_counts *counts = context;
    uint8_t costs[RELIEF_REGION_CELLS];
    relief_survey_read(counts->survey, RELIEF_LAYER_COST, region, costs, NULL);
    for (int i = 0; i < RELIEF_REGION_CELLS; i++)
        counts->drivable += costs[i] < RELIEF_COST_LETHAL, counts->lethal += costs[i] == RELIEF_COST_LETHAL;
}

static json_t *describe_map(const relief_survey *survey) {
    cell_counts counts = {.survey = survey};
    relief_survey_regions(survey, count_cells, &counts);
    relief_region extent = relief_survey_extent(survey);
    double resolution = relief_survey_resolution(survey),
           origin[] = {(double)extent.column * resolution, (double)extent.row * resolution};
    json_t *reasons = json_array();
    for (int reason = 0; reason < RELIEF_REASON_COUNT; reason++)
        reasons = with_item(reasons, json_string(relief_reason_label(reason).name));
    return json_pack("{sf so sI sI sI sI so}", "resolution", resolution, "origin", numbers(origin, 2, 1e6), "width",
                     (json_int_t)extent.width, "height", (json_int_t)extent.height, "drivable_cells", counts.drivable,
                     "lethal_cells", counts.lethal, "reasons", reasons);
}

relief_status relief_write_summary(const relief_mapping *mapping, FILE *file, relief_error *error) {
    const relief_mapping_totals *totals = &mapping->totals;
    relief_mount_estimate mounts[RELIEF_MAX_SENSORS];
    for (int i = 0; i < mapping->rig.sensor_count; i++)
        TRY(relief_map_mount(mapping->map, i, &mounts[i], error));
    json_t *sensors = json_object();
    for (int i = 0; i < mapping->rig.sensor_count; i++)
        sensors = with_member(sensors, mapping->rig.sensors[i].name, describe_sensor(&totals->sensors[i], &mounts[i]));

    json_t *summary =
        json_pack("{ss sI so so so so so so}", "relief", RELIEF_VERSION, "frames", (json_int_t)totals->frames,
                  "seconds", rounded(totals->seconds, 1e3), "route_metres", rounded(totals->metres, 1e2),
                  "height_error", rounded(totals->height_error, 1e4), "window_dropped_at",
                  numbers(mapping->drop_times.data, mapping->drop_times.size / sizeof(double), 1e3), "map",
                  describe_map(mapping->survey), "sensors", sensors);
    if (*mapping->system.name) summary = with_member(summary, "coordinate_system", json_string(mapping->system.name));
    int failed = json_dumpf(summary, file, JSON_INDENT(2) | JSON_REAL_PRECISION(14));
    fputc('\n', file);
    json_decref(summary);
    return failed ? OUT_OF_MEMORY(error) : RELIEF_OK;
}
