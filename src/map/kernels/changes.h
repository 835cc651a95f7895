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
KERNEL tile_box tiles_at_work(const frame *f) { return f->state->work; }

KERNEL uint64_t touched_cells(const frame *f, int tile_x, int tile_y) { return note_at(f, tile_x, tile_y)->touched; }
KERNEL uint64_t occupied_cells(const frame *f, int tile_x, int tile_y) { return shared_read_wide(&tile_at(f, tile_x, tile_y)->columns); }
KERNEL bool is_swept(const frame *f, int tile_x, int tile_y) { return note_at(f, tile_x, tile_y)->swept; }
KERNEL bool is_near_change(const frame *f, int tile_x, int tile_y) { return note_at(f, tile_x, tile_y)->derive; }

/* A change reaches as far as the widest stencil. */
KERNEL void spread_change(const frame *f, int tile_x, int tile_y) {
    tile_box near = tiles_around(f, tile_x, tile_y, f->spacing);
    uint8_t derive = note_at(f, tile_x, tile_y)->changed;
    for (int y = near.y0; y < near.y1 && !derive; y++)
        for (int x = near.x0; x < near.x1; x++) derive |= note_at(f, x, y)->changed;
    note_at(f, tile_x, tile_y)->derive = derive;
}

KERNEL void finish_tile(const frame *f, int tile_x, int tile_y) {
    tile_note *note = note_at(f, tile_x, tile_y);
    if (note->derive) {
        tile *t = tile_at(f, tile_x, tile_y);
        if (note->changed) measure_level(f, t, tile_x, tile_y);
        t->used = true, t->stale_layers = UINT32_MAX;
    }
    memset(note, 0, sizeof *note);
}

#endif
