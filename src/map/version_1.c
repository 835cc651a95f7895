/* Version 1 had 32 thin voxels a column with timers, another drift filter, and another grader. Its heights carry over
 * as they are. Today's grader may judge them more mildly, so its lethal cells are marked as inherited, and stay lethal
 * until a return falls in them. */
#include "map/version_1.h"

#include <stdlib.h>

#include "base/serialise.h"
#include "map/kernels/align/states.h"
#include "map/kernels/occupancy/voxels.h"
#include "map/kernels/revisit/patch.h"

enum {
    OLD_VOXELS = 32,
    OLD_VIEWS = 2,
    OLD_LIDAR_ROWS = 256,
    OLD_SHARED_STATES = 7, /* The gain, the datum, the drift, two tilts and two leans, in today's order. */
    OLD_SENSOR_STATES = 3, /* Two angles and a height. */
    OLD_MAX_STATES = OLD_SHARED_STATES + OLD_SENSOR_STATES * RELIEF_MAX_SENSORS
};

/* Metres. A column reached twice the robot's height, with voxels no thinner than this. */
#define OLD_MIN_VOXEL_HEIGHT 0.1f

/* Reads an array that has no use any more. It may take up to OLD_LIDAR_ROWS doubles. */
static void skip(relief_archive *a, const char *name, relief_value_type type, size_t count) {
    double values[OLD_LIDAR_ROWS];
    serialise_array(a, (relief_array){name, type, values, 1, count, 0, false});
}

void relief_version_1_skip_views(relief_archive *archive) {
    for (int i = 0; i < OLD_VIEWS; i++)
        skip(archive, "mapper.recent_view", RELIEF_VALUE_I32, 4);
}

/* ---- The drift filter ---- */

/* How much a sensor's frames disagree is learnt afresh, since it was measured in another way. */
static void load_sensor(relief_archive *a, map_sensor *s) {
    SERIALISE(a, "sensor.frames", s->frames);
    SERIALISE_EACH(a, "sensor.mount_axes.x", s->model.mount_axes, 2, x);
    SERIALISE_EACH(a, "sensor.mount_axes.y", s->model.mount_axes, 2, y);
    SERIALISE_EACH(a, "sensor.mount_axes.z", s->model.mount_axes, 2, z);
    skip(a, "sensor.wobble.variance", RELIEF_VALUE_F64, 1);
    skip(a, "sensor.wobble.power", RELIEF_VALUE_F64, 1);
    skip(a, "sensor.wobble.echo", RELIEF_VALUE_F64, 1);
    skip(a, "sensor.wobble.last", RELIEF_VALUE_F64, 2);
    skip(a, "sensor.rows_sampled", RELIEF_VALUE_U32, OLD_LIDAR_ROWS);
}

/* `states` gives each saved state's number in today's filter, or -1. With no `values`, they are read and dropped. */
static void load_states(relief_archive *a, const char *name, double *values, const int *states, int count) {
    double saved[OLD_MAX_STATES] = {0};
    SERIALISE_RUN(a, name, saved[0], count);
    for (int k = 0; k < count && serialise_check(a, isfinite(saved[k]), name); k++)
        if (values && states[k] >= 0) values[states[k]] = saved[k];
}

void relief_version_1_load_filter(relief_map *map, relief_archive *archive, drift_filter *filter, const int *places) {
    int sensors = (int)serialise_count(archive, "mapper.sensors", 0, RELIEF_MAX_SENSORS);
    int states[OLD_MAX_STATES];
    int count = 0;
    for (; count < OLD_SHARED_STATES; count++)
        states[count] = count;
    for (int i = 0; i < sensors; i++) {
        int place = places ? places[i] : i;
        if (!serialise_check(archive, place < map->data.model.sensor_count, "number of sensors")) return;
        load_sensor(archive, place < 0 ? &(map_sensor){0} : &map->sensors[place]);
        for (int k = 0; k < OLD_SENSOR_STATES; k++)
            states[count++] = place < 0 ? -1 : sensor_state(place, k);
    }
    load_states(archive, "filter.estimate", filter->estimate, states, count);
    load_states(archive, "filter.mean", filter->mean, states, count);
    for (int k = 0; k < count; k++)
        load_states(archive, "filter.covariance", states[k] < 0 ? NULL : filter->covariance[states[k]], states, count);
    skip(archive, "filter.rise_slack", RELIEF_VALUE_F64, 1);
    SERIALISE(archive, "filter.travel_slack", filter->travel_slack);
    skip(archive, "filter.tilt_slack", RELIEF_VALUE_F64, 1);
    skip(archive, "filter.slipped", RELIEF_VALUE_F64, 1);
    skip(archive, "filter.travelled", RELIEF_VALUE_F64, 1);
    skip(archive, "filter.anchor_doubted", RELIEF_VALUE_BOOL, 2);
}

