/* Smooths the ground along edges but not across them, and fills small holes.
 *
 * The mean of two cells on opposite sides predicts the cell between them on any plane, whatever its slope. A pair that
 * straddles a kerb misses by half the kerb, and is left out. Pairs only interpolate, so nothing grows into the unknown.
 */
#ifndef RELIEF_TERRAIN_SMOOTH_H
#define RELIEF_TERRAIN_SMOOTH_H

#include "terrain/slope.h"

enum { SMOOTH_REACH = 2 }; /* Cells. */

typedef struct pair_prediction {
    float weight;
    float shift; /* Twice the distance that the pair would move the cell, times the weight. */
    float edge;  /* How far the two differ, beyond what the slope explains. */
} pair_prediction;

PORTABLE pair_prediction predict_from_pair(const terrain_grid *grid, int cell, int dx, int dy) {
    const float *heights = grid->ground + cell;
    const float *weights = grid->weight + cell;
    int to = dy * grid->stride + dx;
    float rise =
        rise_over(dx, dy, 2 * grid->resolution * grid->tread_x[cell], 2 * grid->resolution * grid->tread_y[cell]);
    float miss = heights[to] + heights[-to] - 2 * heights[0];
    float edge = heights[to] - heights[-to] - rise;
    float weight = capped(2 * min_float(weights[to], weights[-to]), 1 / (SMOOTH_MIN_SIGMA * SMOOTH_MIN_SIGMA));
    /* This is (miss / 2)^2 <= gate * (1 / weight + 1 / own weight), without divisions. It always holds in a hole. */
    bool agrees = weight * (miss * miss * weights[0] - 4 * SMOOTH_GATE) <= 4 * SMOOTH_GATE * weights[0];
    /* Across a hole the two may differ by more, as far as their noise explains it. Each limit is taken as a weight. */
    const float strictest = 4 * HOLE_GATE / (SMOOTH_MAX_EDGE * SMOOTH_MAX_EDGE);
    const float loosest = 4 * HOLE_GATE / (HOLE_MAX_EDGE * HOLE_MAX_EDGE);
    float strictness = capped(max_float(weight, weights[0] > 0 ? strictest : loosest), strictest);
    bool is_even = edge * edge * strictness < 4 * HOLE_GATE;
    weight = blend(agrees & is_even, weight, 0);
    pair_prediction prediction = {weight, weight * miss, blend(weight > 0, fabsf(edge), 0)};
    return prediction;
}

typedef struct smoothed_cell {
    float height; /* 0 for a hole that stays open. */
    float variance;
} smoothed_cell;

/* Whether the last grading's surface had only a pinhole in the three rows of taps around the cell. That surface holds
 * filled cells too, so this closes what is left where a lidar's slits cross. */
PORTABLE bool was_enclosed(const terrain_grid *grid, int cell) {
    enum { ROW_WEIGHT = 4 * SLOPE_REACH };
    const uint32_t *counts = grid->row_counts + cell;
    uint32_t known = (counts[-grid->stride] + counts[0] + counts[grid->stride]) & PACKED_MASK;
    return known >= 3 * ROW_WEIGHT - 2 * MAX_PINHOLE_CELLS;
}

/* It reads the tread and the counts of the last grading, which are 0 at first. */
PORTABLE smoothed_cell terrain_smoothed(const terrain_grid *grid, int cell) {
    const float *ground = grid->ground + cell;
    float own_weight = grid->weight[cell] + 1e-6f; /* It is never 0, so that it can divide. */
    float total_weight = own_weight;
    float shift = 0;
    float edge = 0;
    float near_pairs = 0;
    float closed_directions = 0;
    UNROLLED for (int direction = 0; direction < 4; direction++) {
        int dx = direction == 3 ? -1 : direction != 1;
        int dy = direction != 0;
        int to = dy * grid->stride + dx;
        pair_prediction near = predict_from_pair(grid, cell, dx, dy);
        pair_prediction far = predict_from_pair(grid, cell, SMOOTH_REACH * dx, SMOOTH_REACH * dy);
        total_weight += near.weight + far.weight;
        shift += near.shift + far.shift;
        edge = max_float(max_float(near.edge, far.edge), edge);
        near_pairs += blend(near.weight > 0, 1, 0);
        float both_sides = min_float(ground[to] + ground[SMOOTH_REACH * to], ground[-to] + ground[-SMOOTH_REACH * to]);
        closed_directions += blend(both_sides > 0, 1, 0);
    }
    float variance = 1 / total_weight;
    float height = ground[0] + 0.5f * shift * variance;

    /* A hole is filled if ground closes it in on all sides, or if it is a slit one cell wide, such as a lidar leaves
     * between its rings. A trench is neither. It is a real hole too if a ray has gone under its higher rim, or for a
     * pinhole, whose rims differ only by noise, under their mean. */
    bool is_pinhole = was_enclosed(grid, cell);
    bool is_small = (total_weight > own_weight) & ((closed_directions + near_pairs >= 4) | is_pinhole);
    float sunken = sunken_height(grid, cell, height + blend(is_pinhole, 0, 0.5f * edge));
    bool is_filled = is_small & !is_bounded_under(grid, cell, sunken);
    /* A pair weighs as much as two cells. A filled cell is no surer than one of those that it is made from. */
    float of_one_cell = 2 * (closed_directions + near_pairs) * variance;
    smoothed_cell result = {blend((ground[0] > 0) | is_filled, height, 0),
                            blend(ground[0] > 0, variance, blend(is_filled, of_one_cell + squared(HOLE_SIGMA), 0))};
    return result;
}

PORTABLE void terrain_smooth(const terrain_grid *grid, int cell) {
    smoothed_cell result = terrain_smoothed(grid, cell);
    grid->surface[cell] = result.height;
    grid->variance[cell] = result.variance;
}

#endif
