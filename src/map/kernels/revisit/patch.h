/* Patches are the tiles that go to the survey, and those that it has handed back.
 *
 * Their floats are NaN where they are unknown. Arithmetic on a NaN gives other bits on a GPU than on a CPU. So a kernel
 * may copy or compare such a value, but must not store the result of arithmetic on it. */
#ifndef RELIEF_KERNELS_REVISIT_PATCH_H
#define RELIEF_KERNELS_REVISIT_PATCH_H

#include "map/kernels/output/export.h"

/* `layer` is an exported layer's number, and `place` is from place_in_tile. */
PORTABLE float patch_float(const patch *p, int layer, int place) { return p->floats[patch_slot(layer)][place]; }
PORTABLE uint8_t patch_byte(const patch *p, int layer, int place) { return p->bytes[patch_slot(layer)][place]; }

/* The same as tilt_of, for a gradient that may be unknown. */
PORTABLE float tilt_if_known(int layer, float x, float y) { return x == x ? tilt_of(layer, x, y) : NAN; }

/* A survey's heights leave out the odometry's error, so that a later jump moves them all alike. */
KERNEL export_source survey_source(const map_data *d, const window *w) {
    return export_source_of(d, w, d->state.global->datum.offset - d->state.global->height_error);
}

/* What to add to a value from a patch, to bring it into the frame of the newest pose. */
PORTABLE float survey_offset(int layer, double height_error) {
    return exported_kind(layer) == HEIGHT_LAYER ? (float)height_error : 0;
}

/* An unknown value gives the constant NaN, and not the result of the sum. */
KERNEL float add_if_known(float value, float offset) { return blend(value == value, value + offset, NAN); }

KERNEL float surveyed_height(const map_data *d, const export_source *source, cell_layer name, int x, int y) {
    return odometry_height(d, source, layer_in(d, source->window, name)[cell_index(d, x, y)], x, y);
}

/* Whether this visit's rays have passed well under a height from an earlier one. */
KERNEL bool is_undercut(const map_data *d, const export_source *source, float height, int x, int y) {
    return surveyed_height(d, source, BOUND, x, y) < height - MAX_GROUND_GATE;
}

/* Whether the elevation of a patch's cell is the top of a thing, and not the ground. */
PORTABLE bool had_standing_thing(const patch *p, int place) {
    float over_ground = patch_float(p, RELIEF_LAYER_ELEVATION, place) - patch_float(p, SURVEYED_GROUND, place);
    return patch_byte(p, RELIEF_LAYER_FILLED, place) == 0 && !(over_ground < MAX_GROUND_GATE);
}

/* Whether the earlier visit's values stand for a cell. They do until this visit knows better. Which height stands does
 * not depend on the robot's limits. In a joined tile only drops are recalled, since the rim that proved one may lie in
 * a tile that is not joined yet. */
KERNEL bool is_recalled(const map_data *d, const export_source *source, const patch *old, int x, int y) {
    exported_cell now = {d, source, x, y};
    if (raw_elevation(now) > 0) return false;
    int place = place_in_tile(x, y);
    if (patch_byte(old, SURVEYED_INHERITED, place) == 1) return true;
    float elevation = patch_float(old, RELIEF_LAYER_ELEVATION, place);
    if (old->state != JOINED && elevation == elevation)
        return had_standing_thing(old, place) || !is_undercut(d, source, elevation, x, y);
    if (stored_grade(now) & GRADE_KNOWN) return false;
    bool was_lethal = elevation != elevation && patch_byte(old, RELIEF_LAYER_COST, place) == RELIEF_COST_LETHAL;
    return was_lethal || (old->state != JOINED && stored_value(now, BOUND) == 0);
}

/* A cell that this visit has found blocked from above stays lethal, although its ground is recalled. */
KERNEL bool keeps_own_value(const map_data *d, const export_source *source, int layer, int x, int y) {
    exported_cell now = {d, source, x, y};
    return (layer == RELIEF_LAYER_COST || layer == RELIEF_LAYER_REASON) && reason_value(now) == RELIEF_REASON_OVERHANG;
}

