/* Changes to whole tiles, before anything is fused into them. */
#ifndef RELIEF_KERNELS_SLIDE_H
#define RELIEF_KERNELS_SLIDE_H

#include "map/kernels/patch.h"
#include "map/kernels/place.h"

KERNEL void wipe_tile(const frame *f, const window *w, int tile_x, int tile_y) {
    for (int name = 0; name < PLANE_COUNT; name++)
        for (int row = 0; row < TILE; row++)
            memset(plane_in(f, w, name) + cell_index(f, tile_x * TILE, tile_y * TILE + row), 0, TILE * sizeof(float));
    int index = ring_index(f, w, tile_x, tile_y);
    tile *t = f->tile_ring + index;
    for (uint64_t cells = t->columns; cells; cells &= cells - 1)
        memset(f->column_ring + index * TILE_CELLS + lowest_bit(cells), 0, sizeof(voxel_column));
    memset(t, 0, sizeof *t);
}

KERNEL tile_box tiles_if_moved(const frame *f) {
    tile_box none = {0, 0, 0, 0};
    return f->slid || f->motion.restart ? whole_window(f) : none;
}

/* Everything outside the window is zero, so wiping the tiles that leave is all that sliding takes. */
KERNEL void release_tile(const frame *f, int tile_x, int tile_y) {
    const window *before = &f->window_before;
    int64_t x = tile_x + before->at[0] - f->window.at[0], y = tile_y + before->at[1] - f->window.at[1];
    bool leaves = x < 0 || x >= f->tiles || y < 0 || y >= f->tiles;
    if (!leaves && !f->motion.restart) return;
    bool used = f->tile_ring[ring_index(f, before, tile_x, tile_y)].used;
    patch *p = patch_in(f, before, tile_x, tile_y);
    if (used && leaves)
        export_patch(f, before, tile_x, tile_y, p);
    else
        p->state = NO_PATCH;
    if (used) wipe_tile(f, before, tile_x, tile_y);
}

KERNEL float relevelled(const frame *f, float height, int x, int y) {
    const frame_state *state = f->state;
    float change = height_on(state->relevel, (cell_centre(x) - state->datum.pivot[0]) * f->resolution,
                             (cell_centre(y) - state->datum.pivot[1]) * f->resolution);
    return height > 0 ? max_float(height - change, 1) : 0;
}

KERNEL void relevel_tile(const frame *f, tile *t, int tile_x, int tile_y) {
    const plane_name heights[] = {GROUND, RIVAL, BOUND, TOP, CEILING, SURFACE, EXPECTED};
    for (int y = tile_y * TILE; y < (tile_y + 1) * TILE; y++)
        for (int x = tile_x * TILE; x < (tile_x + 1) * TILE; x++) {
            for (int k = 0; k < LENGTH(heights); k++) {
                float *height = plane(f, heights[k]) + cell_index(f, x, y);
                *height = relevelled(f, *height, x, y);
            }
            if (t->columns & bit_in_tile(x, y))
                column_at(f, x, y)->base = relevelled(f, column_at(f, x, y)->base, x, y);
        }
    t->level = relevelled(f, t->level, tile_x * TILE + TILE / 2, tile_y * TILE + TILE / 2);
}

/* The robot has changed floors if it looks down on a surface a whole robot's height from the known one,
 * and nearer to its own level. */
KERNEL bool is_other_floor(const frame *f, const tile *t, const tile_note *note) {
    float base = f->placed->base_height;
    return t->ground_cells > 0 && note->vote_weight >= 4 && fabsf(note->lowest - t->level) > f->limits.height &&
           note->lowest < eye_height(f) &&
           fabsf(note->lowest - base) + 0.5f * f->limits.height < fabsf(t->level - base);
}

KERNEL void settle_tile(const frame *f, int tile_x, int tile_y) {
    tile_note *note = note_at(f, tile_x, tile_y);
    if (!f->placed->relevelling && !note->touched) return;
    tile *t = tile_at(f, tile_x, tile_y);
    if (f->placed->relevelling && t->used) relevel_tile(f, t, tile_x, tile_y), note->changes = CHANGED;
    if (!note->touched) return;
    note->lowest -= correction_at(f, tile_centre(tile_x), tile_centre(tile_y));
    if (is_other_floor(f, t, note)) wipe_tile(f, &f->window, tile_x, tile_y);
    note->changes = CHANGED;
}

#endif
