/* Marks the unseen cells that rays prove to lie too far down: ditches, and the foot of cliffs. */
#ifndef RELIEF_KERNELS_DERIVE_DROP_H
#define RELIEF_KERNELS_DERIVE_DROP_H

#include "map/kernels/data.h"

#define DROP_MARGIN 0.8f /* a bound is padded for noise, and the ground lies some way under even the lowest ray */

KERNEL float rim_at(const map_data *d, int cell) {
    return blend(layer_of(d, STEP)[cell] < d->model.limits.step, layer_of(d, SURFACE)[cell], 0);
}
/* Whether known ground nearby lies so far over a hole's bound that no step and slope within the limits lead down. */
KERNEL bool is_proven_drop(const map_data *d, int cell) {
    float bound = layer_of(d, BOUND)[cell], rim = 0;
    UNROLLED for (int doubling = 0; doubling < 4; doubling++) {
        int across = d->model.spacing << doubling, up = across * d->model.stride;
        float fall = d->model.limits.gradient * d->model.resolution * (float)across,
              step = DROP_MARGIN * d->model.limits.step;
        float straight = max_float(max_float(rim_at(d, cell + (across)), rim_at(d, cell + (-across))),
                                   max_float(rim_at(d, cell + (up)), rim_at(d, cell + (-up))));
        float diagonal = max_float(max_float(rim_at(d, cell + (up + across)), rim_at(d, cell + (up - across))),
                                   max_float(rim_at(d, cell + (across - up)), rim_at(d, cell + (-up - across))));
        rim = max_float(straight - max_float(fall + 0.4f * step, step), rim);
        rim = max_float(diagonal - max_float(1.4142f * fall + 0.4f * step, step), rim);
    }
    return (bound > 0) & (bound < rim);
}

/* Positive floats sort like their bits, and negating those turns the order round but leaves "none" at zero. */
KERNEL void find_extremes(const map_data *d, int tile_x, int tile_y) {
    if (!update_at(d, tile_x, tile_y)->derive) return;
    uint32_t highest[TILE] = {0}, deepest[TILE] = {0}, high = 0, deep = 0;
    UNROLLED for (int row = 0; row < TILE; row++) {
        int start = cell_index(d, tile_x * TILE, tile_y * TILE + row);
        ACROSS_TILE for (int i = 0; i < TILE; i++) {
            highest[i] = max_uint32(highest[i], word_layer_of(d, SURFACE)[start + i]);
            deepest[i] = max_uint32(deepest[i], 0 - word_layer_of(d, BOUND)[start + i]);
        }
    }
    ACROSS_TILE for (int i = 0; i < TILE; i++) high = max_uint32(high, highest[i]), deep = max_uint32(deep, deepest[i]);
    tile *t = tile_at(d, tile_x, tile_y);
    t->highest = float_from_bits(high), t->deepest = float_from_bits(0 - deep);
}

KERNEL bool may_hold_drop(const map_data *d, int tile_x, int tile_y) {
    if (!update_at(d, tile_x, tile_y)->derive || tile_at(d, tile_x, tile_y)->deepest == 0) return false;
    float rim = 0;
    tile_box near = tiles_around(d, tile_x, tile_y, d->model.spacing);
    for (int y = near.y0; y < near.y1; y++)
        for (int x = near.x0; x < near.x1; x++)
            rim = max_float(tile_at(d, x, y)->highest, rim);
    return tile_at(d, tile_x, tile_y)->deepest < rim - DROP_MARGIN * d->model.limits.step;
}

KERNEL void mark_drop(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    uint32_t grade = word_layer_of(d, GRADE)[cell], drop = GRADE_KNOWN | RELIEF_REASON_DROP << 8 | RELIEF_COST_LETHAL;
    word_layer_of(d, GRADE)[cell] = blend_bits((grade == 0) & is_proven_drop(d, cell), drop, grade);
}

#endif
