/* Smooths the ground along edges but not across them, and fills small holes.
 *
 * The mean of two cells on opposite sides predicts the cell between them on any plane, whatever its slope. A pair that
 * straddles a kerb misses by half the kerb, and is left out. Pairs only interpolate, so nothing grows into the unknown.
 */
#ifndef RELIEF_TERRAIN_SMOOTH_H
#define RELIEF_TERRAIN_SMOOTH_H

#include "terrain/terrain.h"

enum { SMOOTH_REACH = 2 }; /* Cells. */

typedef struct pair_prediction {
    float weight;
    float shift; /* Twice the distance that the pair would move the cell, times the weight. */
} pair_prediction;

PORTABLE pair_prediction predict_from_pair(const terrain_grid *grid, int cell, int dx, int dy) {
    const float *heights = grid->ground + cell;
    const float *weights = grid->weight + cell;
    int to = dy * grid->stride + dx;
    float rise =
        rise_over(dx, dy, 2 * grid->resolution * grid->tread_x[cell], 2 * grid->resolution * grid->tread_y[cell]);
    float miss = heights[to] + heights[-to] - 2 * heights[0];
    float edge = heights[to] - heights[-to] - rise;
    float weight = min_float(2 * min_float(weights[to], weights[-to]), 1 / (SMOOTH_MIN_SIGMA * SMOOTH_MIN_SIGMA));
    /* This is (miss / 2)^2 <= gate * (1 / weight + 1 / own weight), without divisions. It always holds in a hole. */
    bool agrees = weight * (miss * miss * weights[0] - 4 * SMOOTH_GATE) <= 4 * SMOOTH_GATE * weights[0];
    weight = blend(agrees & (fabsf(edge) < blend(weights[0] > 0, SMOOTH_MAX_EDGE, HOLE_MAX_EDGE)), weight, 0);
    pair_prediction prediction = {weight, weight * miss};
    return prediction;
}

/* It reads the tread of the last grading, which is 0 at first. */
PORTABLE void terrain_smooth(const terrain_grid *grid, int cell) {
    float own = grid->ground[cell];
    float total_weight = grid->weight[cell] + 1e-6f; /* It is never 0, so that it can divide. */
    float shift = 0;
    float weakest_direction = INFINITY;
    float near_directions = 0;
    UNROLLED for (int direction = 0; direction < 4; direction++) {
        int dx = direction == 3 ? -1 : direction != 1;
        int dy = direction != 0;
        pair_prediction near = predict_from_pair(grid, cell, dx, dy);
        pair_prediction far = predict_from_pair(grid, cell, SMOOTH_REACH * dx, SMOOTH_REACH * dy);
        total_weight += near.weight + far.weight;
        shift += near.shift + far.shift;
        weakest_direction = min_float(near.weight + far.weight, weakest_direction);
        near_directions += blend(near.weight > 0, 1, 0);
    }
    float variance = 1 / total_weight;
    float surface = own + 0.5f * shift * variance;

    float bound = grid->bound[cell];
    bool surrounded = (weakest_direction > 0) | (near_directions >= HOLE_MIN_DIRECTIONS);
    bool sunken = (bound > 0) & (bound < surface - HOLE_MAX_DEPTH);
    bool known = (own > 0) | (surrounded & !sunken);
    grid->surface[cell] = known ? surface : 0;
    grid->variance[cell] = known ? variance + (own > 0 ? 0 : squared(HOLE_SIGMA)) : 0;
}

#endif
