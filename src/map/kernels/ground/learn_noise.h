/* Learns how noisy a sensor's heights really are, poses and all, from how its frames disagree with the map.
 * The sensor's model is only the prior. It counts the cells that miss by over a sigma, which outliers
 * barely sway, near the sensor and far from it. */
#ifndef RELIEF_KERNELS_GROUND_LEARN_NOISE_H
#define RELIEF_KERNELS_GROUND_LEARN_NOISE_H

#include "map/kernels/atomics.h"
#include "map/kernels/reduce/noise.h"

KERNEL void count_disagreement(const map_data *d, int tile_x, int tile_y) {
    /* A quarter of the tiles is plenty, so they take turns. */
    if (!update_at(d, tile_x, tile_y)->touched || ((uint32_t)d->frame.number + tile_x + 2 * tile_y) % 4) return;
    const tile *t = tile_at(d, tile_x, tile_y);
    if (t->ground_cells < MIN_GROUND_CELLS) return;
    const height_plane correction = d->scratch.placement->correction;
    float east = from_sensor(d, 0, tile_centre(tile_x));
    float north = from_sensor(d, 1, tile_centre(tile_y));
    float rise = t->level - sensor_height(d);
    float noise = height_variance(d, east, north, rise, 0, 0);
    uint32_t compared = 0;
    uint32_t within = 0;
    for (int y = tile_y * TILE; y < (tile_y + 1) * TILE; y++) {
        ACROSS_TILE for (int i = 0; i < TILE; i++) {
            int x = tile_x * TILE + i;
            int cell = cell_index(d, x, y);
            float lift = height_on(correction, from_sensor(d, 0, cell_centre(x)), from_sensor(d, 1, cell_centre(y)));
            float offset = d->scratch.measured_height[cell] - lift - layer_of(d, GROUND)[cell];
            float count = d->scratch.measured_count[cell];
            float weight = layer_of(d, WEIGHT)[cell];
            bool is_ground = (count > 0) & (d->scratch.measured_spread[cell] < MAX_GROUND_SPREAD) &
                             (fabsf(offset) < MIN_OBSTACLE_HEIGHT) & (layer_of(d, GROWTH)[cell] == 0);
            compared += is_ground;
            /* offset^2 < noise / count + 1 / weight */
            within += is_ground & (squared(offset) * count * weight < noise * weight + count);
        }
    }
    int is_far = far_share(d, east * east + north * north + rise * rise) > 0.5f;
    shared_add(d, &d->scratch.statistics->compared_cells[is_far], compared);
    shared_add(d, &d->scratch.statistics->agreeing_cells[is_far], within);
}

/* The share of cells within a sigma falls about as fast as the true sigma grows. One thread runs this. */
KERNEL void learn_noise(const map_data *d) {
    const frame_statistics *statistics = d->scratch.statistics;
    float *scale = d->scratch.placement->noise_scale;
    for (int is_far = 0; is_far < 2; is_far++) {
        float compared = (float)statistics->compared_cells[is_far] + NOISE_PRIOR_CELLS;
        float within = (float)statistics->agreeing_cells[is_far] + NOISE_PRIOR_CELLS * WITHIN_ONE_SIGMA;
        float change =
            clamp_float(squared(WITHIN_ONE_SIGMA * compared / within), 1 / MAX_NOISE_CHANGE, MAX_NOISE_CHANGE);
        scale[is_far] = clamp_float(scale[is_far] * change, MIN_NOISE_SCALE, MAX_NOISE_SCALE);
        experience_of(d)->noise_scale[is_far] = scale[is_far];
    }
}

#endif
