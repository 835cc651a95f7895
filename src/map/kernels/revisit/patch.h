/* Patches: the tiles that go to the survey, and those that it has handed back. */
#ifndef RELIEF_KERNELS_REVISIT_PATCH_H
#define RELIEF_KERNELS_REVISIT_PATCH_H

#include "map/kernels/output/export.h"

PORTABLE uint8_t patch_byte(const patch *p, relief_layer layer, int place) {
    return p->bytes[(int)layer - FLOAT_LAYERS][place];
}

PORTABLE bool is_height_layer(relief_layer layer) {
    return layer == RELIEF_LAYER_ELEVATION || layer == RELIEF_LAYER_UPPER_BOUND;
}

/* A survey's heights leave out the odometry's error, so that a later jump moves them all alike. */
KERNEL export_source survey_source(const map_data *d, const window *w) {
    return export_source_of(d, w, d->state.global->datum.offset - d->state.global->height_error);
}

KERNEL float surveyed_height(const map_data *d, const export_source *source, cell_layer name, int x, int y) {
    return odometry_height(d, source, layer_in(d, source->window, name)[cell_index(d, x, y)], x, y);
}

/* Whether this visit's rays have passed well under a height from an earlier one. */
KERNEL bool is_undercut(const map_data *d, const export_source *source, float height, int x, int y) {
    return surveyed_height(d, source, BOUND, x, y) < height - MAX_GROUND_GATE;
}

/* An earlier visit speaks for a cell until this one knows it. Once the tile is joined, that is left to its drops alone:
 * the rim that proved one may lie in a tile that is not joined yet. */
KERNEL bool is_recalled(const map_data *d, const export_source *source, const patch *old, int x, int y) {
    int cell = cell_index(d, x, y), place = place_in_tile(x, y), cost = patch_byte(old, RELIEF_LAYER_COST, place);
    if (((const uint32_t *)layer_in(d, source->window, GRADE))[cell] & GRADE_KNOWN) return false;
    if (old->state == JOINED) return patch_byte(old, RELIEF_LAYER_REASON, place) == RELIEF_REASON_DROP;
    if (cost == RELIEF_COST_UNKNOWN) return layer_in(d, source->window, BOUND)[cell] == 0;
    return cost == RELIEF_COST_LETHAL || !is_undercut(d, source, old->floats[RELIEF_LAYER_ELEVATION][place], x, y);
}

/* Writes the recalled cells over part of a row of a whole layer. */
KERNEL void recall_row(const map_data *d, relief_layer layer, int x0, int y, int count, void *values) {
    if (d->state.global->revisit_gaps.doubted) return;
    export_source source = survey_source(d, &d->state.window);
    float lift = is_height_layer(layer) ? (float)d->state.global->height_error : 0;
    for (int x = x0, end; x < x0 + count; x = end) {
        const patch *old = patch_in(d, &d->state.window, tile_of(x), tile_of(y));
        end = min_int((tile_of(x) + 1) * TILE, x0 + count);
        for (; x < end && old->state >= REMEMBERED; x++) {
            if (!is_recalled(d, &source, old, x, y)) continue;
            int at = y * d->model.side + x, place = place_in_tile(x, y);
            if ((int)layer < FLOAT_LAYERS)
                ((float *)values)[at] = old->floats[layer][place] + lift;
            else
                ((uint8_t *)values)[at] = patch_byte(old, layer, place);
        }
    }
}

/* `out` may be the tile's own patch, which is read as it is written. */
KERNEL void export_patch(const map_data *d, const window *w, int tile_x, int tile_y, patch *out) {
    export_source source = survey_source(d, w);
    const patch *old = patch_in(d, w, tile_x, tile_y);
    for (int x = tile_x * TILE, row = 0; row < TILE; row++) {
        int y = tile_y * TILE + row, first = row * TILE;
        float floats[FLOAT_LAYERS + 1][TILE];
        uint8_t bytes[STORED_LAYERS - FLOAT_LAYERS][TILE];
        UNROLLED for (int layer = 0; layer < STORED_LAYERS; layer++) {
            void *values = layer < FLOAT_LAYERS ? (void *)floats[layer] : (void *)bytes[layer - FLOAT_LAYERS];
            export_row(d, &source, (relief_layer)layer, x, y, TILE, values);
        }
        ACROSS_TILE for (int i = 0; i < TILE; i++) floats[PATCH_GROUND][i] =
            surveyed_height(d, &source, GROUND, x + i, y);
        for (int i = 0; i < TILE && old->state >= REMEMBERED; i++) {
            if (!is_recalled(d, &source, old, x + i, y)) continue;
            for (int k = 0; k < LENGTH(floats); k++)
                floats[k][i] = old->floats[k][first + i];
            for (int k = 0; k < LENGTH(bytes); k++)
                bytes[k][i] = old->bytes[k][first + i];
        }
        for (int k = 0; k < LENGTH(floats); k++)
            memcpy(out->floats[k] + first, floats[k], sizeof *floats);
        for (int k = 0; k < LENGTH(bytes); k++)
            memcpy(out->bytes[k] + first, bytes[k], sizeof *bytes);
    }
    out->at[0] = w->at[0] + tile_x, out->at[1] = w->at[1] + tile_y, out->state = EXPORTED;
}

#endif
