/* Saves or loads everything that a mapper carries from one frame to the next. One list of arrays serves both. */
#include <stdlib.h>

#include "base/serialise.h"
#include "map/attribute_archive.h"
#include "map/kernels/align/states.h"
#include "map/kernels/occupancy/voxels.h"
#include "map/memory.h"
#include "map/output.h"
#include "map/patch_fields.h"
#include "map/regrade.h"
#include "map/version_1.h"
#include "map/window.h"

size_t relief_value_bytes(relief_value_type type) {
    static const uint8_t bytes[] = {[RELIEF_VALUE_BOOL] = 1, [RELIEF_VALUE_U8] = 1,  [RELIEF_VALUE_U16] = 2,
                                    [RELIEF_VALUE_U32] = 4,  [RELIEF_VALUE_U64] = 8, [RELIEF_VALUE_I32] = 4,
                                    [RELIEF_VALUE_I64] = 8,  [RELIEF_VALUE_F32] = 4, [RELIEF_VALUE_F64] = 8};
    return bytes[type];
}

/* The host cannot touch a GPU's working memory, so it works on a copy. Gives NULL after a failure. */
static void *host_copy(relief_map *map, relief_archive *a, void *working, size_t bytes) {
    if (a->status != RELIEF_OK) return NULL;
    if (!map->backend->is_device) return working;
    void *copy = malloc(bytes);
    a->status = copy ? relief_map_copy(map, copy, working, bytes, a->error) : OUT_OF_MEMORY(a->error);
    if (a->status == RELIEF_OK) return copy;
    free(copy);
    return NULL;
}

/* Ends the use of a host_copy. */
static void write_back(relief_map *map, relief_archive *a, void *working, void *copy, size_t bytes) {
    if (!map->backend->is_device || !copy) return;
    if (a->is_loading && a->status == RELIEF_OK) a->status = relief_map_copy(map, working, copy, bytes, a->error);
    free(copy);
}

static void exchange_pose(relief_archive *a, relief_pose *pose) {
    SERIALISE(a, "pose.time", pose->time);
    SERIALISE_ALL(a, "pose.position", pose->position);
    SERIALISE_ALL(a, "pose.orientation", pose->orientation);
    serialise_check(a, isfinite(pose->time) && length_of(vector_from(pose->position)) < MAX_POSITION, "pose");
}

static void exchange_motion(relief_map *map, relief_archive *a, int version) {
    map_data *d = &map->data;
    SERIALISE(a, "mapper.seconds", map->seconds);
    exchange_pose(a, &map->pose);
    exchange_pose(a, &map->rest_pose);
    serialise_check(a, map->seconds >= 0 && (!map->frames || is_unit_quaternion(map->pose.orientation)), "motion");
    if (version == 1) relief_version_1_skip_views(a);
    SERIALISE_ALL(a, "window.tile", d->state.window.at);
    if (serialise_check(a, is_possible_tile(d->state.window.at), "window"))
        relief_window_place(d, d->state.window.at[0], d->state.window.at[1]);
}

static void exchange_layers(const map_data *d, relief_archive *a, int version) {
    size_t side = (size_t)d->model.side;
    size_t row_bytes = d->model.stride * sizeof(float);
    for (int name = 0; name < CELL_LAYER_COUNT; name++) {
        const layer_row *row = &relief_cell_layers()[name];
        if (row->version > version) continue;
        relief_value_type type = row->kind == WORD_LAYER ? RELIEF_VALUE_U32 : RELIEF_VALUE_F32;
        serialise_array(a, (relief_array){row->name, type, layer_of(d, name), side, side, row_bytes, false});
    }
}

/* Tiles, columns and patches go in the order of their ring buffers, which follows from the window's place alone. */
static void exchange_tiles(const map_data *d, relief_archive *a, int version) {
    size_t count = (size_t)d->model.tiles * d->model.tiles;
    tile *tiles = d->state.tiles;
    SERIALISE_EACH(a, "tile.used", tiles, count, used);
    SERIALISE_EACH(a, "tile.columns", tiles, count, columns);
    SERIALISE_EACH(a, "tile.level", tiles, count, level);
    SERIALISE_EACH(a, "tile.ground_cells", tiles, count, ground_cells);
    SERIALISE_EACH(a, "tile.highest", tiles, count, highest);
    SERIALISE_EACH(a, "tile.deepest", tiles, count, deepest);
    if (version > 1) SERIALISE_EACH(a, "tile.inherited", tiles, count, inherited);
    if (version > 1) SERIALISE_EACH(a, "tile.cover", tiles, count, cover);
}

