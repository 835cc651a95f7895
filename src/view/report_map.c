#include "view/report_map.h"

#include <math.h>

#include "view/report_tiles.h"

#define MIN_ROUTE_SPACING 0.2    /* metres; closer points would add no visible detail */
#define MAX_ROUTE_POINTS 50000.0 /* The page draws every point again whenever the view moves. */

enum { ROUTE_DECIMALS = 3, HISTORY_DECIMALS = 4 };

typedef struct route_point {
    double x;
    double y;
    double elevation;
} route_point;

static relief_status downsample_route(const map_report *report, buffer *points, relief_error *error) {
    double resolution = relief_survey_resolution(report->survey);
    double spacing = fmax(MIN_ROUTE_SPACING, report->metres / MAX_ROUTE_POINTS);
    route_point last = {INFINITY, INFINITY, NAN};
    for (size_t i = 0; i < report->route_length; i++) {
        relief_placement at = report->route[i];
        if (hypot(at.x - last.x, at.y - last.y) < spacing && i + 1 < report->route_length) continue;
        relief_region cell = {llrint(floor(at.x / resolution)), llrint(floor(at.y / resolution)), 1, 1};
        float elevation;
        TRY(relief_survey_read(report->survey, RELIEF_LAYER_ELEVATION, cell, &elevation, error));
        last = (route_point){at.x, at.y, elevation};
        TRY(relief_buffer_append(points, &last, sizeof last, error));
    }
    return RELIEF_OK;
}

static void write_route(const map_report *report, page *out) {
    buffer points = {0};
    if (out->status == RELIEF_OK) out->status = downsample_route(report, &points, out->error);
    relief_page_add_table(out, points.data, points.size / sizeof(route_point), sizeof(route_point), ROUTE_DECIMALS);
    relief_page_write_block(out, "route");
    relief_buffer_free(&points);
}

/* The columns are in the order in which page/map_frames.js reads them. The drop counts come last. */
enum { FIRST_DROP_COLUMN = 8, HISTORY_COLUMNS = FIRST_DROP_COLUMN + RELIEF_DROP_COUNT };

static double history_value(const history_row *row, int column) {
    if (column >= FIRST_DROP_COLUMN) return (double)row->dropped[column - FIRST_DROP_COLUMN];
    const double values[FIRST_DROP_COLUMN] = {
        row->time,           row->x, row->y, row->height_error, row->milliseconds, row->slowest, (double)row->frames,
        (double)row->returns};
    return values[column];
}

static void add_sensor_history(const sensor_history *sensor, page *out) {
    for (int column = 0; column < HISTORY_COLUMNS; column++) {
        relief_page_open_column(out, sensor->count, HISTORY_DECIMALS);
        for (int i = 0; i < sensor->count; i++)
            relief_page_add_number(out, history_value(&sensor->rows[i], column));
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

/* This is MapFacts in page/types.d.ts. */
static json_t *describe_map(const map_report *report, const pyramid *tiles, json_t *sensors) {
    json_t *reasons = json_array();
    json_t *drops = json_array();
    for (int i = 0; i < RELIEF_REASON_COUNT; i++)
        reasons = with_item(reasons, describe_label(relief_reason_label(i)));
    for (int i = 0; i < RELIEF_DROP_COUNT; i++)
        drops = with_item(drops, describe_label(relief_drop_label(i)));
    const relief_robot *robot = &report->rig->config.robot;
    relief_region extent = relief_survey_extent(report->survey);
    json_t *cells =
        json_pack("[IIII]", (json_int_t)(extent.column - tiles->column), (json_int_t)(extent.row - tiles->row),
                  (json_int_t)extent.width, (json_int_t)extent.height);
    json_t *limits = json_pack("{sf sf sf sf}", "height", robot->height, "step", robot->max_step, "slope",
                               robot->max_slope_deg, "roughness", robot->max_roughness);

    json_t *about = json_pack("{ss}", "kind", "Map");
    about = with_member(about, "title", json_of_text(report->title ? report->title : ""));
    about = with_member(about, "pyramid", relief_pyramid_describe(tiles));
    about = with_member(about, "extent", cells);
    about = with_member(about, "known", json_integer(tiles->known));
    about = with_member(about, "lethal", json_integer(tiles->lethal));
    about = with_member(about, "metres", json_real(report->metres));
    about = with_member(about, "limits", limits);
    about = with_member(about, "reasons", reasons);
    about = with_member(about, "drops", drops);
    return with_member(about, "sensors", sensors);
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
