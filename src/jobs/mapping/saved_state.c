/* Saves and resumes a mapper, or a whole mapping. A file holds the rig and the mapper, and for a mapping also its
 * totals, route and survey. Each serialise function serves both directions, so it is also the list of what is stored.
 */
#include "jobs/mapping/saved_state.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/portable.h"
#include "base/serialise.h"
#include "formats/archive/archive_file.h"
#include "formats/archive/checkpoint_reader.h"
#include "formats/rig/robot_description.h"
#include "jobs/mapping/mapping.h"
#include "jobs/mapping/saved_attributes.h"

enum {
    MAX_SETTING_VALUES = 8,    /* in one setting; a mount has seven */
    LIST_BATCH = 4096,         /* items of a list that are stored in one array */
    MAX_HISTORY_HALVINGS = 30, /* more would overflow the count of frames in a row */
};

/* A checkpoint keeps each of these in parts of its own. They are in the order in which they are stored. */
enum { SECTION_WINDOW, SECTION_FIRST_LIST, SECTION_SURVEY = SECTION_FIRST_LIST + SAVED_LISTS };

typedef struct saved_state {
    relief_rig saved_rig;
    const relief_rig *new_rig;              /* to resume with */
    relief_rig completed_rig;               /* that one, with the saved attributes that it lacks */
    int sensor_indexes[RELIEF_MAX_SENSORS]; /* of each saved sensor in the new rig, or -1 */
    bool is_mapping;                        /* the caller has or wants a whole mapping, and not only a mapper */
    relief_map *map;
    relief_mapping *mapping;
    sensor_history discarded_history; /* takes what is loaded for a sensor that the new rig lacks */
    saved_progress *progress;         /* NULL unless only the changes are saved, to a checkpoint */
} saved_state;

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

/* A setting that a file lacks keeps its default, so that later releases can add settings. The compute settings belong
 * to the machine, and are not stored. */
static void serialise_settings(relief_archive *archive, const relief_setting *table, void *config) {
    for (const relief_setting *setting = table; setting->name; setting++) {
        if (starts_with(setting->name, "compute.")) continue;
        double values[MAX_SETTING_VALUES];
        for (int i = 0; i < setting->count; i++)
            values[i] = relief_setting_get(setting, config, i);
        serialise_array(archive, (relief_array){setting->name, RELIEF_VALUE_F64, values, 1, setting->count, 0, true});
        for (int i = 0; i < setting->count && archive->is_loading && archive->status == RELIEF_OK; i++)
            if (!isnan(values[i])) archive->status = relief_setting_set(setting, config, i, values[i], archive->error);
    }
}

static void serialise_rig(relief_archive *archive, relief_rig *rig) {
    if (archive->is_loading) rig->config = relief_map_default_config();
    serialise_settings(archive, relief_map_settings(), &rig->config);

    relief_robot *robot = &rig->config.robot;
    robot->body_count = (int)serialise_count(archive, "robot.body", robot->body_count, RELIEF_MAX_BODY_BOXES);
    SERIALISE_ROWS(archive, "robot.body.min", robot->body->min[0], robot->body_count, 3, sizeof *robot->body);
    SERIALISE_ROWS(archive, "robot.body.max", robot->body->max[0], robot->body_count, 3, sizeof *robot->body);

    relief_serialise_attributes(archive, &rig->config.attributes);

    rig->sensor_count = (int)serialise_count(archive, "sensors", rig->sensor_count, RELIEF_MAX_SENSORS);
    for (int i = 0; i < rig->sensor_count; i++) {
        char *name = rig->sensors[i].name;
        size_t length = serialise_count(archive, "sensor.name.bytes", strlen(name), sizeof rig->sensors->name - 1);
        SERIALISE_RUN(archive, "sensor.name", *(uint8_t *)name, length);
        if (archive->is_loading) rig->sensors[i].config = relief_sensor_default_config(RELIEF_SENSOR_DEPTH);
        serialise_settings(archive, relief_sensor_settings(), &rig->sensors[i].config);
    }
}

typedef struct saved_list {
    const char *name;
    buffer *items;
    size_t item_bytes;
    relief_value_type type;
    size_t values; /* that are stored, from the start of each item */
    bool is_optional;
} saved_list;

static void begin_part(relief_archive *archive, const saved_state *state, int section, size_t number) {
    if (state->progress) relief_checkpoint_begin_part(archive, (uint32_t)section, (uint32_t)number);
}

