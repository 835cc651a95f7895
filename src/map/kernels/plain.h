/* Most cells show just the ground that the map expects. They are fused this short way, which does not branch. */
#ifndef RELIEF_KERNELS_PLAIN_H
#define RELIEF_KERNELS_PLAIN_H

#include "map/kernels/compare.h"
#include "map/kernels/kalman.h"

#define PLAIN_RAY_MARGIN 0.01f /* metres */

KERNEL void fuse_plain_cell(const frame *f, int x, int y) {
    int cell = cell_index(f, x, y);
    float east = from_eye(f, 0, cell_centre(x)), north = from_eye(f, 1, cell_centre(y));
    float height = f->seen_height[cell] - height_on(f->placed->correction, east, north), share = f->seen_share[cell];
    estimate ground = {plane(f, GROUND)[cell], plane(f, WEIGHT)[cell]};
    float expected = blend(height < eye_height(f), plane(f, EXPECTED)[cell], 0),
          floor = blend(ground.height > 0, ground.height, expected), reach = f->seen_reach[cell];
    float noise =
        height_variance(f, east, north, height - eye_height(f), plane(f, TREAD_X)[cell], plane(f, TREAD_Y)[cell]);
    bool plain = (share > 0) & (reach < FLAT_REACH) & (plane(f, RIVAL_WEIGHT)[cell] == 0) &
                 (fabsf(height - floor) + reach <= ground_gate(f, noise, ground.weight));
    estimate both = merged(ground, height, freshness_for(f, ground) * share / noise + 1e-6f);
    plane(f, GROUND)[cell] = blend(plain, both.height, ground.height);
    plane(f, WEIGHT)[cell] = blend(plain, both.weight, ground.weight);
    f->seen_share[cell] = blend(plain, 0, share);
}

/* Rays to plain ground say much the same from cell to cell and from frame to frame, so the cells take turns.
 * Only rays that go far down can prove a drop, and those all count. */
KERNEL uint64_t plain_cells_in_turn(const frame *f, int tile_x, int tile_y) {
    const tile_note *note = note_at(f, tile_x, tile_y);
    const uint64_t one_in_eight = 0x0840021080042001;
    int shift = (int)(f->turn * 3 % TILE) * TILE;
    if (!note->touched) return 0;
    float distance = sqrtf(squared(from_eye(f, 0, tile_centre(tile_x))) + squared(from_eye(f, 1, tile_centre(tile_y))));
    bool is_far_down = f->placed->base_height - note->lowest > 0.5f * (f->limits.step + f->limits.gradient * distance);
    return note->touched & ~note->unusual &
           (is_far_down ? UINT64_MAX : (one_in_eight << shift | one_in_eight >> (63 - shift) >> 1));
}

KERNEL void cast_plain_ray(const frame *f, int x, int y) {
    cast_ray(f, x, y, plane(f, GROUND)[cell_index(f, x, y)] + PLAIN_RAY_MARGIN);
}

#endif
