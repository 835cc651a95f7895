/* Most cells show just the ground that the map expects. They are fused this short way, which does not branch. */
#ifndef RELIEF_KERNELS_GROUND_FAST_PATH_H
#define RELIEF_KERNELS_GROUND_FAST_PATH_H

#include "map/kernels/align/residuals.h"
#include "map/kernels/ground/kalman.h"

#define PLAIN_RAY_MARGIN 0.01f /* metres */

KERNEL void fuse_known_ground(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    float east = from_sensor(d, 0, cell_centre(x)), north = from_sensor(d, 1, cell_centre(y));
    float height = d->scratch.measured_height[cell] - height_on(d->scratch.placement->correction, east, north),
          share = d->scratch.measured_count[cell];
    estimate ground = {layer_of(d, GROUND)[cell], layer_of(d, WEIGHT)[cell]};
    float expected = blend(height < sensor_height(d), layer_of(d, EXPECTED)[cell], 0),
          floor = blend(ground.height > 0, ground.height, expected), reach = d->scratch.measured_spread[cell];
    float noise = height_variance(d, east, north, height - sensor_height(d), layer_of(d, TREAD_X)[cell],
                                  layer_of(d, TREAD_Y)[cell]);
    bool plain = (share > 0) & (reach < MAX_GROUND_SPREAD) & (layer_of(d, RIVAL_WEIGHT)[cell] == 0) &
                 (fabsf(height - floor) + reach <= ground_gate(d, noise, ground.weight));
    estimate both = merged(ground, height, freshness_for(d, ground) * share / noise + 1e-6f);
    layer_of(d, GROUND)[cell] = blend(plain, both.height, ground.height);
    layer_of(d, WEIGHT)[cell] = blend(plain, both.weight, ground.weight);
    d->scratch.measured_count[cell] = blend(plain, 0, share);
}

/* Rays to plain ground say much the same from cell to cell and from frame to frame, so the cells take turns.
 * Only rays that go far down can prove a drop, and those all count. */
KERNEL uint64_t fast_path_cells_in_turn(const map_data *d, int tile_x, int tile_y) {
    const tile_update *update = update_at(d, tile_x, tile_y);
    const uint64_t one_in_eight = 0x0840021080042001;
    int shift = (int)(d->frame.number * 3 % TILE) * TILE;
    if (!update->touched) return 0;
    float distance =
        sqrtf(squared(from_sensor(d, 0, tile_centre(tile_x))) + squared(from_sensor(d, 1, tile_centre(tile_y))));
    bool is_far_down = d->scratch.placement->base_height - update->lowest >
                       0.5f * (d->model.limits.step + d->model.limits.gradient * distance);
    return update->touched & ~update->slow_path &
           (is_far_down ? UINT64_MAX : (one_in_eight << shift | one_in_eight >> (63 - shift) >> 1));
}

KERNEL void cast_fast_path_ray(const map_data *d, int x, int y) {
    cast_ray(d, x, y, layer_of(d, GROUND)[cell_index(d, x, y)] + PLAIN_RAY_MARGIN);
}

#endif
