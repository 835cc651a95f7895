/* Keeps the lethal cells of a saved state of version 1 lethal until a return falls in them. See map/version_1.c. */
#ifndef RELIEF_KERNELS_REVISIT_INHERIT_H
#define RELIEF_KERNELS_REVISIT_INHERIT_H

#include "map/kernels/revisit/patch.h"

/* A remembered cell shows its own cost until this visit has one for it. The window then takes over its mark. */
KERNEL void inherit_from_patch(const map_data *d, int tile_x, int tile_y) {
    patch *old = patch_in(d, &d->state.window, tile_x, tile_y);
    if (old->state < REMEMBERED) return;
    uint8_t *marks = old->bytes[patch_slot(SURVEYED_INHERITED)];
    const uint32_t *grades = word_layer_of(d, GRADE) + cell_index(d, tile_x * TILE, tile_y * TILE);
    for (int place = 0; place < TILE_CELLS; place++) {
        if (marks[place] != 1) continue;
        if (old->state != JOINED && !(grades[cell_index(d, place % TILE, place / TILE)] & GRADE_KNOWN)) continue;
        tile_at(d, tile_x, tile_y)->inherited |= (uint64_t)1 << place;
        marks[place] = 0;
    }
}

/* It runs after the tile has been graded. */
KERNEL void keep_inherited_cells(const map_data *d, int tile_x, int tile_y) {
    if (d->state.has_remembered_tiles && !d->state.global->revisit_gaps.doubted) inherit_from_patch(d, tile_x, tile_y);
    tile *t = tile_at(d, tile_x, tile_y);
    t->inherited &= ~update_at(d, tile_x, tile_y)->touched;
    for (uint64_t left = t->inherited; left; left &= left - 1) {
        int cell = cell_index(d, tile_x * TILE + lowest_bit(left) % TILE, tile_y * TILE + lowest_bit(left) / TILE);
        uint32_t grade = word_layer_of(d, GRADE)[cell];
        if ((uint8_t)grade != RELIEF_COST_LETHAL) {
            uint32_t reason = grade & GRADE_KNOWN ? RELIEF_REASON_STEP : RELIEF_REASON_DROP;
            grade = (grade & GRADE_FILLED) | GRADE_KNOWN | reason << GRADE_REASON_SHIFT | RELIEF_COST_LETHAL;
        }
        word_layer_of(d, GRADE)[cell] = grade | GRADE_INHERITED;
    }
}

#endif
