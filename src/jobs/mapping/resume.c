/* What a saved file holds: the rig, the mapper, and for a whole mapping its totals, route and survey. */
#include <math.h>
#include <stdlib.h>

#include "base/portable.h"
#include "base/serialise.h"
#include "formats/archive/archive_file.h"
#include "jobs/mapping/mapping.h"

enum { MOST_NUMBERS = 8, LIST_RUN = 4096 };

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

/* A setting that a file lacks keeps its default, so that later releases can add some. The machine's are not kept. */
static void keep_settings(relief_archive *a, const relief_setting *table, void *config) {
    for (const relief_setting *s = table; s->name; s++) {
        if (starts_with(s->name, "compute.")) continue;
        double numbers[MOST_NUMBERS];
        for (int i = 0; i < s->count; i++)
            numbers[i] = relief_setting_get(s, config, i);
        serialise_array(a, (relief_array){s->name, RELIEF_VALUE_F64, numbers, 1, s->count, 0, true});
        for (int i = 0; i < s->count && a->is_loading && a->status == RELIEF_OK; i++)
            if (!isnan(numbers[i])) a->status = relief_setting_set(s, config, i, numbers[i], a->error);
    }
}

static void keep_rig(relief_archive *a, relief_rig *rig) {
    relief_robot *robot = &rig->config.robot;
    if (a->is_loading) rig->config = relief_map_default_config();
    keep_settings(a, relief_map_settings(), &rig->config);
    robot->body_count = (int)serialise_count(a, "robot.body", robot->body_count, RELIEF_MAX_BODY_BOXES);
    SERIALISE_ROWS(a, "robot.body.min", robot->body->min[0], robot->body_count, 3, sizeof *robot->body);
    SERIALISE_ROWS(a, "robot.body.max", robot->body->max[0], robot->body_count, 3, sizeof *robot->body);
    rig->sensor_count = (int)serialise_count(a, "sensors", rig->sensor_count, RELIEF_MAX_SENSORS);
    for (int i = 0; i < rig->sensor_count; i++) {
        char *name = rig->sensors[i].name;
        size_t length = serialise_count(a, "sensor.name.bytes", strlen(name), sizeof rig->sensors->name - 1);
        SERIALISE_RUN(a, "sensor.name", *(uint8_t *)name, length);
        if (a->is_loading) rig->sensors[i].config = relief_sensor_default_config(RELIEF_SENSOR_DEPTH);
        keep_settings(a, relief_sensor_settings(), &rig->sensors[i].config);
    }
}

/* A list of items of some doubles each. It grows only as they are read. */
static void keep_list(relief_archive *a, const char *name, buffer *list, size_t item_bytes, size_t doubles) {
    size_t count = serialise_count(a, name, list->size / item_bytes, UINT32_MAX);
    for (size_t done = 0; done < count && a->status == RELIEF_OK; done += LIST_RUN) {
        size_t run = count - done < LIST_RUN ? count - done : LIST_RUN;
        if (a->is_loading && (a->status = relief_buffer_resize(list, (done + run) * item_bytes, a->error))) return;
        double *items = (double *)((char *)list->data + done * item_bytes);
        if (a->is_loading) memset(items, 0, run * item_bytes);
        SERIALISE_ROWS(a, name, *items, run, doubles, item_bytes);
    }
}

static void keep_drops(relief_archive *a, uint64_t *dropped, size_t rows, size_t row_bytes) {
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++)
        serialise_array(a, (relief_array){relief_drop_label(cause).name, RELIEF_VALUE_U64, dropped + cause, rows, 1,
                                          row_bytes, true});
}

/* Frame times are left out, so that the same input gives the same file. */
static void keep_sensor_totals(relief_archive *a, relief_sensor_totals *totals, sensor_history *history) {
    SERIALISE(a, "totals.frames", totals->frames);
    SERIALISE(a, "totals.aligned_frames", totals->aligned_frames);
    SERIALISE(a, "totals.returns", totals->returns);
    SERIALISE(a, "totals.used", totals->used);
    keep_drops(a, totals->dropped, 1, 0);

    history->halvings = (int)serialise_count(a, "history.halvings", history->halvings, 30);
    history->count = (int)serialise_count(a, "history.rows", history->count, HISTORY_ROWS);
    history_row *rows = history->rows;
    SERIALISE_EACH(a, "history.time", rows, history->count, time);
    SERIALISE_EACH(a, "history.x", rows, history->count, x);
    SERIALISE_EACH(a, "history.y", rows, history->count, y);
    SERIALISE_EACH(a, "history.height_error", rows, history->count, height_error);
    SERIALISE_EACH(a, "history.frames", rows, history->count, frames);
    SERIALISE_EACH(a, "history.returns", rows, history->count, returns);
    keep_drops(a, rows->dropped, history->count, sizeof *rows);
}

typedef struct state {
    relief_rig saved;
    const relief_rig *wanted;
    int places[RELIEF_MAX_SENSORS]; /* of the saved sensors in the wanted rig, or -1 */
    bool is_whole;                  /* a mapping, and not only a mapper */
    relief_map *map;
    relief_mapping *mapping;
    sensor_history dropped_history;
} state;