/* ---- The window ---- */

typedef struct old_column {
    float base;
    uint32_t solid;
    uint8_t height[OLD_VOXELS]; /* Of each voxel's returns, in 256ths of it. */
    union {
        uint32_t word;
        uint16_t half;
        bool flag;
        uint8_t evidence[OLD_VOXELS];
    } unused;
} old_column;

static void read_columns(relief_archive *a, old_column *columns, size_t count) {
    SERIALISE_EACH(a, "tile.vacated_at", columns, count / TILE_CELLS, unused.word);
    SERIALISE_EACH(a, "column.base", columns, count, base);
    SERIALISE_EACH(a, "column.occupied", columns, count, unused.word);
    SERIALISE_EACH(a, "column.solid", columns, count, solid);
    SERIALISE_EACH(a, "column.hit", columns, count, unused.word);
    SERIALISE_EACH(a, "column.last_hit", columns, count, unused.word);
    SERIALISE_EACH(a, "column.dwell", columns, count, unused.half);
    SERIALISE_EACH(a, "column.arrived", columns, count, unused.flag);
    SERIALISE_EACH(a, "column.worn", columns, count, unused.flag);
    SERIALISE_ROWS(a, "column.height", columns->height[0], count, OLD_VOXELS, sizeof *columns);
    SERIALISE_ROWS(a, "column.evidence", columns->unused.evidence[0], count, OLD_VOXELS, sizeof *columns);
}

/* For a robot with a small step limit, version 1 kept things that are too low for today's voxels. They are terrain. */
static void turn_low_thing_into_ground(const map_data *d, int cell) {
    float top = layer_of(d, TOP)[cell];
    float ground = layer_of(d, GROUND)[cell] > 0 ? layer_of(d, GROUND)[cell] : layer_of(d, EXPECTED)[cell];
    if (top == 0 || top >= ground + MAX_GROUND_GATE) return;
    layer_of(d, GROUND)[cell] = max_float(top, layer_of(d, GROUND)[cell]);
    layer_of(d, SURFACE)[cell] = max_float(top, layer_of(d, SURFACE)[cell]);
    layer_of(d, WEIGHT)[cell] = 1 / squared(SURFACE_NOISE);
    layer_of(d, VARIANCE)[cell] = squared(SURFACE_NOISE);
    layer_of(d, BOUND)[cell] = 0;
    layer_of(d, TOP)[cell] = 0;
}

/* What stood becomes solid from the ground up, so that today's rule does not take its upper part for an overhang. */
static void migrate_column(const map_data *d, const old_column *old, float old_voxel_height, int x, int y) {
    int cell = cell_index(d, x, y);
    turn_low_thing_into_ground(d, cell);
    voxel_column *c = column_at(d, x, y);
    float top = layer_of(d, TOP)[cell];
    float floor = layer_of(d, GROUND)[cell] > 0 ? layer_of(d, GROUND)[cell] : old->base;
    if (top > 0) fill_column(d, c, floor, min_float(floor + MIN_OBSTACLE_HEIGHT, top), top);
    for (uint32_t left = old->solid; left; left &= left - 1) {
        int k = lowest_bit(left);
        float height = old->base + ((float)k + ((float)old->height[k] + 0.5f) / 256) * old_voxel_height;
        bool hangs = height > max_float(top, floor) + MAX_GROUND_GATE;
        if (hangs && is_within_column(d, floor, height)) fill_column(d, c, floor, height, height);
    }
    if (!c->occupied) return;
    layer_of(d, FLOOR)[cell] = floor;
    tile_at(d, tile_of(x), tile_of(y))->columns |= bit_in_tile(x, y);
}

