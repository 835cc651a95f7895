#include "view/report_map.h"

#include <math.h>

#include "view/report_tiles.h"

#define LEAST_SPACING 0.2 /* metres between the route's places */
#define MOST_PLACES 50000.0

typedef struct route_place {
    double x, y, ground;
} route_place;

static relief_status thin_route(const map_report *report, buffer *places, relief_error *error) {
    double resolution = relief_survey_resolution(report->survey);
    double spacing = fmax(LEAST_SPACING, report->metres / MOST_PLACES);
    route_place last = {INFINITY, INFINITY, NAN};
    for (size_t i = 0; i < report->route_length; i++) {
        relief_placement at = report->route[i];
        if (hypot(at.x - last.x, at.y - last.y) < spacing && i + 1 < report->route_length) continue;
        relief_region cell = {llrint(floor(at.x / resolution)), llrint(floor(at.y / resolution)), 1, 1};
        float ground;
        TRY(relief_survey_read(report->survey, RELIEF_LAYER_ELEVATION, cell, &ground, error));
        last = (route_place){at.x, at.y, ground};
        TRY(relief_buffer_append(places, &last, sizeof last, error));
    }
    return RELIEF_OK;
}

static void write_route(const map_report *report, page *out) {
    buffer places = {0};
    if (out->status == RELIEF_OK) out->status = thin_route(report, &places, out->error);
    relief_page_add_table(out, places.data, places.size / sizeof(route_place), sizeof(route_place), 3);
    relief_page_write_block(out, "route");
    relief_buffer_free(&places);
}

/* The page reads the fields in this order. */
static void add_sensor_history(const sensor_history *sensor, page *out) {
    enum { FIRST_CAUSE = 8, FIELDS = FIRST_CAUSE + RELIEF_DROP_COUNT };
    for (int field = 0; field < FIELDS; field++) {
        relief_page_open_column(out, sensor->count, 4);
        for (const history_row *r = sensor->rows; r < sensor->rows + sensor->count; r++) {
            double first[FIRST_CAUSE] = {
                r->time,           r->x, r->y, r->height_error, r->milliseconds, r->slowest, (double)r->frames,
                (double)r->returns};
            double value = field < FIRST_CAUSE ? first[field] : (double)r->dropped[field - FIRST_CAUSE];
            relief_page_add_numbers(out, &value, 1, 1);
        }
    }
}

/* Returns the names of the sensors that had frames. */
static json_t *write_history(const map_report *report, page *out) {
    json_t *names = json_array();
    for (int i = 0; report->history && i < report->rig->sensor_count; i++) {
        const sensor_history *sensor = &report->history->sensors[i];
        if (!sensor->count) continue;
        add_sensor_history(sensor, out);
        names = with_item(names, json_of_text(report->rig->sensors[i].name));
    }
    relief_page_write_block(out, "history");
    return names;
}

static json_t *describe_label(relief_label label) {
    return json_pack("{ss ss}", "name", label.name, "meaning", label.meaning);
}

static json_t *describe_map(const map_report *report, const pyramid *tiles, json_t *sensors) {
    json_t *reasons = json_array(), *drops = json_array();
    for (int i = 0; i < RELIEF_REASON_COUNT; i++)
        reasons = with_item(reasons, describe_label(relief_reason_label(i)));
    for (int i = 0; i < RELIEF_DROP_COUNT; i++)
        drops = with_item(drops, describe_label(relief_drop_label(i)));
    const relief_robot *robot = &report->rig->config.robot;
    relief_region extent = relief_survey_extent(report->survey);
    return json_pack("{ss so so s[IIII] sI sI sf s{sf sf sf sf} so so so}", "kind", "Map", "title",
                     json_of_text(report->title ? report->title : ""), "pyramid", relief_pyramid_describe(tiles),
                     "extent", (json_int_t)(extent.column - tiles->column), (json_int_t)(extent.row - tiles->row),
                     (json_int_t)extent.width, (json_int_t)extent.height, "known", (json_int_t)tiles->known, "lethal",
                     (json_int_t)tiles->lethal, "metres", report->metres, "limits", "height", robot->height, "step",
                     robot->max_step, "slope", robot->max_slope_deg, "roughness", robot->max_roughness, "reasons",
                     reasons, "drops", drops, "sensors", sensors);
}

relief_status relief_write_map_report(const map_report *report, FILE *file, relief_error *error) {
    page out;
    pyramid tiles;
    relief_page_begin(&out, file, error);
    relief_pyramid_create(&tiles, report->survey, &out);
    write_route(report, &out);
    json_t *sensors = write_history(report, &out);
    relief_pyramid_write_coarse(&tiles);
    relief_page_start_script(&out, describe_map(report, &tiles, sensors));
    relief_pyramid_write_fine(&tiles);
    relief_pyramid_destroy(&tiles);
    return relief_page_end(&out);
}