/* Kernels index by these masks, and divide by these counts. */
static bool is_possible_column(const voxel_column *c) {
    if (c->occupied >> COLUMN_VOXELS || c->solid & ~c->occupied || !is_raw_height(c->base)) return false;
    for (uint32_t left = c->occupied; left; left &= left - 1)
        if (!c->voxels[lowest_bit(left)].hits) return false;
    return true;
}

/* Puts the solid voxels of a column that was saved with another voxel height into this mapper's voxels. */
static void resample_column(const map_data *d, const map_data *saved, voxel_column *c) {
    voxel_column old = *c;
    memset(c, 0, sizeof *c);
    for (uint32_t left = old.solid; left; left &= left - 1) {
        float bottom = voxel_bottom(saved, &old, lowest_bit(left));
        if (is_within_column(d, old.base, bottom))
            fill_column(d, c, old.base, bottom, voxel_top(saved, &old, lowest_bit(left)));
    }
}

static void exchange_columns(const map_data *d, relief_archive *a) {
    size_t count = (size_t)d->model.side * d->model.side;
    voxel_column *columns = d->state.columns;
    map_data saved = *d;
    SERIALISE(a, "column.voxel_height", saved.model.voxel_height);
    serialise_check(a, saved.model.voxel_height > 0 && is_raw_height(saved.model.voxel_height), "voxel height");
    SERIALISE_EACH(a, "column.base", columns, count, base);
    SERIALISE_EACH(a, "column.occupied", columns, count, occupied);
    SERIALISE_EACH(a, "column.solid", columns, count, solid);
    SERIALISE_ROWS(a, "column.voxels", columns->voxels->low, count, sizeof columns->voxels, sizeof *columns);
    SERIALISE_ROWS(a, "column.offset", *(uint8_t *)columns->offset, count, 2, sizeof *columns);
    for (size_t i = 0; i < count && a->is_loading && serialise_check(a, is_possible_column(columns + i), "column"); i++)
        if (saved.model.voxel_height != d->model.voxel_height) resample_column(d, &saved, columns + i);
}

static void exchange_patches(map_data *d, relief_archive *a, int version) {
    for (int i = 0; i < d->model.tiles * d->model.tiles && a->status == RELIEF_OK; i++) {
        patch *p = &d->state.patches[i];
        bool is_held = p->state >= REMEMBERED;
        bool is_joined = p->state == JOINED;
        SERIALISE(a, "patch.is_held", is_held);
        if (!is_held) continue;
        SERIALISE(a, "patch.is_joined", is_joined);
        p->state = is_joined ? JOINED : REMEMBERED;
        d->state.has_remembered_tiles = true;
        for (int k = 0; k < EXPORTED_LAYER_COUNT; k++) {
            const layer_row *row = &relief_exported_layers()[k];
            int layer = relief_layer_to_exchange(version, row);
            if (layer >= 0) relief_exchange_layer(a, row, patch_values(p, layer), TILE_CELLS);
        }
        if (version == 1) relief_version_1_complete_patch(p);
    }
}

static void exchange_body_state(relief_archive *a, body_state *body) {
    SERIALISE_EACH(a, "body.range", body->bins, BODY_BINS, range);
    SERIALISE_EACH(a, "body.age", body->bins, BODY_BINS, age);
    SERIALISE_EACH(a, "body.misses", body->bins, BODY_BINS, misses);
    SERIALISE_EACH(a, "body.slices", body->bins, BODY_BINS, slices);
    SERIALISE_ROWS(a, "body.boxes", body->boxes->faces[0], BODY_SECTORS, BOX_FACES, sizeof *body->boxes);
    SERIALISE_ROWS(a, "body.erased", body->erased->faces[0], BODY_SECTORS, BOX_FACES, sizeof *body->erased);
    body->pose_count = (uint32_t)serialise_count(a, "body.poses", body->pose_count, BODY_POSES);
    SERIALISE_ROWS(a, "body.position", body->poses->position[0], body->pose_count, 3, sizeof *body->poses);
    SERIALISE_ROWS(a, "body.attitude", body->poses->attitude[0], body->pose_count, 4, sizeof *body->poses);
}

/* `working` is NULL for a sensor whose saved values are read and dropped. */
static void exchange_body(relief_map *map, relief_archive *a, body_state *working) {
    if (!working) {
        exchange_body_state(a, &(body_state){0});
        return;
    }
    body_state *body = host_copy(map, a, working, sizeof *body);
    if (!body) return;
    exchange_body_state(a, body);
    write_back(map, a, working, body, sizeof *body);
}

