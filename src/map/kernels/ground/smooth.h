/* Smooths the ground along edges but not across them, and fills small holes.
 *
 * The mean of two cells on opposite sides predicts the cell between them on any plane, whatever its slope. A pair that
 * straddles a kerb misses by half the kerb, and is left out. Pairs only interpolate, so nothing grows into the unknown.
 */
#ifndef RELIEF_KERNELS_GROUND_SMOOTH_H
#define RELIEF_KERNELS_GROUND_SMOOTH_H

#include "map/kernels/data.h"

typedef struct pair_vote {
    float weight;
    float shift; /* The weight, times twice the distance that the pair would move the cell. */
    float edge;  /* How far the two differ, beyond what the slope explains. */
} pair_vote;

KERNEL pair_vote vote_of_pair(const map_data *d, int cell, int dx, int dy) {
    const float *heights = layer_of(d, GROUND) + cell;
    const float *weights = layer_of(d, WEIGHT) + cell;
    int to = cell_index(d, dx, dy);
    float rise_x = 2 * d->model.resolution * layer_of(d, TREAD_X)[cell];
    float rise_y = 2 * d->model.resolution * layer_of(d, TREAD_Y)[cell];
    float off = heights[to] + heights[-to] - 2 * heights[0];
    float edge = heights[to] - heights[-to] - rise_over(dx, dy, rise_x, rise_y);
    float weight = min_float(2 * min_float(weights[to], weights[-to]), 1 / squared(MIN_PAIR_SIGMA));
    /* (off / 2)^2 < gate (1 / weight + 1 / own weight), which always holds in a hole. */
    bool agrees = weight * (off * off * weights[0] - 4 * PAIR_GATE) <= 4 * PAIR_GATE * weights[0];
    bool is_even = fabsf(edge) < blend(weights[0] > 0, MAX_PAIR_EDGE, MAX_GROUND_SPREAD);
    weight = blend(agrees & is_even, weight, 0);
    pair_vote vote = {weight, weight * off, blend(weight > 0, fabsf(edge), 0)};
    return vote;
}

KERNEL void smooth_cell(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    float own = layer_of(d, GROUND)[cell];
    float own_weight = layer_of(d, WEIGHT)[cell] + 1e-6f;
    float total = own_weight;
    float shift = 0;
    float near_pairs = 0;
    float edge = 0;
    float enclosing = 0;
    UNROLLED for (int direction = 0; direction < 4; direction++) {
        int dx = direction == 3 ? -1 : direction != 1;
        int dy = direction != 0;
        pair_vote near = vote_of_pair(d, cell, dx, dy);
        pair_vote far = vote_of_pair(d, cell, 2 * dx, 2 * dy);
        total += near.weight + far.weight;
        shift += near.shift + far.shift;
        near_pairs += blend(near.weight > 0, 1, 0);
        edge = max_float(max_float(near.edge, far.edge), edge);
        const float *ground = layer_of(d, GROUND) + cell;
        int to = cell_index(d, dx, dy);
        enclosing += blend((ground[to] + ground[2 * to] > 0) & (ground[-to] + ground[-2 * to] > 0), 1, 0);
    }
    float surface = own + 0.5f * shift / total;

    /* A hole is filled if it is small, or a slit such as a lidar leaves between its rings. If a ray has gone under
     * the result, it is a real hole. */
    float bound = layer_of(d, BOUND)[cell];
    bool is_enclosed = (total > own_weight) & ((enclosing + near_pairs >= 4) | (near_pairs >= 2));
    bool is_filled = is_enclosed & ((bound == 0) | (bound > surface + 0.5f * edge - SUNK));
    float assumed = layer_of(d, ASSUMED)[cell];
    assumed = blend((bound == 0) | (bound > assumed - MAX_GROUND_SPREAD), assumed, 0);

    /* Neighbours share the errors of the frames that saw them, so smoothing takes away only a part of the variance. */
    float measured = SHARED_ERROR / own_weight + (1 - SHARED_ERROR) / total;
    measured *= max_float(layer_of(d, MISFIT)[cell], 1);
    float unmeasured =
        blend(is_filled, FILLK / total + squared(FILLS), blend(assumed > 0, squared(MAX_GROUND_SPREAD), 0));
    float guess = blend(is_filled, surface, assumed);

    /* At the window's edge the cells that filled a hole may have left for the survey. The hole then stays filled. */
    float before = layer_of(d, SURFACE)[cell];
    bool is_at_edge = (min_int(x, y) < 2) | (max_int(x, y) >= d->model.side - 2);
    bool stays = is_at_edge & (guess == 0) & ((bound == 0) | (bound > before));
    layer_of(d, SURFACE)[cell] = blend(own > 0, surface, blend(stays, before, guess));
    layer_of(d, VARIANCE)[cell] = blend(own > 0, measured, blend(stays, layer_of(d, VARIANCE)[cell], unmeasured));
    layer_of(d, ASSUMED)[cell] = blend((own > 0) | is_filled, 0, assumed);
    d->scratch.sample_lists[cell] = 0;
}

#endif
