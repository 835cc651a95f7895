/* Marks the unseen cells that rays prove to lie too far down: ditches, and the foot of cliffs. */
#ifndef RELIEF_KERNELS_DROP_H
#define RELIEF_KERNELS_DROP_H

#include "map/kernels/frame.h"

#define DROP_MARGIN 0.8f /* a bound is padded for noise, and the ground lies some way under even the lowest ray */

/* Whether known ground nearby lies so far over a hole's bound that no step and slope within the limits lead down. */
KERNEL bool is_proven_drop(const frame *f, int cell) {
    const float *surface = plane(f, SURFACE) + cell;
    float bound = plane(f, BOUND)[cell], rim = 0;
    UNROLLED for (int doubling = 0; doubling < 4; doubling++) {
        int across = f->spacing << doubling, up = across * f->stride;
        float fall = f->limits.gradient * f->resolution * (float)across, step = DROP_MARGIN * f->limits.step;
        float straight = max_float(max_float(surface[across], surface[-across]), max_float(surface[up], surface[-up]));
        float diagonal = max_float(max_float(surface[up + across], surface[up - across]),
                                   max_float(surface[across - up], surface[-up - across]));
        rim = max_float(straight - max_float(fall + 0.4f * step, step), rim);
        rim = max_float(diagonal - max_float(1.4142f * fall + 0.4f * step, step), rim);
    }
    return (bound > 0) & (bound < rim);
}

/* Positive floats sort like their bits, and negating those turns the order round but leaves "none" at zero. */
KERNEL void find_extremes(const frame *f, int tile_x, int tile_y) {
    if (!note_at(f, tile_x, tile_y)->derive) return;
    uint32_t highest[TILE] = {0}, deepest[TILE] = {0}, high = 0, deep = 0;
    UNROLLED for (int row = 0; row < TILE; row++) {
        int start = cell_index(f, tile_x * TILE, tile_y * TILE + row);
        ACROSS_TILE for (int i = 0; i < TILE; i++) {
            highest[i] = max_uint32(highest[i], word_plane(f, SURFACE)[start + i]);
            deepest[i] = max_uint32(deepest[i], 0 - word_plane(f, BOUND)[start + i]);
        }
    }
    ACROSS_TILE for (int i = 0; i < TILE; i++) high = max_uint32(high, highest[i]), deep = max_uint32(deep, deepest[i]);
    tile *t = tile_at(f, tile_x, tile_y);
    t->highest = float_from_bits(high), t->deepest = float_from_bits(0 - deep);
}

KERNEL bool may_hold_drop(const frame *f, int tile_x, int tile_y) {
    if (!note_at(f, tile_x, tile_y)->derive || tile_at(f, tile_x, tile_y)->deepest == 0) return false;
    float rim = 0;
    tile_box near = tiles_around(f, tile_x, tile_y, f->spacing);
    for (int y = near.y0; y < near.y1; y++)
        for (int x = near.x0; x < near.x1; x++)
            rim = max_float(tile_at(f, x, y)->highest, rim);
    return tile_at(f, tile_x, tile_y)->deepest < rim - DROP_MARGIN * f->limits.step;
}

KERNEL void mark_drop(const frame *f, int x, int y) {
    int cell = cell_index(f, x, y);
    uint32_t grade = word_plane(f, GRADE)[cell], drop = GRADE_KNOWN | RELIEF_REASON_DROP << 8 | RELIEF_COST_LETHAL;
    word_plane(f, GRADE)[cell] = blend_bits((grade == 0) & is_proven_drop(f, cell), drop, grade);
}

#endif
