/* Keeps the work to the tiles that a frame has changed. */
#ifndef RELIEF_KERNELS_CHANGES_H
#define RELIEF_KERNELS_CHANGES_H

#include "map/kernels/atomics.h"
#include "map/kernels/ground/prior.h"
#include "map/kernels/growth/overgrown.h"
#include "map/kernels/revisit/inherit.h"

KERNEL bool begins_phase(const map_data *d, phase current) {
    bool begins = d->scratch.counters->phases_begun != (int)current + 1;
    if (begins) d->scratch.counters->phases_begun = (int)current + 1;
    return begins;
}

KERNEL tile_box tiles_in_view(const map_data *d) { return d->frame.view; }
KERNEL tile_box active_tiles(const map_data *d) { return d->scratch.placement->active; }

KERNEL uint64_t touched_cells(const map_data *d, int tile_x, int tile_y) {
    return update_at(d, tile_x, tile_y)->touched;
}
KERNEL uint64_t slow_path_cells(const map_data *d, int tile_x, int tile_y) {
    return update_at(d, tile_x, tile_y)->slow_path;
}
KERNEL bool is_touched(const map_data *d, int tile_x, int tile_y) { return update_at(d, tile_x, tile_y)->touched; }

KERNEL uint64_t occupied_cells(const map_data *d, int tile_x, int tile_y) {
    return is_within(d->frame.view, tile_x, tile_y) ? shared_read_wide(&tile_at(d, tile_x, tile_y)->columns) : 0;
}

KERNEL bool is_swept(const map_data *d, int tile_x, int tile_y) { return update_at(d, tile_x, tile_y)->swept; }
KERNEL bool is_near_change(const map_data *d, int tile_x, int tile_y) { return update_at(d, tile_x, tile_y)->derive; }

/* A change reaches as far as the widest stencil. */
KERNEL void spread_change(const map_data *d, int tile_x, int tile_y) {
    tile_box near = tiles_around(d, tile_x, tile_y, d->model.spacing);
    uint32_t changes = 0;
    for (int y = near.y0; y < near.y1; y++)
        for (int x = near.x0; x < near.x1; x++)
            changes |= update_at(d, x, y)->changes;
    update_at(d, tile_x, tile_y)->derive = changes != 0;
}

KERNEL void finish_tile(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    if (update->derive) {
        tile *t = tile_at(d, tile_x, tile_y);
        if (update->changes) measure_level(d, t, tile_x, tile_y);
        measure_cover(d, t, tile_x, tile_y);
        keep_inherited_cells(d, tile_x, tile_y);
        t->used = true;
        t->stale_layers = UINT32_MAX;
    }
    memset(update, 0, sizeof *update);
}

#endif
