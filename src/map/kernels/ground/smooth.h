/* Smooths the ground along edges but not across them, and fills small holes.
 *
 * The mean of two cells on opposite sides predicts the cell between them on any plane, whatever its slope. A pair that
 * straddles a kerb misses by half the kerb, and is left out. Pairs only interpolate, so nothing grows into the unknown.
 */
#ifndef RELIEF_KERNELS_GROUND_SMOOTH_H
#define RELIEF_KERNELS_GROUND_SMOOTH_H

#include "map/kernels/data.h"

#define PAIR_GATE2 6.0f                           /* variances */
#define PAIR_WEIGHT_CAP (1 / (0.0012f * 0.0012f)) /* ground is never quite a plane */
#define PAIR_EDGE 0.01f                           /* metres between the two, beyond what the slope explains */
#define FILL_EDGE 0.03f                           /* the same around a hole */
#define FILL_SIGMA 0.02f

typedef struct pair_vote {
    float weight, shift; /* `shift` is weighted, and twice the distance that the pair would move the cell */
} pair_vote;

KERNEL pair_vote vote_of_pair(const map_data *d, int cell, int dx, int dy) {
    const float *heights = layer_of(d, GROUND) + cell, *weights = layer_of(d, WEIGHT) + cell;
    int to = cell_index(d, dx, dy);
    float rise_x = 2 * d->model.resolution * layer_of(d, TREAD_X)[cell],
          rise_y = 2 * d->model.resolution * layer_of(d, TREAD_Y)[cell];
    float rise = rise_over(dx, dy, rise_x, rise_y);
    float off = heights[to] + heights[-to] - 2 * heights[0], edge = heights[to] - heights[-to] - rise;
    float weight = min_float(2 * min_float(weights[to], weights[-to]), PAIR_WEIGHT_CAP);
    /* (off / 2)^2 < gate (1 / weight + 1 / own weight), which always holds in a hole. */
    bool agrees = weight * (off * off * weights[0] - 4 * PAIR_GATE2) <= 4 * PAIR_GATE2 * weights[0];
    weight = blend(agrees & (fabsf(edge) < blend(weights[0] > 0, PAIR_EDGE, FILL_EDGE)), weight, 0);
    pair_vote vote = {weight, weight * off};
    return vote;
}

KERNEL void smooth_cell(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    float own = layer_of(d, GROUND)[cell], total = layer_of(d, WEIGHT)[cell] + 1e-6f, shift = 0, weakest = INFINITY,
          close = 0;
    UNROLLED for (int direction = 0; direction < 4; direction++) {
        int dx = direction == 3 ? -1 : direction != 1, dy = direction != 0;
        pair_vote near = vote_of_pair(d, cell, dx, dy), far = vote_of_pair(d, cell, 2 * dx, 2 * dy);
        total += near.weight + far.weight, shift += near.shift + far.shift;
        weakest = min_float(near.weight + far.weight, weakest), close += blend(near.weight > 0, 1, 0);
    }
    float variance = 1 / total, surface = own + 0.5f * shift * variance;

    float bound = layer_of(d, BOUND)[cell];
    /* A slit one cell wide, such as a lidar leaves between its rings, is filled too. */
    bool surrounded = (weakest > 0) | (close >= 2);
    bool sunken = (bound > 0) & (bound < surface - 0.02f);
    bool known = (own > 0) | (surrounded & !sunken);
    layer_of(d, SURFACE)[cell] = known ? surface : 0;
    layer_of(d, VARIANCE)[cell] = known ? variance + (own > 0 ? 0 : squared(FILL_SIGMA)) : 0;
    d->scratch.sample_lists[cell] = 0;
}

#endif
