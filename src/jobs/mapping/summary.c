/* Builds summary.json. It holds no timings, so that the same input gives the same bytes. */
#include "jobs/mapping/summary.h"

#include <math.h>

#include "base/json.h"
#include "base/portable.h"

/* `steps` is the number of steps in one unit, such as 1e3 for three decimals. Adding zero turns -0 into 0. */
static json_t *rounded(double value, double steps) { return json_real(round(value * steps) / steps + 0.0); }

static json_t *rounded_list(const double *values, size_t count, double steps) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = with_item(list, rounded(values[i], steps));
    return list;
}

/* What the mapper has learnt of a sensor. */
typedef struct sensor_estimates {
    relief_mount_estimate mount;
    relief_body_estimate body;
} sensor_estimates;

static json_t *describe_corner(const float xyz[3]) { return rounded_list((double[]){xyz[0], xyz[1], xyz[2]}, 3, 1e2); }

/* It has the form of an item of robot.body. */
static json_t *describe_box(const relief_box *box) {
    json_t *corners = with_member(json_object(), "min", describe_corner(box->min));
    return with_member(corners, "max", describe_corner(box->max));
}

static json_t *describe_sensor(const relief_mapping *mapping, int index, const sensor_estimates *estimates) {
    const relief_sensor_totals *totals = &mapping->totals.sensors[index];
    const relief_mount_estimate *mount = &estimates->mount;
    json_t *dropped = json_object();
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++)
        dropped = with_member(dropped, relief_drop_label(cause).name, json_integer((json_int_t)totals->dropped[cause]));
    json_t *sensor = json_object();
    sensor = with_member(sensor, "frames", json_integer((json_int_t)totals->frames));
    sensor = with_member(sensor, "aligned_frames", json_integer((json_int_t)totals->aligned_frames));
    sensor = with_member(sensor, "returns", json_integer((json_int_t)totals->returns));
    sensor = with_member(sensor, "used", json_integer((json_int_t)totals->used));
    sensor = with_member(sensor, "dropped", dropped);
    double size = relief_mapping_size_to_hold(mapping, index);
    if (size > 0) sensor = with_member(sensor, "proposed_map_size", json_real(size));
    if (estimates->body.is_found) sensor = with_member(sensor, "proposed_body", describe_box(&estimates->body.box));
    sensor = with_member(sensor, "mount", rounded_list(mount->mount, LENGTH(mount->mount), 1e6));
    sensor = with_member(sensor, "time_offset", rounded(mount->time_offset, 1e5));
    return with_member(sensor, "mount_correction_deg", rounded_list(mount->rotation_deg, 3, 1e3));
}

typedef struct cell_counts {
    const relief_survey *survey;
    json_int_t drivable, lethal;
} cell_counts;

static void count_cells(relief_region region, void *context) {
    cell_counts *counts = context;
    uint8_t costs[RELIEF_REGION_CELLS];
    relief_survey_read(counts->survey, RELIEF_LAYER_COST, region, costs, NULL);
    for (int i = 0; i < RELIEF_REGION_CELLS; i++) {
        counts->drivable += costs[i] < RELIEF_COST_LETHAL;
        counts->lethal += costs[i] == RELIEF_COST_LETHAL;
    }
}

static json_t *describe_map(const relief_survey *survey) {
    cell_counts counts = {.survey = survey};
    relief_survey_regions(survey, count_cells, &counts);
    relief_region extent = relief_survey_extent(survey);
    double resolution = relief_survey_resolution(survey);
    double origin[] = {(double)extent.column * resolution, (double)extent.row * resolution};
    json_t *reasons = json_array();
    for (int reason = 0; reason < RELIEF_REASON_COUNT; reason++)
        reasons = with_item(reasons, json_string(relief_reason_label(reason).name));

    json_t *map = json_object();
    map = with_member(map, "resolution", json_real(resolution));
    map = with_member(map, "origin", rounded_list(origin, 2, 1e6));
    map = with_member(map, "width", json_integer(extent.width));
    map = with_member(map, "height", json_integer(extent.height));
    map = with_member(map, "drivable_cells", json_integer(counts.drivable));
    map = with_member(map, "lethal_cells", json_integer(counts.lethal));
    return with_member(map, "reasons", reasons);
}

static json_t *describe_mapping(const relief_mapping *mapping, const sensor_estimates *estimates) {
    const relief_mapping_totals *totals = &mapping->totals;
    json_t *sensors = json_object();
    for (int i = 0; i < mapping->rig.sensor_count; i++)
        sensors = with_member(sensors, mapping->rig.sensors[i].name, describe_sensor(mapping, i, &estimates[i]));
    size_t drop_count = mapping->drop_times.size / sizeof(double);

    json_t *summary = json_object();
    summary = with_member(summary, "relief", json_string(RELIEF_VERSION));
    summary = with_member(summary, "frames", json_integer((json_int_t)totals->frames));
    summary = with_member(summary, "seconds", rounded(totals->seconds, 1e3));
    summary = with_member(summary, "route_metres", rounded(totals->metres, 1e2));
    summary = with_member(summary, "height_error", rounded(totals->height_error, 1e4));
    summary = with_member(summary, "window_dropped_at", rounded_list(mapping->drop_times.data, drop_count, 1e3));
    summary = with_member(summary, "map", describe_map(mapping->survey));
    summary = with_member(summary, "sensors", sensors);
    if (mapping->odometry.placed)
        summary = with_member(summary, "odometry", relief_describe_odometry(&mapping->odometry));
    if (*mapping->system.name) summary = with_member(summary, "coordinate_system", json_string(mapping->system.name));
    return summary;
}

relief_status relief_write_summary(FILE *file, const relief_mapping *mapping, relief_error *error) {
    sensor_estimates estimates[RELIEF_MAX_SENSORS];
    for (int i = 0; i < mapping->rig.sensor_count; i++) {
        TRY(relief_map_mount(mapping->map, i, &estimates[i].mount, error));
        TRY(relief_map_body(mapping->map, i, &estimates[i].body, error));
    }
    json_t *summary = describe_mapping(mapping, estimates);
    int failed = json_dumpf(summary, file, JSON_INDENT(2) | JSON_REAL_PRECISION(14));
    fputc('\n', file);
    json_decref(summary);
    return failed ? OUT_OF_MEMORY(error) : RELIEF_OK;
}
