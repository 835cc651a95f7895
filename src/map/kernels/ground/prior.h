/* A coarse guess at the ground's height, a tile at a time. Where a cell has no ground yet, it tells ground from the
 * top of a rock, a roof, or a reflection under the road. */
#ifndef RELIEF_KERNELS_GROUND_PRIOR_H
#define RELIEF_KERNELS_GROUND_PRIOR_H

#include "map/kernels/align/residuals.h"

enum { FULL_VOTE = 8, ENOUGH_VOTES = 2 * FULL_VOTE };
#define WIDEST_GAP 2.5f /* metres */

/* A new surface is ground if others lead to it from the sensor without a leap. After a long gap there is no telling,
 * so then it must lie under the sensor. */
KERNEL bool follows_ground(const map_data *d, int tile_x, int tile_y) {
    float to_x = tile_centre(tile_x) - d->scratch.placement->origin[0],
          to_y = tile_centre(tile_y) - d->scratch.placement->origin[1];
    int steps = (int)(max_float(fabsf(to_x), fabsf(to_y)) / TILE) + 1;
    float stride = sqrtf(to_x * to_x + to_y * to_y) * d->model.resolution / (float)steps, ground = 0, gap = 0;
    for (int k = steps - 1; k >= 0; k--) {
        float back = (float)k / (float)steps;
        int x = clamp_int(tile_of((int)(tile_centre(tile_x) - back * to_x)), 0, d->model.tiles - 1);
        int y = clamp_int(tile_of((int)(tile_centre(tile_y) - back * to_y)), 0, d->model.tiles - 1);
        const tile *t = tile_at(d, x, y);
        const tile_update *update = update_at(d, x, y);
        gap += stride;
        if (t->ground_cells >= MIN_GROUND_CELLS)
            ground = t->level, gap = 0;
        else if (update->touched) {
            float leap = max_float(0.6f * d->model.limits.height, 1.5f * d->model.limits.gradient * stride);
            bool follows =
                ground > 0 && gap < WIDEST_GAP ? update->lowest - ground < leap : update->lowest < sensor_height(d);
            if (follows) ground = update->lowest, gap = 0;
        }
    }
    return gap == 0;
}

KERNEL void cast_vote(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    const tile *t = tile_at(d, tile_x, tile_y);
    if (t->ground_cells >= MIN_GROUND_CELLS)
        update->vote = t->level, update->vote_weight = t->ground_cells;
    else if (update->touched && follows_ground(d, tile_x, tile_y))
        update->vote = update->lowest;
    else
        update->vote_weight = 0;
    update->vote_weight = min_int(update->vote_weight, FULL_VOTE);
}

KERNEL int gather_votes(const map_data *d, tile_box box, float *votes, int *weights) {
    int count = 0, total = 0;
    for (int y = box.y0; y < box.y1; y++)
        for (int x = box.x0; x < box.x1; x++, count++) {
            const tile_update *update = update_at(d, x, y);
            votes[count] = update->vote, weights[count] = update->vote_weight, total += update->vote_weight;
        }
    return total;
}

/* The tolerance grows with the votes' scatter, and so with the slope. */
KERNEL void count_votes(const map_data *d, tile_update *update, float *votes, const int *weights, int count, int room) {
    update->prior = weighted_quantile(votes, weights, count, room, 0.5f);
    ACROSS_TILE for (int i = 0; i < room; i++) votes[i] = fabsf(votes[i] - update->prior);
    update->tolerance = d->model.limits.step + 2 * weighted_quantile(votes, weights, count, room, 0.7f);
}

KERNEL void find_ground_prior(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    if (update->touched)
        update->slow_path = marked_cells(d, (const uint32_t *)d->scratch.measured_count, tile_x, tile_y);
    if (!update->slow_path) return;
    enum { NEAR = 16, WIDE = 32 }; /* 3 x 3 and 5 x 5, rounded up to whole vectors */
    float votes[WIDE] = {0};
    int weights[WIDE] = {0};
    if (gather_votes(d, tiles_around(d, tile_x, tile_y, 1), votes, weights) >= ENOUGH_VOTES)
        count_votes(d, update, votes, weights, 9, NEAR);
    else if (gather_votes(d, tiles_around(d, tile_x, tile_y, 2), votes, weights) > 0)
        count_votes(d, update, votes, weights, 25, WIDE);
}

/* After fusing, for the frames to come. */
KERNEL void measure_level(const map_data *d, tile *t, int tile_x, int tile_y) {
    float sums[TILE] = {0}, sum = 0;
    int counts[TILE] = {0}, count = 0;
    for (int row = 0; row < TILE; row++) {
        const float *ground = layer_of(d, GROUND) + cell_index(d, tile_x * TILE, tile_y * TILE + row);
        ACROSS_TILE for (int i = 0; i < TILE; i++) sums[i] += ground[i], counts[i] += ground[i] > 0;
    }
    for (int i = 0; i < TILE; i++)
        sum += sums[i], count += counts[i];
    t->level = sum / (float)max_int(count, 1), t->ground_cells = count;
}

#endif
