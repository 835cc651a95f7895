/* Compares the frame with the map before any of it is fused. Each tile gives one residual. */
#ifndef RELIEF_KERNELS_ALIGN_RESIDUALS_H
#define RELIEF_KERNELS_ALIGN_RESIDUALS_H

#include "map/kernels/reduce/noise.h"
#include "map/kernels/reduce/returns.h"

/* The cells of a tile whose word in a layer is not zero. Two halves of 32 bits let the loops use vectors. */
KERNEL uint64_t marked_cells(const map_data *d, const uint32_t *words, int tile_x, int tile_y) {
    enum { HALF = TILE / 2 };
    const uint32_t bits[TILE] = {1, 2, 4, 8, 16, 32, 64, 128};
    uint32_t halves[2][TILE] = {{0}};
    UNROLLED for (int row = 0; row < TILE; row++) {
        const uint32_t *line = words + cell_index(d, tile_x * TILE, tile_y * TILE + row);
        ACROSS_TILE for (int i = 0; i < TILE; i++) {
            halves[row / HALF][i] |= blend_bits(line[i] != 0, bits[i] << row % HALF * TILE, 0);
        }
    }
    uint32_t low = 0;
    uint32_t high = 0;
    ACROSS_TILE for (int i = 0; i < TILE; i++) {
        low |= halves[0][i];
        high |= halves[1][i];
    }
    return (uint64_t)high << 32 | low;
}

KERNEL void find_touched(const map_data *d, int tile_x, int tile_y) {
    update_at(d, tile_x, tile_y)->touched = marked_cells(d, d->scratch.sample_lists, tile_x, tile_y);
}

KERNEL void summarise_cell(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    tangent_plane tangent = tangent_plane_at(d, cell, HOME_HEIGHT);
    const sample *s = first_sample(d, cell);
    float low = height_over(tangent, s);
    float mean = low;
    float spread = 0;
    uint32_t returns = s->returns;
    if (s->next) {
        float high = low;
        height_sum sum = {0, 0};
        add_height(&sum, low, returns);
        do {
            s = next_sample(d, s);
            float height = height_over(tangent, s);
            low = min_float(low, height);
            high = max_float(high, height);
            add_height(&sum, height, s->returns);
        } while (s->next);
        mean = mean_height(sum);
        spread = 0.5f * (high - low + fabsf(2 * mean - high - low));
        returns = sum.returns;
    }
    d->scratch.measured_height[cell] = HOME_HEIGHT + blend(spread < MAX_GROUND_SPREAD, mean, low);
    d->scratch.measured_spread[cell] = spread;
    d->scratch.measured_count[cell] = independent_returns(d, returns);
}

/* The sums over a tile's cells. */
enum {
    NEW_RETURNS, /* What this frame brings to the cells that it touches. */
    OLD_WEIGHT,  /* What the map holds of them. */
    FLAT_CELLS,  /* How many are flat ground in both. The other sums are over these, and weighted. */
    FLAT_WEIGHT,
    FLAT_X,
    FLAT_Y,
    FLAT_RESIDUAL,
    FLAT_SQUARES,
    TILE_SUMS
};