static void inherit_if_lethal(const map_data *d, int x, int y) {
    uint32_t *grade = word_layer_of(d, GRADE) + cell_index(d, x, y);
    *grade &= GRADE_INHERITED - 1; /* Version 1 had another use for that bit. */
    if ((uint8_t)*grade != RELIEF_COST_LETHAL) return;
    *grade |= GRADE_INHERITED;
    tile_at(d, tile_of(x), tile_of(y))->inherited |= bit_in_tile(x, y);
}

void relief_version_1_load_columns(const map_data *d, relief_archive *archive, const relief_robot *saved_robot) {
    if (archive->status != RELIEF_OK) return;
    size_t count = (size_t)d->model.side * d->model.side;
    old_column *columns = calloc(count, sizeof *columns);
    if (!columns) {
        archive->status = OUT_OF_MEMORY(archive->error);
        return;
    }
    read_columns(archive, columns, count);
    for (size_t i = 0; i < count / TILE_CELLS; i++)
        d->state.tiles[i].columns = 0;
    float voxel_height = max_float(OLD_MIN_VOXEL_HEIGHT, 2 * saved_robot->height / OLD_VOXELS);
    for (int y = 0; y < d->model.side && archive->status == RELIEF_OK; y++) {
        for (int x = 0; x < d->model.side; x++) {
            const old_column *old = columns + (column_at(d, x, y) - d->state.columns);
            int cell = cell_index(d, x, y);
            bool is_sound = is_raw_height(old->base) && is_raw_height(layer_of(d, GROUND)[cell]) &&
                            is_raw_height(layer_of(d, TOP)[cell]);
            if (!serialise_check(archive, is_sound, "column")) break;
            if (old->solid) migrate_column(d, old, voxel_height, x, y);
            inherit_if_lethal(d, x, y);
        }
    }
    free(columns);
}

/* ---- Patches ---- */

int relief_version_1_holder(int layer) {
    if (layer == RELIEF_LAYER_NORMAL_X) return SURVEYED_GRADIENT_X;
    if (layer == RELIEF_LAYER_NORMAL_Y) return SURVEYED_GRADIENT_Y;
    if (layer == RELIEF_LAYER_NORMAL_Z) return SURVEYED_FOOTING;
    return layer == RELIEF_LAYER_SLOPE ? SURVEYED_CEILING : -1;
}

/* The floor under a thing was not kept. Without it, a thing whose ground is unknown stops any robot, as it did. */
void relief_version_1_complete_patch(patch *p) {
    for (int place = 0; place < TILE_CELLS; place++) {
        float elevation = patch_float(p, RELIEF_LAYER_ELEVATION, place);
        float clearance = patch_float(p, RELIEF_LAYER_CLEARANCE, place);
        float ground = patch_float(p, SURVEYED_GROUND, place);
        float normal_z = patch_float(p, relief_version_1_holder(RELIEF_LAYER_NORMAL_Z), place);
        for (int layer = SURVEYED_GRADIENT_X; layer <= SURVEYED_GRADIENT_Y; layer++)
            p->floats[patch_slot(layer)][place] = normal_z > 0 ? -patch_float(p, layer, place) / normal_z : NAN;
        p->floats[patch_slot(SURVEYED_FOOTING)][place] = had_standing_thing(p, place) ? ground : elevation;
        p->floats[patch_slot(SURVEYED_CEILING)][place] = isfinite(elevation + clearance) ? elevation + clearance : NAN;
        p->floats[patch_slot(RELIEF_LAYER_GROWTH_HEIGHT)][place] = isnan(elevation) ? NAN : 0;
        p->bytes[patch_slot(RELIEF_LAYER_GROWTH_DENSITY)][place] = isnan(elevation) ? UNKNOWN_BYTE : 0;
        p->bytes[patch_slot(SURVEYED_INHERITED)][place] = patch_byte(p, RELIEF_LAYER_COST, place) == RELIEF_COST_LETHAL;
    }
}