/* `place` is the sensor's number in this mapper. If it is -1, the saved values are read and dropped. */
static void exchange_sensor(relief_map *map, relief_archive *a, global_state *state, int place) {
    map_sensor dropped_sensor = {0};
    pose_jitter dropped_jitter = {0};
    map_sensor *s = place < 0 ? &dropped_sensor : &map->sensors[place];
    pose_jitter *jitter = place < 0 ? &dropped_jitter : &state->filter.jitters[place];
    SERIALISE(a, "sensor.frames", s->frames);
    SERIALISE_EACH(a, "sensor.mount_axes.x", s->model.mount_axes, 2, x);
    SERIALISE_EACH(a, "sensor.mount_axes.y", s->model.mount_axes, 2, y);
    SERIALISE_EACH(a, "sensor.mount_axes.z", s->model.mount_axes, 2, z);
    SERIALISE(a, "sensor.jitter.height", jitter->height);
    SERIALISE(a, "sensor.jitter.tilt", jitter->tilt);
    serialise_check(a, jitter->height >= 0 && jitter->tilt >= 0, "sensor.jitter");

    sensor_experience dropped_experience = {0};
    sensor_experience *experience = place < 0 ? &dropped_experience : &state->experience[place];
    SERIALISE_ALL(a, "sensor.noise_scale", experience->noise_scale);
    SERIALISE(a, "sensor.clutter", experience->clutter);
    SERIALISE(a, "sensor.nearest_return", experience->nearest_return);
    SERIALISE_ALL(a, "sensor.beams", experience->beams);
    exchange_body(map, a, place < 0 ? NULL : &map->data.state.bodies[place]);
}

/* `states` gives each saved state's number in this filter, or -1. */
static void exchange_filter_states(relief_archive *a, const char *name, double *values, const int *states, int count) {
    double saved[MAX_STATES];
    for (int k = 0; k < count; k++)
        saved[k] = values && states[k] >= 0 ? values[states[k]] : 0;
    SERIALISE_RUN(a, name, saved[0], count);
    for (int k = 0; k < count && serialise_check(a, isfinite(saved[k]), name); k++)
        if (values && states[k] >= 0) values[states[k]] = saved[k];
}

static void exchange_filter(relief_map *map, relief_archive *a, global_state *state, const int *places) {
    drift_filter *filter = &state->filter;
    int sensors = (int)serialise_count(a, "mapper.sensors", map->data.model.sensor_count, RELIEF_MAX_SENSORS);

    /* The states are saved in this order: those of no sensor, each sensor's mount, and each sensor's time offset.
     * Of the jitter's states, only the means outlast a frame. */
    int states[MAX_STATES];
    int first_time_offset = JITTER_HEIGHT + TIME_OFFSET * sensors;
    int count = first_time_offset + sensors;
    for (int k = 0; k < JITTER_HEIGHT; k++)
        states[k] = k;
    for (int i = 0; i < sensors; i++) {
        int place = places ? places[i] : i;
        if (!serialise_check(a, place < map->data.model.sensor_count, "number of sensors")) return;
        exchange_sensor(map, a, state, place);
        for (int k = 0; k < TIME_OFFSET; k++)
            states[JITTER_HEIGHT + TIME_OFFSET * i + k] = place < 0 ? -1 : sensor_state(place, k);
        states[first_time_offset + i] = place < 0 ? -1 : sensor_state(place, TIME_OFFSET);
    }
    exchange_filter_states(a, "filter.estimate", filter->estimate, states, count);
    exchange_filter_states(a, "filter.mean", filter->mean, states, count);
    for (int k = 0; k < count; k++)
        exchange_filter_states(a, "filter.covariance", states[k] < 0 ? NULL : filter->covariance[states[k]], states,
                               count);
    SERIALISE_RUN(a, "filter.jitter", filter->mean[JITTER_HEIGHT], SENSORS - JITTER_HEIGHT);
    SERIALISE(a, "filter.slip_slack", filter->slip_slack);
    SERIALISE(a, "filter.travel_slack", filter->travel_slack);
    SERIALISE(a, "filter.slipped", filter->slipped);
    SERIALISE(a, "filter.travelled", filter->travelled);
}

