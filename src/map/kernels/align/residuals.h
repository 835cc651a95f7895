/* Holds the frame against the map before any of it is fused. */
#ifndef RELIEF_KERNELS_ALIGN_RESIDUALS_H
#define RELIEF_KERNELS_ALIGN_RESIDUALS_H

#include "map/kernels/median.h"
#include "map/kernels/reduce/noise.h"
#include "map/kernels/reduce/returns.h"

#define NEAR_TIES 5.0f /* metres */
#define MAX_GROUND_SPREAD                                                                                              \
    0.05f /* metres; a cell whose returns stray further from their mean holds more than ground                         \
           */

/* The cells of a tile whose word in a plane is not zero. */
KERNEL uint64_t marked_cells(const map_data *d, const uint32_t *words, int tile_x, int tile_y) {
    uint32_t halves[2][TILE] = {{0}}, low = 0, high = 0;
    const uint32_t bits[TILE] = {1, 2, 4, 8, 16, 32, 64, 128};
    UNROLLED for (int row = 0; row < TILE; row++) {
        const uint32_t *line = words + cell_index(d, tile_x * TILE, tile_y * TILE + row);
        ACROSS_TILE for (int i = 0; i < TILE; i++) halves[row / 4][i] |=
            blend_bits(line[i] != 0, bits[i] << row % 4 * TILE, 0);
    }
    ACROSS_TILE for (int i = 0; i < TILE; i++) low |= halves[0][i], high |= halves[1][i];
    return (uint64_t)high << 32 | low;
}

KERNEL void find_touched(const map_data *d, int tile_x, int tile_y) {
    update_at(d, tile_x, tile_y)->touched = marked_cells(d, d->scratch.sample_lists, tile_x, tile_y);
}

KERNEL void summarise_cell(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    tangent_plane tangent = tangent_plane_at(d, cell, HOME_HEIGHT);
    const sample *s = first_sample(d, cell);
    float low = height_over(tangent, s), mean = low, reach = 0;
    uint32_t returns = s->returns;
    if (s->next) {
        float high = low;
        height_sum sum = {0, 0};
        add_height(&sum, low, returns);
        do {
            s = next_sample(d, s);
            float height = height_over(tangent, s);
            low = min_float(low, height), high = max_float(high, height);
            add_height(&sum, height, s->returns);
        } while (s->next);
        mean = mean_height(sum), reach = 0.5f * (high - low + fabsf(2 * mean - high - low)), returns = sum.returns;
    }
    d->scratch.measured_height[cell] = HOME_HEIGHT + blend(reach < MAX_GROUND_SPREAD, mean, low);
    d->scratch.measured_spread[cell] = reach;
    d->scratch.measured_count[cell] = independent_returns(d, returns);
}

KERNEL float median_seen(const map_data *d, uint64_t cells, int corner) {
    float heights[TILE_CELLS];
    int count = 0;
    do
        heights[count++] =
            d->scratch.measured_height[corner + cell_index(d, lowest_bit(cells) % TILE, lowest_bit(cells) / TILE)];
    while (cells &= cells - 1);
    return rough_median(heights, sizeof(float), count, FEW_PICKS);
}

enum { BROUGHT, HELD, SEEN, TIE_WEIGHT, TIE_X, TIE_Y, TIE_RESIDUAL, TIE_SQUARES, TIE_CELLS, TILE_SUMS };

/* Each column of the tile is summed on its own, so that the order of additions is the same at any vector width. */
KERNEL void sum_tile(const map_data *d, int corner, float noise, float furthest, float sums[TILE_SUMS]) {
    float columns[TILE_SUMS][TILE] = {{0}};
    UNROLLED for (int row = 0; row < TILE; row++) {
        ACROSS_TILE for (int i = 0; i < TILE; i++) {
            int cell = corner + cell_index(d, i, row);
            float share = d->scratch.measured_count[cell], seen = d->scratch.measured_height[cell],
                  residual = seen - layer_of(d, SURFACE)[cell];
            float held = layer_of(d, WEIGHT)[cell], weight = share / (noise + share * layer_of(d, VARIANCE)[cell]);
            bool firm = ((word_layer_of(d, GRADE)[cell] & GRADE_REFERENCE) != 0) &
                        (d->scratch.measured_spread[cell] < MAX_GROUND_SPREAD);
            weight = blend(firm & (fabsf(residual) < furthest), weight, 0);
            columns[BROUGHT][i] += share, columns[HELD][i] += blend(share > 0, held, 0),
                columns[SEEN][i] += share * seen;
            columns[TIE_WEIGHT][i] += weight, columns[TIE_Y][i] += weight * (float)row,
                columns[TIE_CELLS][i] += blend(weight > 0, 1, 0);
            columns[TIE_RESIDUAL][i] += weight * residual, columns[TIE_SQUARES][i] += weight * residual * residual;
        }
    }
    ACROSS_TILE for (int i = 0; i < TILE; i++) columns[TIE_X][i] = columns[TIE_WEIGHT][i] * (float)i;
    UNROLLED for (int k = 0; k < TILE_SUMS; k++) {
        const float *c = columns[k];
        sums[k] = ((c[0] + c[4]) + (c[2] + c[6])) + ((c[1] + c[5]) + (c[3] + c[7]));
    }
}

KERNEL void compare_tile(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    if (!update->touched) return;
    const tile *t = tile_at(d, tile_x, tile_y);
    int corner = cell_index(d, tile_x * TILE, tile_y * TILE);
    bool is_known = t->ground_cells >= MIN_GROUND_CELLS;
    update->lowest = is_known ? t->level : median_seen(d, update->touched, corner);
    update->vote_weight = count_bits(update->touched);

    float x0 = from_sensor(d, 0, cell_centre(tile_x * TILE)), y0 = from_sensor(d, 1, cell_centre(tile_y * TILE));
    float middle = 0.5f * (TILE - 1) * d->model.resolution, sums[TILE_SUMS];
    /* A lidar has ties to spare, so its far tiles take turns. */
    if (is_known && !d->frame.sensor.is_camera && x0 * x0 + y0 * y0 > squared(NEAR_TIES) &&
        ((uint32_t)d->frame.number + tile_x + tile_y) % 2) {
        update->novelty = NO_NOVELTY;
        return;
    }
    float noise = height_variance(d, x0 + middle, y0 + middle, update->lowest - d->scratch.placement->origin[2], 0, 0);
    /* No error of the odometry or the mount goes further: such a return is from a ceiling, or a thing. */
    float furthest = d->scratch.placement->height_slack + 0.25f + 0.1f * (fabsf(x0) + fabsf(y0));
    sum_tile(d, corner, noise, furthest, sums);
    update->novelty = sums[BROUGHT] / (sums[BROUGHT] + sums[HELD] * noise);
    if (is_known && fabsf(sums[SEEN] / sums[BROUGHT] - t->level) > 0.5f * d->model.limits.height)
        update->lowest = median_seen(d, update->touched, corner);
    if (sums[TIE_WEIGHT] == 0) return;

    /* Cells that scatter more than their noise explains have something in them, and that does not average out. */
    float each = 1 / sums[TIE_WEIGHT], residual = sums[TIE_RESIDUAL] * each;
    float excess = max_float((sums[TIE_SQUARES] - 3 * sums[TIE_CELLS]) * each - residual * residual, 0);
    if (excess > squared(MAX_GROUND_SPREAD)) return;
    tile_residual found = {x0 + sums[TIE_X] * each * d->model.resolution, y0 + sums[TIE_Y] * each * d->model.resolution,
                           residual, 1 / (each + excess + squared(0.0005f))};
    update->tile_residual = found;
}

#endif