/* Writes the recalled cells over part of a row. `values` is the whole layer. */
KERNEL void recall_row(const map_data *d, relief_layer layer, int x0, int y, int count, void *values) {
    if (d->state.global->revisit_gaps.doubted) return;
    export_source source = survey_source(d, &d->state.window);
    float offset = survey_offset(layer, d->state.global->height_error);
    bool is_float = is_float_layer(layer);
    int slot = patch_slot(layer);
    for (int tile_x = tile_of(x0); tile_x * TILE < x0 + count; tile_x++) {
        const patch *old = patch_in(d, &d->state.window, tile_x, tile_of(y));
        if (old->state < REMEMBERED) continue;
        for (int x = max_int(tile_x * TILE, x0); x < min_int((tile_x + 1) * TILE, x0 + count); x++) {
            if (!is_recalled(d, &source, old, x, y) || keeps_own_value(d, &source, layer, x, y)) continue;
            int index = y * d->model.side + x;
            int place = place_in_tile(x, y);
            if (exported_kind(layer) == TILT_LAYER)
                ((float *)values)[index] = tilt_if_known(layer, patch_float(old, SURVEYED_GRADIENT_X, place),
                                                         patch_float(old, SURVEYED_GRADIENT_Y, place));
            else if (is_float)
                ((float *)values)[index] = add_if_known(old->floats[slot][place], offset);
            else
                ((uint8_t *)values)[index] = old->bytes[slot][place];
        }
    }
}

/* One row of a patch's cells. */
typedef struct patch_row {
    float floats[PATCH_FLOATS][TILE];
    uint8_t bytes[PATCH_BYTES][TILE];
} patch_row;

KERNEL void export_to_row(const map_data *d, const export_source *source, int layer, int x0, int y, patch_row *row) {
    if (!is_in_patch(layer)) return;
    void *values =
        is_float_layer(layer) ? (void *)row->floats[patch_slot(layer)] : (void *)row->bytes[patch_slot(layer)];
    export_row(d, source, layer, x0, y, TILE, values);
}

KERNEL void recall_to_row(const map_data *d, const export_source *source, const patch *old, int x0, int y,
                          patch_row *row) {
    for (int i = 0; i < TILE; i++) {
        if (!is_recalled(d, source, old, x0 + i, y)) continue;
        int place = place_in_tile(i, y);
        for (int slot = 0; slot < PATCH_FLOATS; slot++)
            row->floats[slot][i] = old->floats[slot][place];
        for (int layer = 0; layer < EXPORTED_LAYER_COUNT; layer++)
            if (exported_kind(layer) == BYTE_LAYER && !keeps_own_value(d, source, layer, x0 + i, y))
                row->bytes[patch_slot(layer)][i] = patch_byte(old, layer, place);
    }
}

#define EXPORT_TO_ROW(function, name, kind, version, number, ...) export_to_row(d, &source, number, x0, y, &row);

/* `out` may be the tile's own patch. So each row is finished before it is written there. */
KERNEL void export_patch(const map_data *d, const window *w, int tile_x, int tile_y, patch *out) {
    export_source source = survey_source(d, w);
    const patch *old = patch_in(d, w, tile_x, tile_y);
    int x0 = tile_x * TILE;
    for (int y = tile_y * TILE; y < (tile_y + 1) * TILE; y++) {
        patch_row row;
        EXPORTED_LAYERS(EXPORT_TO_ROW)
        if (old->state >= REMEMBERED) recall_to_row(d, &source, old, x0, y, &row);
        int first = place_in_tile(0, y);
        for (int slot = 0; slot < PATCH_FLOATS; slot++)
            memcpy(out->floats[slot] + first, row.floats[slot], sizeof *row.floats);
        for (int slot = 0; slot < PATCH_BYTES; slot++)
            memcpy(out->bytes[slot] + first, row.bytes[slot], sizeof *row.bytes);
    }
    out->at[0] = w->at[0] + tile_x;
    out->at[1] = w->at[1] + tile_y;
    out->state = EXPORTED;
}

#endif