static void begin_survey_part(relief_archive *archive, uint32_t number) {
    relief_checkpoint_begin_part(archive, SECTION_SURVEY, number);
}

/* Items are only ever added at the end, so a checkpoint needs just the last batches. A list that is being loaded grows
 * only as items are read, so that a damaged count cannot take all memory. */
static void serialise_list(relief_archive *archive, const saved_state *state, int index, const saved_list *list) {
    uint64_t count = list->items->size / list->item_bytes;
    begin_part(archive, state, SECTION_FIRST_LIST + index, 0);
    serialise_array(archive, (relief_array){list->name, RELIEF_VALUE_U64, &count, 1, 1, 0, list->is_optional});
    serialise_check(archive, count <= UINT32_MAX, list->name);
    size_t first = state->progress ? state->progress->list_items[index] / LIST_BATCH * LIST_BATCH : 0;
    for (size_t done = first; done < count && archive->status == RELIEF_OK; done += LIST_BATCH) {
        size_t batch = count - done < LIST_BATCH ? count - done : LIST_BATCH;
        if (archive->is_loading) {
            archive->status = relief_buffer_zero_extend(list->items, (done + batch) * list->item_bytes, archive->error);
            if (archive->status != RELIEF_OK) return;
        }
        void *items = (char *)list->items->data + done * list->item_bytes;
        begin_part(archive, state, SECTION_FIRST_LIST + index, 1 + done / LIST_BATCH);
        serialise_array(archive,
                        (relief_array){list->name, list->type, items, batch, list->values, list->item_bytes, false});
    }
    if (state->progress) state->progress->list_items[index] = count;
}

static void serialise_lists(relief_archive *archive, const saved_state *state) {
    relief_mapping *mapping = state->mapping;
    const saved_list lists[SAVED_LISTS] = {
        {"mapping.frame_ids", &mapping->held.ids, sizeof(uint64_t), RELIEF_VALUE_U64, 1, true},
        {"mapping.route", &mapping->route, sizeof(relief_placement), RELIEF_VALUE_F64, 2, false},
        {"mapping.drop_times", &mapping->drop_times, sizeof(double), RELIEF_VALUE_F64, 1, false},
        {"mapping.trajectory", &mapping->trajectory, sizeof(relief_pose), RELIEF_VALUE_F64, 8, true},
    };
    for (int i = 0; i < SAVED_LISTS; i++)
        serialise_list(archive, state, i, &lists[i]);
}

/* A file that lacks these arrays lists no frames, so its last frame is the last unlisted one. */
static void serialise_marks(relief_archive *archive, held_frames *held, double last_time) {
    serialise_array(archive, (relief_array){"mapping.last_mark", RELIEF_VALUE_U32, &held->last_mark, 1, 1, 0, true});
    if (archive->is_loading) {
        held->unlisted_until = last_time;
        held->unlisted_mark = held->last_mark;
    }
    serialise_array(archive,
                    (relief_array){"mapping.unlisted_until", RELIEF_VALUE_F64, &held->unlisted_until, 1, 1, 0, true});
    serialise_array(archive,
                    (relief_array){"mapping.unlisted_mark", RELIEF_VALUE_U32, &held->unlisted_mark, 1, 1, 0, true});
}

static void serialise_drops(relief_archive *archive, uint64_t *dropped, size_t rows, size_t row_bytes) {
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++) {
        const char *name = relief_drop_label(cause).name;
        serialise_array(archive, (relief_array){name, RELIEF_VALUE_U64, dropped + cause, rows, 1, row_bytes, true});
    }
}

/* The time that frames took to compute is left out, so that the same input gives the same file. */
static void serialise_sensor_totals(relief_archive *archive, relief_sensor_totals *totals, sensor_history *history) {
    SERIALISE(archive, "totals.frames", totals->frames);
    SERIALISE(archive, "totals.aligned_frames", totals->aligned_frames);
    SERIALISE(archive, "totals.returns", totals->returns);
    SERIALISE(archive, "totals.used", totals->used);
    serialise_drops(archive, totals->dropped, 1, 0);
    serialise_array(archive,
                    (relief_array){"totals.size_to_hold", RELIEF_VALUE_F64, &totals->size_to_hold, 1, 1, 0, true});

    history->halvings = (int)serialise_count(archive, "history.halvings", history->halvings, MAX_HISTORY_HALVINGS);
    history->count = (int)serialise_count(archive, "history.rows", history->count, HISTORY_ROWS);
    history_row *rows = history->rows;
    SERIALISE_EACH(archive, "history.time", rows, history->count, time);
    SERIALISE_EACH(archive, "history.x", rows, history->count, x);
    SERIALISE_EACH(archive, "history.y", rows, history->count, y);
    SERIALISE_EACH(archive, "history.height_error", rows, history->count, height_error);
    SERIALISE_EACH(archive, "history.frames", rows, history->count, frames);
    SERIALISE_EACH(archive, "history.returns", rows, history->count, returns);
    serialise_drops(archive, rows->dropped, history->count, sizeof *rows);
}

