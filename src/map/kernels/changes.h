/* Keeps the work to the tiles that a frame has changed. */
#ifndef RELIEF_KERNELS_CHANGES_H
#define RELIEF_KERNELS_CHANGES_H

#include "map/kernels/atomics.h"
#include "map/kernels/guide.h"

KERNEL bool begins_phase(const frame *f, phase current) {
    bool begins = f->state->tally.phases_begun != (int)current + 1;
    if (begins) f->state->tally.phases_begun = (int)current + 1;
    return begins;
}

KERNEL tile_box tiles_in_view(const frame *f) { return f->view; }
KERNEL tile_box tiles_at_work(const frame *f) { return f->placed->work; }

KERNEL uint64_t touched_cells(const frame *f, int tile_x, int tile_y) { return note_at(f, tile_x, tile_y)->touched; }
KERNEL uint64_t unusual_cells(const frame *f, int tile_x, int tile_y) { return note_at(f, tile_x, tile_y)->unusual; }
KERNEL bool is_touched(const frame *f, int tile_x, int tile_y) { return note_at(f, tile_x, tile_y)->touched; }

/* Out of view, only the trail of something that moved can change. */
KERNEL uint64_t occupied_cells(const frame *f, int tile_x, int tile_y) {
    const tile *t = tile_at(f, tile_x, tile_y);
    bool may_change = is_within(f->view, tile_x, tile_y) || (is_within(f->recent, tile_x, tile_y) && t->vacated_at);
    return may_change ? shared_read_wide(&t->columns) : 0;
}

KERNEL bool is_swept(const frame *f, int tile_x, int tile_y) { return note_at(f, tile_x, tile_y)->swept; }
KERNEL bool is_near_change(const frame *f, int tile_x, int tile_y) { return note_at(f, tile_x, tile_y)->derive; }

/* A change reaches as far as the widest stencil. */
KERNEL void spread_change(const frame *f, int tile_x, int tile_y) {
    tile_box near = tiles_around(f, tile_x, tile_y, f->spacing);
    uint32_t changes = 0;
    for (int y = near.y0; y < near.y1; y++)
        for (int x = near.x0; x < near.x1; x++)
            changes |= note_at(f, x, y)->changes;
    note_at(f, tile_x, tile_y)->derive = changes != 0;
    if (changes & VACATED) tile_at(f, tile_x, tile_y)->vacated_at = f->clock;
}

KERNEL void finish_tile(const frame *f, int tile_x, int tile_y) {
    tile_note *note = note_at(f, tile_x, tile_y);
    if (note->derive) {
        tile *t = tile_at(f, tile_x, tile_y);
        if (note->changes) measure_level(f, t, tile_x, tile_y);
        t->used = true, t->stale_layers = UINT32_MAX;
    }
    memset(note, 0, sizeof *note);
}

#endif
