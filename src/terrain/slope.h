/* Fits a plane by least squares through the 7 x 7 taps around each cell.
 * One pass takes the sums along rows. A second adds them up and down, and solves for the plane. */
#ifndef RELIEF_TERRAIN_SLOPE_H
#define RELIEF_TERRAIN_SLOPE_H

#include "terrain/terrain.h"

/* A row's count packs three small sums into one word: [x : 12 bits, signed | x * x : 10 bits | 1 : 10 bits]. */
enum { PACKED_XX_SHIFT = 10, PACKED_X_SHIFT = 20, PACKED_MASK = 0x3FF, WITHOUT_XX = ~(PACKED_MASK << PACKED_XX_SHIFT) };

/* The outer taps count half, so that a step at the edge of the stencil barely tilts the plane. */
PORTABLE int tap_weight(int offset) { return offset * offset < SLOPE_REACH * SLOPE_REACH ? 2 : 1; }

PORTABLE int packed_count(int x) {
    return tap_weight(x) * (x * (1 << PACKED_X_SHIFT) + (x * x << PACKED_XX_SHIFT) + 1);
}

PORTABLE void terrain_sum_row(const terrain_grid *grid, int cell) {
    int counts = 0;
    float heights = 0;
    float moments = 0;
    UNROLLED for (int k = -SLOPE_REACH; k <= SLOPE_REACH; k++) {
        float surface = grid->surface[cell + k * grid->spacing];
        float height = surface > 0 ? surface - grid->typical_height : 0;
        counts += surface > 0 ? packed_count(k) : 0;
        heights += (float)tap_weight(k) * height;
        moments += (float)(tap_weight(k) * k) * height;
    }
    grid->row_counts[cell] = (uint32_t)counts;
    grid->row_heights[cell] = heights;
    grid->row_moments[cell] = moments;
}

/* Weighted sums over the known taps. x and y count taps from the cell, and z is the height. */
typedef struct stencil_sums {
    int counts;   /* Packed: x, x * x and 1. */
    int y_counts; /* Packed alike: x * y, nothing, and y. */
    int yy;
    float z, xz, yz;
} stencil_sums;

PORTABLE stencil_sums sum_stencil(const terrain_grid *grid, int cell) {
    stencil_sums sums = {0, 0, 0, 0, 0, 0};
    UNROLLED for (int y = -SLOPE_REACH; y <= SLOPE_REACH; y++) {
        int row = cell + y * grid->spacing * grid->stride;
        int packed = (int)grid->row_counts[row];
        int weight = tap_weight(y);
        sums.counts += weight * packed;
        sums.y_counts += weight * y * (packed & WITHOUT_XX);
        sums.yy += weight * y * y * (packed & PACKED_MASK);
        sums.z += (float)weight * grid->row_heights[row];
        sums.yz += (float)(weight * y) * grid->row_heights[row];
        sums.xz += (float)weight * grid->row_moments[row];
    }
    /* Without its corners the square is nearly round, and reaches as far in every direction. */
    UNROLLED for (int corner = 0; corner < 4; corner++) {
        int x = corner % 2 ? SLOPE_REACH : -SLOPE_REACH;
        int y = corner / 2 ? SLOPE_REACH : -SLOPE_REACH;
        float surface = grid->surface[cell + (y * grid->stride + x) * grid->spacing];
        float height = blend(surface > 0, surface - grid->typical_height, 0);
        int if_known = -(surface > 0);
        sums.counts -= if_known & packed_count(x);
        sums.y_counts -= if_known & y * (packed_count(x) & WITHOUT_XX);
        sums.yy -= if_known & y * y;
        sums.z -= height;
        sums.xz -= (float)x * height;
        sums.yz -= (float)y * height;
    }
    return sums;
}

PORTABLE void terrain_fit_slope(const terrain_grid *grid, int cell) {
    stencil_sums sums = sum_stencil(grid, cell);
    /* The sum of y may be negative, so the field above it is rounded and not cut off. */
    int sum_xy = (sums.y_counts + (1 << (PACKED_X_SHIFT - 1))) >> PACKED_X_SHIFT;
    float sum_x = (float)(sums.counts >> PACKED_X_SHIFT);
    float sum_y = (float)(sums.y_counts - sum_xy * (1 << PACKED_X_SHIFT));
    float per_weight = 1 / max_float((float)(sums.counts & PACKED_MASK), 1);

    /* These are the moments about the taps' centroid. */
    float xx = (float)(sums.counts >> PACKED_XX_SHIFT & PACKED_MASK) - sum_x * sum_x * per_weight;
    float yy = (float)sums.yy - sum_y * sum_y * per_weight;
    float xy = (float)sum_xy - sum_x * sum_y * per_weight;
    float xz = sums.xz - sum_x * sums.z * per_weight;
    float yz = sums.yz - sum_y * sums.z * per_weight;

    /* The ridge fades out as the cells spread in both directions, so that it does not flatten a well-seen slope.
     * The determinant over the trace is near the smaller eigenvalue. The small term keeps the divisor from 0. */
    float narrowest_spread = (xx * yy - xy * xy) / (xx + yy + 1e-3f);
    float ridge = max_float(SLOPE_RIDGE * (SLOPE_MIN_SPREAD - narrowest_spread), 0);
    xx += ridge;
    yy += ridge;
    float scale = 1 / ((xx * yy - xy * xy) * grid->resolution * (float)grid->spacing);
    float slope_x = (yy * xz - xy * yz) * scale;
    float slope_y = (xx * yz - xy * xz) * scale;
    float tap_metres = grid->resolution * (float)grid->spacing;
    float height = (sums.z - (slope_x * sum_x + slope_y * sum_y) * tap_metres) * per_weight;
    grid->slope_x[cell] = slope_x;
    grid->slope_y[cell] = slope_y;
    grid->plane_height[cell] = blend(per_weight < 1.0f / PLANE_MIN_WEIGHT, grid->typical_height + height, 0);
}

/* The rise from cell to cell between the two neighbours, or to the one that is known. */
PORTABLE float rise_between_neighbours(const float *surface, int along) {
    float before = blend(surface[-along] > 0, surface[-along], surface[0]);
    float after = blend(surface[along] > 0, surface[along], surface[0]);
    return (after - before) * blend(min_float(surface[-along], surface[along]) > 0, 0.5f, 1);
}

/* In place of the plane, for coarse cells whose heights have no noise. A plane over 7 x 7 of them would hide a bank. */
PORTABLE void terrain_local_slope(const terrain_grid *grid, int cell) {
    grid->slope_x[cell] = rise_between_neighbours(grid->surface + cell, 1) / grid->resolution;
    grid->slope_y[cell] = rise_between_neighbours(grid->surface + cell, grid->stride) / grid->resolution;
}

#endif