/* A setting that is not set is stored as NaN. */
static void serialise_robot(relief_archive *archive, relief_robot_description *robot) {
    const relief_setting *keys[RELIEF_MAX_ROBOT_SETTINGS];
    int count = relief_robot_keys(keys);
    for (int k = 0; k < count; k++) {
        char name[2 * sizeof robot->settings->name];
        snprintf(name, sizeof name, "given.%s", keys[k]->name);
        double values[2] = {NAN, NAN};
        for (int i = 0; i < robot->count; i++)
            if (strcmp(robot->settings[i].name, keys[k]->name) == 0)
                memcpy(values, robot->settings[i].values, sizeof values);
        serialise_array(archive, (relief_array){name, RELIEF_VALUE_F64, values, 1, LENGTH(values), 0, true});
        if (!archive->is_loading || isnan(values[0])) continue;
        bool is_possible = fabs(values[0]) < INT_MAX; /* whatever uses a setting checks its limits */
        if (serialise_check(archive, is_possible, name)) relief_robot_set(robot, keys[k]->name, values);
    }
}

static void serialise_mapping(relief_archive *archive, saved_state *state) {
    relief_mapping *mapping = state->mapping;
    relief_mapping_totals *totals = &mapping->totals;
    SERIALISE(archive, "mapping.frames", totals->frames);
    SERIALISE(archive, "mapping.windows_dropped", totals->windows_dropped);
    SERIALISE(archive, "mapping.first_time", totals->first_time);
    SERIALISE(archive, "mapping.last_time", totals->last_time);
    serialise_marks(archive, &mapping->held, totals->last_time);
    serialise_robot(archive, &mapping->robot);
    SERIALISE(archive, "mapping.seconds", totals->seconds);
    SERIALISE(archive, "mapping.metres", totals->metres);
    SERIALISE(archive, "mapping.height_error", totals->height_error);
    for (int i = 0; i < state->saved_rig.sensor_count; i++) {
        int sensor = archive->is_loading ? state->sensor_indexes[i] : i;
        if (sensor < 0)
            serialise_sensor_totals(archive, &(relief_sensor_totals){0}, &state->discarded_history);
        else
            serialise_sensor_totals(archive, &totals->sensors[sensor], &mapping->history.sensors[sensor]);
    }
    serialise_lists(archive, state);
    if (archive->is_loading && archive->status == RELIEF_OK)
        archive->status = relief_held_frames_index(&mapping->held, archive->error);
    if (state->progress)
        relief_survey_archive_changes(mapping->survey, begin_survey_part, archive);
    else
        relief_survey_archive(mapping->survey, archive);
}

static bool setting_differs(const relief_setting *setting, const void *config, const void *other_config) {
    for (int i = 0; i < setting->count; i++) {
        double value = relief_setting_get(setting, config, i);
        double other = relief_setting_get(setting, other_config, i);
        if (value != other && !(isnan(value) && isnan(other))) return true;
    }
    return false;
}

/* Stored cells are valid only for the grid that they were made with. */
static relief_status check_same_map(const relief_map_config *saved, const relief_map_config *config,
                                    relief_error *error) {
    static const char *const fixed_prefixes[] = {"map.resolution", "map.size"};
    for (const relief_setting *setting = relief_map_settings(); setting->name; setting++)
        for (int i = 0; i < LENGTH(fixed_prefixes); i++)
            if (starts_with(setting->name, fixed_prefixes[i]) && setting_differs(setting, saved, config))
                return REFUSE(error, "it was saved with %s at %g, and cannot go on at %g", setting->name,
                              relief_setting_get(setting, saved, 0), relief_setting_get(setting, config, 0));
    return RELIEF_OK;
}

static bool is_same_sensor(const relief_sensor_config *sensor, const relief_sensor_config *other) {
    for (const relief_setting *setting = relief_sensor_settings(); setting->name; setting++)
        if (setting_differs(setting, sensor, other)) return false;
    return true;
}

