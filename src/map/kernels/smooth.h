/* Smooths the ground along edges but not across them, and fills small holes.
 *
 * The mean of two cells on opposite sides predicts the cell between them on any plane, whatever its slope. A pair that
 * straddles a kerb misses by half the kerb, and is left out. Pairs only interpolate, so nothing grows into the unknown.
 */
#ifndef RELIEF_KERNELS_SMOOTH_H
#define RELIEF_KERNELS_SMOOTH_H

#include "map/kernels/frame.h"

#define PAIR_GATE2 9.0f                           /* variances */
#define PAIR_WEIGHT_CAP (1 / (0.0012f * 0.0012f)) /* ground is never quite a plane */
#define PAIR_EDGE 0.03f                           /* metres between the two, beyond what the slope explains */
#define FILL_SIGMA 0.02f

KERNEL void smooth_cell(const frame *f, int x, int y) {
    const int pairs[8][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}, {2, 0}, {0, 2}, {2, 2}, {2, -2}};
    int cell = cell_index(f, x, y);
    const float *heights = plane(f, GROUND) + cell, *weights = plane(f, WEIGHT) + cell;
    float own = heights[0], own_weight = weights[0], twice = 2 * own;
    float allowed = 4 * PAIR_GATE2 * own_weight, shift = 0, close = 0;
    float directions[4] = {0, 0, 0, 0};

    float rise_x = 2 * f->resolution * plane(f, TREAD_X)[cell], rise_y = 2 * f->resolution * plane(f, TREAD_Y)[cell];

    UNROLLED for (int k = 0; k < 8; k++) {
        int dx = pairs[k][0], dy = pairs[k][1], to = cell_index(f, dx, dy);
        float both = heights[to] + heights[-to], off = both - twice;
        float edge = heights[to] - heights[-to] - ((dx ? (float)dx * rise_x : 0) + (dy ? (float)dy * rise_y : 0));
        float weight = lesser(2 * lesser(weights[to], weights[-to]), PAIR_WEIGHT_CAP);
        /* (off / 2)^2 < gate (1 / weight + 1 / own_weight), which always holds in a hole. */
        bool agrees = weight * (off * off * own_weight - 4 * PAIR_GATE2) <= allowed;
        weight = blend(agrees & (fabsf(edge) < PAIR_EDGE), weight, 0);
        shift += weight * off, directions[k % 4] = k < 4 ? weight : directions[k % 4] + weight;
        if (k < 4) close += blend(weight > 0, 1, 0);
    }
    float total = (directions[0] + directions[1]) + (directions[2] + directions[3]);
    float variance = 1 / (own_weight + total + 1e-6f), surface = own + 0.5f * shift * variance;

    float bound = plane(f, BOUND)[cell];
    /* A slit one cell wide, such as a lidar leaves between its rings, is filled too. */
    bool surrounded = lesser(lesser(directions[0], directions[1]), lesser(directions[2], directions[3])) > 0;
    bool sunken = (bound > 0) & (bound < surface - 0.02f);
    bool known = (own > 0) | ((surrounded | (close >= 2)) & !sunken);
    plane(f, SURFACE)[cell] = known ? surface : 0;
    plane(f, VARIANCE)[cell] = known ? variance + (own > 0 ? 0 : squared(FILL_SIGMA)) : 0;
    f->heads[cell] = 0;
}

#endif
