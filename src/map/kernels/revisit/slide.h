/* Changes to whole tiles, before anything is fused into them. */
#ifndef RELIEF_KERNELS_REVISIT_SLIDE_H
#define RELIEF_KERNELS_REVISIT_SLIDE_H

#include "map/kernels/align/place.h"
#include "map/kernels/revisit/patch.h"

KERNEL void clear_tile(const map_data *d, const window *w, int tile_x, int tile_y) {
    for (int name = 0; name < CELL_LAYER_COUNT; name++)
        for (int row = 0; row < TILE; row++)
            memset(layer_in(d, w, name) + cell_index(d, tile_x * TILE, tile_y * TILE + row), 0, TILE * sizeof(float));
    int index = ring_index(d, w, tile_x, tile_y);
    tile *t = d->state.tiles + index;
    for (uint64_t cells = t->columns; cells; cells &= cells - 1)
        memset(d->state.columns + index * TILE_CELLS + lowest_bit(cells), 0, sizeof(voxel_column));
    memset(t, 0, sizeof *t);
}

KERNEL tile_box tiles_if_moved(const map_data *d) {
    tile_box none = {0, 0, 0, 0};
    return d->frame.slid || d->frame.motion.restart ? whole_window(d) : none;
}

/* Everything outside the window is zero, so wiping the tiles that leave is all that sliding takes. */
KERNEL void release_tile(const map_data *d, int tile_x, int tile_y) {
    const window *before = &d->frame.window_before;
    int64_t x = tile_x + before->at[0] - d->state.window.at[0], y = tile_y + before->at[1] - d->state.window.at[1];
    bool leaves = x < 0 || x >= d->model.tiles || y < 0 || y >= d->model.tiles;
    if (!leaves && !d->frame.motion.restart) return;
    bool used = d->state.tiles[ring_index(d, before, tile_x, tile_y)].used;
    patch *p = patch_in(d, before, tile_x, tile_y);
    if (used && leaves)
        export_patch(d, before, tile_x, tile_y, p);
    else
        p->state = NO_PATCH;
    if (used) clear_tile(d, before, tile_x, tile_y);
}

KERNEL float relevelled(const map_data *d, float height, int x, int y) {
    const global_state *state = d->state.global;
    float change =
        height_on(d->scratch.placement->relevel, (cell_centre(x) - state->datum.pivot[0]) * d->model.resolution,
                  (cell_centre(y) - state->datum.pivot[1]) * d->model.resolution);
    return height > 0 ? max_float(height - change, 1) : 0;
}

KERNEL void relevel_tile(const map_data *d, tile *t, int tile_x, int tile_y) {
#define LAYER_KIND(constant, name, kind) kind,
    const layer_kind kinds[] = {CELL_LAYERS(LAYER_KIND)};
    for (int y = tile_y * TILE; y < (tile_y + 1) * TILE; y++)
        for (int x = tile_x * TILE; x < (tile_x + 1) * TILE; x++) {
            for (int k = 0; k < CELL_LAYER_COUNT; k++) {
                if (kinds[k] != HEIGHT_LAYER) continue;
                float *height = layer_of(d, (cell_layer)k) + cell_index(d, x, y);
                *height = relevelled(d, *height, x, y);
            }
            if (t->columns & bit_in_tile(x, y))
                column_at(d, x, y)->base = relevelled(d, column_at(d, x, y)->base, x, y);
        }
    t->level = relevelled(d, t->level, tile_x * TILE + TILE / 2, tile_y * TILE + TILE / 2);
}

KERNEL void settle_tile(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    if (!d->scratch.placement->relevelling && !update->touched) return;
    tile *t = tile_at(d, tile_x, tile_y);
    if (d->scratch.placement->relevelling && t->used) relevel_tile(d, t, tile_x, tile_y), update->changes = CHANGED;
    if (update->touched) update->changes = CHANGED;
}

#endif