/* Each column of the tile is summed on its own, so that the order of additions is the same at any vector width. */
KERNEL void sum_tile(const map_data *d, int corner, float noise, float max_residual, float sums[TILE_SUMS]) {
    float columns[TILE_SUMS][TILE] = {{0}};
    UNROLLED for (int row = 0; row < TILE; row++) {
        ACROSS_TILE for (int i = 0; i < TILE; i++) {
            int cell = corner + cell_index(d, i, row);
            float returns = d->scratch.measured_count[cell];
            float residual = d->scratch.measured_height[cell] - layer_of(d, SURFACE)[cell];
            float old_weight = layer_of(d, WEIGHT)[cell];
            float unevenness = max_float(layer_of(d, STEP)[cell], d->scratch.measured_spread[cell]);
            unevenness = max_float(layer_of(d, GROWTH)[cell], unevenness);
            bool is_flat = (old_weight > 0) & (unevenness < MAX_GROUND_SPREAD) & (fabsf(residual) < max_residual);
            float weight = blend(is_flat, returns / (noise + returns * layer_of(d, VARIANCE)[cell]), 0);
            columns[NEW_RETURNS][i] += returns;
            columns[OLD_WEIGHT][i] += blend(returns > 0, old_weight, 0);
            columns[FLAT_CELLS][i] += blend(weight > 0, 1, 0);
            columns[FLAT_WEIGHT][i] += weight;
            columns[FLAT_Y][i] += weight * (float)row;
            columns[FLAT_RESIDUAL][i] += weight * residual;
            columns[FLAT_SQUARES][i] += weight * residual * residual;
        }
    }
    ACROSS_TILE for (int i = 0; i < TILE; i++) { columns[FLAT_X][i] = columns[FLAT_WEIGHT][i] * (float)i; }
    UNROLLED for (int k = 0; k < TILE_SUMS; k++) {
        const float *c = columns[k];
        sums[k] = ((c[0] + c[4]) + (c[2] + c[6])) + ((c[1] + c[5]) + (c[3] + c[7]));
    }
}

/* `x` and `y` are metres from the sensor to the tile's first cell. */
KERNEL void set_residual(const map_data *d, const float sums[TILE_SUMS], float x, float y, tile_residual *found) {
    float variance = 1 / sums[FLAT_WEIGHT];
    found->x = x + sums[FLAT_X] * variance * d->model.resolution;
    found->y = y + sums[FLAT_Y] * variance * d->model.resolution;
    found->residual = sums[FLAT_RESIDUAL] * variance;
    /* Cells that scatter more than their noise explains have something in them, and that does not average out. */
    float excess = (sums[FLAT_SQUARES] - GATE_SIGMAS * sums[FLAT_CELLS]) * variance - squared(found->residual);
    found->variance = variance + max_float(excess, 0) + squared(MIN_GROUND_SIGMA);
}

KERNEL void compare_tile(const map_data *d, int tile_x, int tile_y) {
    uint64_t touched = update_at(d, tile_x, tile_y)->touched;
    if (!touched || !d->model.corrects) return;
    float x = from_sensor(d, 0, cell_centre(tile_x * TILE));
    float y = from_sensor(d, 1, cell_centre(tile_y * TILE));
    float distance = sqrtf(x * x + y * y);
    /* A lidar has residuals to spare, so its far tiles take turns. */
    bool is_far = !d->frame.sensor.is_camera && distance > LIDAR_MIDDLE_RANGE;
    if (is_far && ((uint32_t)d->frame.number + tile_x + tile_y) % 2) return;

    const tile *t = tile_at(d, tile_x, tile_y);
    tile_residual found = {0, 0, 0, INFINITY, 1, count_bits(touched)};
    if (t->ground_cells >= MIN_GROUND_CELLS) {
        const sensor_placement *placement = d->scratch.placement;
        float middle = 0.5f * (TILE - 1) * d->model.resolution;
        float noise = height_variance(d, x + middle, y + middle, t->level - placement->origin[2], 0, 0);
        float max_residual = placement->slip_slack + MAX_GROUND_STEP + MAX_FRAME_TILT * distance;
        float sums[TILE_SUMS];
        sum_tile(d, cell_index(d, tile_x * TILE, tile_y * TILE), noise, max_residual, sums);
        found.novelty = sums[NEW_RETURNS] / (sums[NEW_RETURNS] + sums[OLD_WEIGHT] * noise);
        if (sums[FLAT_CELLS] >= MIN_GROUND_CELLS) set_residual(d, sums, x, y, &found);
    }
    d->scratch.residuals[shared_add(d, &d->scratch.statistics->residual_count, 1)] = found;
}

#endif
