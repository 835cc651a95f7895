/* Holds the frame against the map before any of it is fused. */
#ifndef RELIEF_KERNELS_COMPARE_H
#define RELIEF_KERNELS_COMPARE_H

#include "map/kernels/median.h"
#include "map/kernels/noise.h"
#include "map/kernels/returns.h"

#define NEAR_TIES 5.0f   /* metres */
#define FLAT_REACH 0.05f /* metres; a cell whose returns stray further from their mean holds more than ground */

/* The cells of a tile whose word in a plane is not zero. */
KERNEL uint64_t marked_cells(const frame *f, const uint32_t *words, int tile_x, int tile_y) {
    uint32_t halves[2][TILE] = {{0}}, low = 0, high = 0;
    const uint32_t bits[TILE] = {1, 2, 4, 8, 16, 32, 64, 128};
    UNROLLED for (int row = 0; row < TILE; row++) {
        const uint32_t *line = words + cell_index(f, tile_x * TILE, tile_y * TILE + row);
        ACROSS_TILE for (int i = 0; i < TILE; i++) halves[row / 4][i] |=
            blend_bits(line[i] != 0, bits[i] << row % 4 * TILE, 0);
    }
    ACROSS_TILE for (int i = 0; i < TILE; i++) low |= halves[0][i], high |= halves[1][i];
    return (uint64_t)high << 32 | low;
}

KERNEL void find_touched(const frame *f, int tile_x, int tile_y) {
    note_at(f, tile_x, tile_y)->touched = marked_cells(f, f->heads, tile_x, tile_y);
}

KERNEL void summarise_cell(const frame *f, int x, int y) {
    int cell = cell_index(f, x, y);
    cell_gauge gauge = gauge_at(f, cell, RAW_HOME);
    const sample *s = first_sample(f, cell);
    float low = gauged(gauge, s), mean = low, reach = 0;
    uint32_t returns = s->returns;
    if (s->next) {
        float high = low;
        height_sum sum = {0, 0};
        add_height(&sum, low, returns);
        do {
            s = next_sample(f, s);
            float height = gauged(gauge, s);
            low = min_float(low, height), high = max_float(high, height);
            add_height(&sum, height, s->returns);
        } while (s->next);
        mean = mean_height(sum), reach = 0.5f * (high - low + fabsf(2 * mean - high - low)), returns = sum.returns;
    }
    f->seen_height[cell] = RAW_HOME + blend(reach < FLAT_REACH, mean, low);
    f->seen_reach[cell] = reach;
    f->seen_share[cell] = independent_returns(f, returns);
}

KERNEL float median_seen(const frame *f, uint64_t cells, int corner) {
    float heights[TILE_CELLS];
    int count = 0;
    do
        heights[count++] = f->seen_height[corner + cell_index(f, lowest_bit(cells) % TILE, lowest_bit(cells) / TILE)];
    while (cells &= cells - 1);
    return rough_median(heights, sizeof(float), count, FEW_PICKS);
}

enum { BROUGHT, HELD, SEEN, TIE_WEIGHT, TIE_X, TIE_Y, TIE_RESIDUAL, TIE_SQUARES, TIE_CELLS, TILE_SUMS };

/* Each column of the tile is summed on its own, so that the order of additions is the same at any vector width. */
KERNEL void sum_tile(const frame *f, int corner, float noise, float furthest, float sums[TILE_SUMS]) {
    float columns[TILE_SUMS][TILE] = {{0}};
    UNROLLED for (int row = 0; row < TILE; row++) {
        ACROSS_TILE for (int i = 0; i < TILE; i++) {
            int cell = corner + cell_index(f, i, row);
            float share = f->seen_share[cell], seen = f->seen_height[cell], residual = seen - plane(f, SURFACE)[cell];
            float held = plane(f, WEIGHT)[cell], weight = share / (noise + share * plane(f, VARIANCE)[cell]);
            bool firm = ((word_plane(f, GRADE)[cell] & GRADE_FIRM) != 0) & (f->seen_reach[cell] < FLAT_REACH);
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

KERNEL void compare_tile(const frame *f, int tile_x, int tile_y) {
    tile_note *note = note_at(f, tile_x, tile_y);
    if (!note->touched) return;
    const tile *t = tile_at(f, tile_x, tile_y);
    int corner = cell_index(f, tile_x * TILE, tile_y * TILE);
    bool is_known = t->ground_cells >= LEAST_GROUND_CELLS;
    note->lowest = is_known ? t->level : median_seen(f, note->touched, corner);
    note->vote_weight = count_bits(note->touched);

    float x0 = from_eye(f, 0, cell_centre(tile_x * TILE)), y0 = from_eye(f, 1, cell_centre(tile_y * TILE));
    float middle = 0.5f * (TILE - 1) * f->resolution, sums[TILE_SUMS];
    /* A lidar has ties to spare, so its far tiles take turns. */
    if (is_known && !f->sensor.is_camera && x0 * x0 + y0 * y0 > squared(NEAR_TIES) &&
        ((uint32_t)f->turn + tile_x + tile_y) % 2) {
        note->novelty = NO_NOVELTY;
        return;
    }
    float noise = height_variance(f, x0 + middle, y0 + middle, note->lowest - f->placed->eye[2], 0, 0);
    /* No error of the odometry or the mount goes further: such a return is from a ceiling, or a thing. */
    float furthest = f->placed->height_slack + 0.25f + 0.1f * (fabsf(x0) + fabsf(y0));
    sum_tile(f, corner, noise, furthest, sums);
    note->novelty = sums[BROUGHT] / (sums[BROUGHT] + sums[HELD] * noise);
    if (is_known && fabsf(sums[SEEN] / sums[BROUGHT] - t->level) > 0.5f * f->limits.height)
        note->lowest = median_seen(f, note->touched, corner);
    if (sums[TIE_WEIGHT] == 0) return;

    /* Cells that scatter more than their noise explains have something in them, and that does not average out. */
    float each = 1 / sums[TIE_WEIGHT], residual = sums[TIE_RESIDUAL] * each;
    float excess = max_float((sums[TIE_SQUARES] - 3 * sums[TIE_CELLS]) * each - residual * residual, 0);
    if (excess > squared(FLAT_REACH)) return;
    tie found = {x0 + sums[TIE_X] * each * f->resolution, y0 + sums[TIE_Y] * each * f->resolution, residual,
                 1 / (each + excess + squared(0.0005f))};
    note->tie = found;
}

#endif
