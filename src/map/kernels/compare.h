/* Holds the frame against the map, tile by tile, before any of it is fused. */
#ifndef RELIEF_KERNELS_COMPARE_H
#define RELIEF_KERNELS_COMPARE_H

#include "map/kernels/median.h"
#include "map/kernels/noise.h"
#include "map/kernels/returns.h"

#define FLAT_SPREAD 0.08f /* metres; a cell whose returns spread further holds more than ground */

KERNEL void compare_tile(const frame *f, int tile_x, int tile_y) {
    tile_note *note = note_at(f, tile_x, tile_y);
    if (!note->touched) return;
    float lows[TILE_CELLS], residuals[TILE_CELLS], shares[TILE_CELLS], variances[TILE_CELLS];
    int places[TILE_CELLS], touched = 0, firm = 0, corner = cell_index(f, tile_x * TILE, tile_y * TILE);
    float brought = 0, held = 0;

    for (uint64_t cells = note->touched; cells; cells &= cells - 1) {
        int place = lowest_bit(cells), cell = corner + cell_index(f, place % TILE, place / TILE);
        float surface = plane(f, SURFACE)[cell], low = INFINITY, high = -INFINITY;
        cell_gauge gauge = gauge_at(f, cell, surface);
        height_sum sum = {0, 0};
        for (const sample *s = first_sample(f, cell); is_sample(f, s); s = next_sample(f, s)) {
            float height = gauged(gauge, s);
            low = lesser(low, height), high = greater(high, height);
            add_height(&sum, clamped(height, -RAW_HOME, RAW_HOME), s->returns);
        }
        lows[touched++] = surface + low;
        residuals[firm] = mean_height(sum), shares[firm] = independent_returns(f, sum.returns);
        variances[firm] = plane(f, VARIANCE)[cell], places[firm] = place;
        brought += shares[firm], held += plane(f, WEIGHT)[cell];
        firm += ((word_plane(f, GRADE)[cell] & GRADE_FIRM) != 0) & (high - low < FLAT_SPREAD);
    }
    note->lowest = rough_median(lows, touched);
    note->vote_weight = touched;

    float x0 = from_eye(f, 0, cell_centre(tile_x * TILE)), y0 = from_eye(f, 1, cell_centre(tile_y * TILE));
    float middle = 0.5f * (TILE - 1) * f->resolution;
    float noise = height_variance(f, x0 + middle, y0 + middle, note->lowest - f->state->eye[2], 0, 0);
    note->novelty = brought / (brought + held * noise);
    if (!firm) return;

    /* The median finds the ground among whatever else has come into the tile; the mean around it is more exact. */
    float median = rough_median(residuals, firm);
    tie sum = {0, 0, 0, 0};
    for (int i = 0; i < firm; i++) {
        float weight = shares[i] / (noise + shares[i] * variances[i]);
        weight = squared(residuals[i] - median) < 12 * (noise + variances[i]) + squared(0.005f) ? weight : 0;
        sum.x += weight * (float)(places[i] % TILE), sum.y += weight * (float)(places[i] >> 3);
        sum.residual += weight * residuals[i], sum.weight += weight;
    }
    note->tie.x = x0 + sum.x / sum.weight * f->resolution, note->tie.y = y0 + sum.y / sum.weight * f->resolution;
    note->tie.residual = sum.residual / sum.weight;
    note->tie.weight = 1 / (1 / sum.weight + squared(0.0005f));
}

#endif