static void keep_mapping(relief_archive *a, state *s) {
    relief_mapping *m = s->mapping;
    SERIALISE(a, "mapping.frames", m->totals.frames);
    SERIALISE(a, "mapping.windows_dropped", m->totals.windows_dropped);
    SERIALISE(a, "mapping.first_time", m->totals.first_time);
    SERIALISE(a, "mapping.last_time", m->totals.last_time);
    serialise_array(a, (relief_array){"mapping.last_mark", RELIEF_VALUE_U32, &m->last_mark, 1, 1, 0, true});
    SERIALISE(a, "mapping.seconds", m->totals.seconds);
    SERIALISE(a, "mapping.metres", m->totals.metres);
    SERIALISE(a, "mapping.height_error", m->totals.height_error);
    for (int i = 0; i < s->saved.sensor_count; i++) {
        int place = a->is_loading ? s->places[i] : i;
        if (place < 0)
            keep_sensor_totals(a, &(relief_sensor_totals){0}, &s->dropped_history);
        else
            keep_sensor_totals(a, &m->totals.sensors[place], &m->history.sensors[place]);
    }
    keep_list(a, "mapping.route", &m->route, sizeof(relief_placement), 2);
    keep_list(a, "mapping.drop_times", &m->drop_times, sizeof(double), 1);
    relief_survey_archive(m->survey, a);
}

static bool differs(const relief_setting *s, const void *one, const void *other) {
    for (int i = 0; i < s->count; i++) {
        double a = relief_setting_get(s, one, i), b = relief_setting_get(s, other, i);
        if (a != b && !(isnan(a) && isnan(b))) return true;
    }
    return false;
}

/* Stored cells and their costs hold only for the grid and the limits that they were made with. */
static relief_status check_same_map(const state *s, relief_error *error) {
    static const char *const fixed[] = {"map.resolution", "map.size", "robot.height", "robot.max_"};
    for (const relief_setting *setting = relief_map_settings(); setting->name; setting++)
        for (int k = 0; k < LENGTH(fixed); k++)
            if (starts_with(setting->name, fixed[k]) && differs(setting, &s->saved.config, &s->wanted->config))
                return REFUSE(error, "it was saved with %s at %g, and cannot go on at %g", setting->name,
                              relief_setting_get(setting, &s->saved.config, 0),
                              relief_setting_get(setting, &s->wanted->config, 0));
    return RELIEF_OK;
}

static bool is_same_sensor(const relief_sensor_config *one, const relief_sensor_config *other) {
    const relief_setting *setting = relief_sensor_settings();
    while (setting->name && !differs(setting, one, other))
        setting++;
    return !setting->name;
}

static void match_sensors(state *s) {
    bool taken[RELIEF_MAX_SENSORS] = {false};
    for (int i = 0; i < s->saved.sensor_count; i++) {
        s->places[i] = -1;
        for (int k = 0; k < s->wanted->sensor_count && s->places[i] < 0; k++)
            if (!taken[k] && is_same_sensor(&s->saved.sensors[i].config, &s->wanted->sensors[k].config))
                s->places[i] = k, taken[k] = true;
    }
}

static relief_status make_room(state *s, bool saved_whole, relief_error *error) {
    if (s->is_whole && !saved_whole) return REFUSE(error, "it holds a mapper alone, without a survey");
    if (!s->wanted) s->wanted = &s->saved;
    TRY(check_same_map(s, error));
    TRY(s->is_whole ? relief_mapping_create(s->wanted, &s->mapping, error)
                    : relief_map_create_for_rig(s->wanted, &s->map, error));
    if (s->is_whole) s->map = s->mapping->map;
    match_sensors(s);
    return RELIEF_OK;
}

static void keep_everything(relief_archive *a, void *context) {
    state *s = context;
    bool saved_whole = s->is_whole;
    keep_rig(a, &s->saved);
    SERIALISE(a, "is_mapping", saved_whole);
    if (a->is_loading && a->status == RELIEF_OK) a->status = make_room(s, saved_whole, a->error);
    if (a->status == RELIEF_OK && relief_map_archive(s->map, s->places, a) == RELIEF_OK && s->is_whole)
        keep_mapping(a, s);
}

/* The state is too large for a thread's stack. */
static relief_status save(relief_map *map, relief_mapping *mapping, const char *path, relief_error *error) {
    state *s = calloc(1, sizeof *s);
    if (!s) return OUT_OF_MEMORY(error);
    s->map = map, s->mapping = mapping, s->is_whole = mapping != NULL;
    if (mapping)
        s->saved = mapping->rig;
    else
        relief_map_rig(map, &s->saved);
    relief_status status = relief_archive_save(path, keep_everything, s, error);
    free(s);
    return status;
}

/* `mapping` is NULL for a mapper alone. */
static relief_status resume(const char *path, const relief_rig *rig, relief_map **map, relief_mapping **mapping,
                            relief_error *error) {
    state *s = calloc(1, sizeof *s);
    if (!s) return OUT_OF_MEMORY(error);
    s->wanted = rig, s->is_whole = mapping != NULL;
    relief_status status = relief_archive_load(path, keep_everything, s, error);
    if (status != RELIEF_OK && mapping)
        relief_mapping_destroy(s->mapping);
    else if (status != RELIEF_OK)
        relief_map_destroy(s->map);
    else if (mapping)
        *mapping = s->mapping;
    else
        *map = s->map;
    free(s);
    return status;
}

relief_status relief_map_save(relief_map *map, const char *path, relief_error *error) {
    return save(map, NULL, path, error);
}

relief_status relief_mapping_save(relief_mapping *mapping, const char *path, relief_error *error) {
    if (mapping->is_cloud) return REFUSE(error, "the map of a whole cloud cannot be saved to be resumed");
    return save(mapping->map, mapping, path, error);
}

relief_status relief_map_resume(const char *path, const relief_rig *rig, relief_map **map, relief_error *error) {
    *map = NULL;
    return resume(path, rig, map, NULL, error);
}

relief_status relief_mapping_resume(const char *path, const relief_rig *rig, relief_mapping **mapping,
                                    relief_error *error) {
    *mapping = NULL;
    return resume(path, rig, NULL, mapping, error);
}
