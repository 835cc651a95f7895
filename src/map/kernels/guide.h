/* A coarse guess at the ground's height, a tile at a time. Where a cell has no ground yet, it tells ground from the
 * top of a rock, a roof, or a reflection under the road. */
#ifndef RELIEF_KERNELS_GUIDE_H
#define RELIEF_KERNELS_GUIDE_H

#include "map/kernels/compare.h"

enum { FULL_VOTE = 8, ENOUGH_VOTES = 2 * FULL_VOTE };
#define WIDEST_GAP 2.5f /* metres */

/* A new surface is ground if others lead to it from the sensor without a leap. After a long gap there is no telling,
 * so then it must lie under the sensor. */
KERNEL bool follows_ground(const frame *f, int tile_x, int tile_y) {
    float to_x = tile_centre(tile_x) - f->placed->eye[0], to_y = tile_centre(tile_y) - f->placed->eye[1];
    int steps = (int)(max_float(fabsf(to_x), fabsf(to_y)) / TILE) + 1;
    float stride = sqrtf(to_x * to_x + to_y * to_y) * f->resolution / (float)steps, ground = 0, gap = 0;
    for (int k = steps - 1; k >= 0; k--) {
        float back = (float)k / (float)steps;
        int x = clamp_int(tile_of((int)(tile_centre(tile_x) - back * to_x)), 0, f->tiles - 1);
        int y = clamp_int(tile_of((int)(tile_centre(tile_y) - back * to_y)), 0, f->tiles - 1);
        const tile *t = tile_at(f, x, y);
        const tile_note *note = note_at(f, x, y);
        gap += stride;
        if (t->ground_cells >= LEAST_GROUND_CELLS)
            ground = t->level, gap = 0;
        else if (note->touched) {
            float leap = max_float(0.6f * f->limits.height, 1.5f * f->limits.gradient * stride);
            bool follows = ground > 0 && gap < WIDEST_GAP ? note->lowest - ground < leap : note->lowest < eye_height(f);
            if (follows) ground = note->lowest, gap = 0;
        }
    }
    return gap == 0;
}

KERNEL void cast_vote(const frame *f, int tile_x, int tile_y) {
    tile_note *note = note_at(f, tile_x, tile_y);
    const tile *t = tile_at(f, tile_x, tile_y);
    if (t->ground_cells >= LEAST_GROUND_CELLS)
        note->vote = t->level, note->vote_weight = t->ground_cells;
    else if (note->touched && follows_ground(f, tile_x, tile_y))
        note->vote = note->lowest;
    else
        note->vote_weight = 0;
    note->vote_weight = min_int(note->vote_weight, FULL_VOTE);
}

KERNEL int gather_votes(const frame *f, tile_box box, float *votes, int *weights) {
    int count = 0, total = 0;
    for (int y = box.y0; y < box.y1; y++)
        for (int x = box.x0; x < box.x1; x++, count++) {
            const tile_note *note = note_at(f, x, y);
            votes[count] = note->vote, weights[count] = note->vote_weight, total += note->vote_weight;
        }
    return total;
}

/* The tolerance grows with the votes' scatter, and so with the slope. */
KERNEL void count_votes(const frame *f, tile_note *note, float *votes, const int *weights, int count, int room) {
    note->guide = weighted_quantile(votes, weights, count, room, 0.5f);
    ACROSS_TILE for (int i = 0; i < room; i++) votes[i] = fabsf(votes[i] - note->guide);
    note->tolerance = f->limits.step + 2 * weighted_quantile(votes, weights, count, room, 0.7f);
}

KERNEL void guide_tile(const frame *f, int tile_x, int tile_y) {
    tile_note *note = note_at(f, tile_x, tile_y);
    if (note->touched) note->unusual = marked_cells(f, (const uint32_t *)f->seen_share, tile_x, tile_y);
    if (!note->unusual) return;
    enum { NEAR = 16, WIDE = 32 }; /* 3 x 3 and 5 x 5, rounded up to whole vectors */
    float votes[WIDE] = {0};
    int weights[WIDE] = {0};
    if (gather_votes(f, tiles_around(f, tile_x, tile_y, 1), votes, weights) >= ENOUGH_VOTES)
        count_votes(f, note, votes, weights, 9, NEAR);
    else if (gather_votes(f, tiles_around(f, tile_x, tile_y, 2), votes, weights) > 0)
        count_votes(f, note, votes, weights, 25, WIDE);
}

/* After fusing, for the frames to come. */
KERNEL void measure_level(const frame *f, tile *t, int tile_x, int tile_y) {
    float sums[TILE] = {0}, sum = 0;
    int counts[TILE] = {0}, count = 0;
    for (int row = 0; row < TILE; row++) {
        const float *ground = plane(f, GROUND) + cell_index(f, tile_x * TILE, tile_y * TILE + row);
        ACROSS_TILE for (int i = 0; i < TILE; i++) sums[i] += ground[i], counts[i] += ground[i] > 0;
    }
    for (int i = 0; i < TILE; i++)
        sum += sums[i], count += counts[i];
    t->level = sum / (float)max_int(count, 1), t->ground_cells = count;
}

#endif