/* Sensors are matched by their settings and not by their names. Each new sensor matches at most one saved sensor. */
static void match_sensors(saved_state *state) {
    bool is_matched[RELIEF_MAX_SENSORS] = {false};
    for (int saved = 0; saved < state->saved_rig.sensor_count; saved++) {
        state->sensor_indexes[saved] = -1;
        for (int i = 0; i < state->new_rig->sensor_count; i++) {
            if (is_matched[i]) continue;
            if (!is_same_sensor(&state->saved_rig.sensors[saved].config, &state->new_rig->sensors[i].config)) continue;
            state->sensor_indexes[saved] = i;
            is_matched[i] = true;
            break;
        }
    }
}

/* Creates the mapper or the mapping that the rest of the file is loaded into. */
static relief_status create_for_loading(saved_state *state, bool file_holds_mapping, relief_error *error) {
    if (state->is_mapping && !file_holds_mapping) return REFUSE(error, "it holds a mapper alone, without a survey");
    state->completed_rig = state->new_rig ? *state->new_rig : state->saved_rig;
    state->new_rig = &state->completed_rig;
    TRY(relief_keep_saved_attributes(&state->saved_rig.config.attributes, &state->completed_rig.config.attributes,
                                     error));
    TRY(check_same_map(&state->saved_rig.config, &state->new_rig->config, error));
    if (state->is_mapping) {
        TRY(relief_mapping_create(state->new_rig, &state->mapping, error));
        state->map = state->mapping->map;
    } else {
        TRY(relief_map_create_for_rig(state->new_rig, &state->map, error));
    }
    match_sensors(state);
    return RELIEF_OK;
}

static void serialise_state(relief_archive *archive, void *context) {
    saved_state *state = context;
    bool file_holds_mapping = state->is_mapping;
    begin_part(archive, state, SECTION_WINDOW, 0);
    serialise_rig(archive, &state->saved_rig);
    SERIALISE(archive, "is_mapping", file_holds_mapping);
    if (archive->is_loading && archive->status == RELIEF_OK)
        archive->status = create_for_loading(state, file_holds_mapping, archive->error);
    if (archive->status != RELIEF_OK) return;
    if (relief_map_archive_from(state->map, &state->saved_rig.config.robot, state->sensor_indexes, archive) !=
        RELIEF_OK)
        return;
    if (state->is_mapping) serialise_mapping(archive, state);
}

/* `mapping` is NULL for a mapper alone. The state is too large for a thread's stack, so the caller frees it. */
static saved_state *state_for_saving(relief_map *map, relief_mapping *mapping) {
    saved_state *state = calloc(1, sizeof *state);
    if (!state) return NULL;
    state->map = map;
    state->mapping = mapping;
    state->is_mapping = mapping != NULL;
    if (mapping)
        state->saved_rig = mapping->rig;
    else
        relief_map_rig(map, &state->saved_rig);
    return state;
}

static relief_status save(relief_map *map, relief_mapping *mapping, const char *path, relief_error *error) {
    saved_state *state = state_for_saving(map, mapping);
    if (!state) return OUT_OF_MEMORY(error);
    relief_status status = relief_archive_save(path, serialise_state, state, error);
    free(state);
    return status;
}

relief_status relief_stage_changes(relief_mapping *mapping, checkpoint_writer *writer, saved_progress *progress,
                                   relief_error *error) {
    saved_state *state = state_for_saving(mapping->map, mapping);
    if (!state) return OUT_OF_MEMORY(error);
    saved_progress advanced = *progress;
    state->progress = &advanced;
    relief_status status = relief_checkpoint_stage(writer, serialise_state, state, error);
    if (status == RELIEF_OK) *progress = advanced;
    free(state);
    return status;
}

/* One of `map` and `mapping` is NULL, and the other gets the result. */
static relief_status resume(const char *path, const relief_rig *rig, relief_map **map, relief_mapping **mapping,
                            relief_error *error) {
    saved_state *state = calloc(1, sizeof *state);
    if (!state) return OUT_OF_MEMORY(error);
    state->new_rig = rig;
    state->is_mapping = mapping != NULL;
    relief_status status = relief_is_checkpoint(path) ? relief_checkpoint_load(path, serialise_state, state, error)
                                                      : relief_archive_load(path, serialise_state, state, error);
    if (status != RELIEF_OK && mapping)
        relief_mapping_destroy(state->mapping);
    else if (status != RELIEF_OK)
        relief_map_destroy(state->map);
    else if (mapping)
        *mapping = state->mapping;
    else
        *map = state->map;
    free(state);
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