static void exchange_global_state(relief_map *map, relief_archive *a, int version, const int *places) {
    global_state *state = host_copy(map, a, map->data.state.global, sizeof *state);
    if (!state) return;
    if (version == 1)
        relief_version_1_load_filter(map, a, &state->filter, places);
    else
        exchange_filter(map, a, state, places);
    SERIALISE(a, "datum.offset", state->datum.offset);
    SERIALISE_ALL(a, "datum.lean", state->datum.lean);
    SERIALISE_ALL(a, "datum.pivot", state->datum.pivot);
    SERIALISE(a, "height_error", state->height_error);
    SERIALISE_ALL(a, "recollection.gaps", state->revisit_gaps.gaps);
    SERIALISE(a, "recollection.compared", state->revisit_gaps.compared);
    SERIALISE(a, "recollection.doubted", state->revisit_gaps.doubted);
    write_back(map, a, map->data.state.global, state, sizeof *state);
}

/* Says whether the costs were graded for other limits than this mapper's. Version 1 did not save its limits. */
static bool exchange_limits(const relief_map *map, relief_archive *a, int version, const relief_robot *saved_robot) {
    const relief_robot *robot = &map->config.robot;
    relief_robot saved = version == 1 ? *saved_robot : *robot;
    if (version > 1) {
        SERIALISE(a, "limits.height", saved.height);
        SERIALISE(a, "limits.max_step", saved.max_step);
        SERIALISE(a, "limits.max_slope_deg", saved.max_slope_deg);
        SERIALISE(a, "limits.max_roughness", saved.max_roughness);
        SERIALISE(a, "limits.max_grass", saved.max_grass);
        SERIALISE(a, "limits.max_stair_deg", saved.max_stair_deg);
    }
    return saved.height != robot->height || saved.max_step != robot->max_step ||
           saved.max_slope_deg != robot->max_slope_deg || saved.max_roughness != robot->max_roughness ||
           saved.max_grass != robot->max_grass || saved.max_stair_deg != robot->max_stair_deg;
}

static void exchange_window(relief_map *map, relief_archive *a, int version, const relief_robot *saved_robot) {
    map_data *d = &map->data;
    float *strip = d->state.window.cells - d->model.border_cells;
    size_t strip_bytes = (size_t)(d->model.border_cells + CELL_LAYER_COUNT * d->model.layer_cells) * sizeof(float);
    size_t tile_bytes = (size_t)d->model.tiles * d->model.tiles * sizeof(tile);
    size_t column_bytes = (size_t)d->model.side * d->model.side * sizeof(voxel_column);
    map_data host = *d;
    float *host_strip = host_copy(map, a, strip, strip_bytes);
    host.state.tiles = host_copy(map, a, d->state.tiles, tile_bytes);
    host.state.columns = host_copy(map, a, d->state.columns, column_bytes);
    if (host_strip && host.state.tiles && host.state.columns) {
        host.state.window.cells = host_strip + d->model.border_cells;
        exchange_layers(&host, a, version);
        exchange_tiles(&host, a, version);
        if (version == 1)
            relief_version_1_load_columns(&host, a, saved_robot);
        else
            exchange_columns(&host, a);
        exchange_patches(d, a, version);
        map->was_regraded = exchange_limits(map, a, version, saved_robot);
        if (map->was_regraded && a->status == RELIEF_OK) a->status = relief_regrade_window(&host, a->error);
    }
    write_back(map, a, strip, host_strip, strip_bytes);
    write_back(map, a, d->state.tiles, host.state.tiles, tile_bytes);
    write_back(map, a, d->state.columns, host.state.columns, column_bytes);
}

relief_status relief_map_archive_from(relief_map *map, const relief_robot *saved_robot, const int *places,
                                      relief_archive *archive) {
    if (archive->status != RELIEF_OK) return archive->status;
    if (archive->is_loading && map->frames) {
        archive->status = REFUSE(archive->error, "a mapper that has had frames cannot be loaded into");
        return archive->status;
    }
    int version;
    uint64_t frames = map->frames | (map->attributes ? HAS_ATTRIBUTES : 0);
    frames = serialise_versioned_count(archive, "mapper.frames", frames, &version);
    map->frames = frames & ~HAS_ATTRIBUTES;
    exchange_motion(map, archive, version);
    exchange_global_state(map, archive, version, archive->is_loading ? places : NULL);
    exchange_window(map, archive, version, saved_robot);
    if (frames & HAS_ATTRIBUTES) relief_exchange_attributes(map, archive);
    if (archive->is_loading) {
        relief_outputs_reset(map);
        map->backend->data_is_stale = true;
    }
    return archive->status;
}

relief_status relief_map_archive(relief_map *map, const int *places, relief_archive *archive) {
    return relief_map_archive_from(map, &map->config.robot, places, archive);
}
