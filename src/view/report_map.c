#include "view/report_map.h"

#include <math.h>

#include "view/map_facts.h"
#include "view/report_tiles.h"

#define MAX_ROUTE_POINTS 50000.0 /* The page draws every point again whenever the view moves. */

enum { ROUTE_DECIMALS = 3, HISTORY_DECIMALS = 4 };

static void write_route(const map_report *report, page *out) {
    buffer points = {0};
    route_thinning thinning = {.spacing = fmax(MIN_ROUTE_SPACING, report->metres / MAX_ROUTE_POINTS)};
    for (size_t i = 0; i < report->route_length && out->status == RELIEF_OK; i++) {
        if (i + 1 == report->route_length) thinning.spacing = 0;
        out->status = relief_thin_route(&thinning, report->survey, report->route[i], &points, out->error);
    }
    relief_page_add_table(out, points.data, points.size / sizeof(route_point), sizeof(route_point), ROUTE_DECIMALS);
    relief_page_write_block(out, "route");
    relief_buffer_free(&points);
}

static void write_loops(const map_report *report, page *out) {
    if (!report->poses) return;
    buffer points = {0};
    for (size_t i = 0; i < 2 * report->poses->loop_count && out->status == RELIEF_OK; i++)
        out->status =
            relief_thin_route(&(route_thinning){0}, report->survey, report->poses->loop_ends[i], &points, out->error);
    relief_page_add_table(out, points.data, points.size / sizeof(route_point), sizeof(route_point), ROUTE_DECIMALS);
    relief_page_write_block(out, "loops");
    relief_buffer_free(&points);
}

/* This is FoundPoses in page/types.d.ts. */
static json_t *describe_poses(const found_poses *poses) {
    if (!poses) return json_null();
    return json_pack("{ss sI sI sI ss sb}", "source",
                     poses->is_refined ? "refined by the scans" : "found from the scans", "scans",
                     (json_int_t)poses->scans, "leftOut", (json_int_t)poses->left_out, "weak", (json_int_t)poses->weak,
                     "levelledBy", poses->levelled_by, "isLost", poses->is_lost);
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

/* Returns the names of the sensors that have a traced frame, and how long before the end that was taken. */
static json_t *write_returns(const map_report *report, page *out) {
    json_t *traced = json_array();
    for (int i = 0; report->traced && i < report->rig->sensor_count; i++) {
        const traced_frame *frame = &report->traced[i];
        if (!frame->number) continue;
        char name[32];
        snprintf(name, sizeof name, "returns-%zu", json_array_size(traced));
        relief_add_traced_frame(frame, report->height_error, out);
        relief_page_write_block(out, name);
        traced = with_item(traced, json_pack("{so sf}", "name", json_of_text(report->rig->sensors[i].name), "age",
                                             report->last_time - frame->time));
    }
    return traced;
}

/* This is SavedMapFacts in page/types.d.ts. */
static json_t *describe_map(const map_report *report, const pyramid *tiles, json_t *sensors, json_t *traced) {
    relief_region extent = relief_survey_extent(report->survey);
    json_t *cells =
        json_pack("[IIII]", (json_int_t)(extent.column - tiles->column), (json_int_t)(extent.row - tiles->row),
                  (json_int_t)extent.width, (json_int_t)extent.height);

    json_t *about = relief_describe_map(&report->rig->config.robot, relief_pyramid_describe(tiles));
    about = with_member(about, "kind", json_string("Map"));
    about = with_member(about, "title", json_of_text(report->title ? report->title : ""));
    about = with_member(about, "extent", cells);
    about = with_member(about, "known", json_integer(tiles->cells.known));
    about = with_member(about, "lethal", json_integer(tiles->cells.lethal));
    about = with_member(about, "metres", json_real(report->metres));
    about = with_member(about, "poses", describe_poses(report->poses));
    about = with_member(about, "traced", traced);
    return with_member(about, "sensors", sensors);
}

relief_status relief_write_map_report(const map_report *report, FILE *file, relief_error *error) {
    page out;
    pyramid tiles;
    relief_page_begin(&out, file, error);
    relief_pyramid_create(&tiles, report->survey, &out);
    write_route(report, &out);
    write_loops(report, &out);
    json_t *sensors = write_history(report, &out);
    json_t *traced = write_returns(report, &out);
    relief_pyramid_write_coarse(&tiles);
    relief_page_start_script(&out, describe_map(report, &tiles, sensors, traced));
    relief_pyramid_write_fine(&tiles);
    relief_pyramid_destroy(&tiles);
    return relief_page_end(&out);
}
