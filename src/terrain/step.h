/* Measures step and roughness in the 3 x 3 cells around each one. They are measured about the tread, which is the
 * ground's gradient with steps left out. */
#ifndef RELIEF_TERRAIN_STEP_H
#define RELIEF_TERRAIN_STEP_H

#include "terrain/terrain.h"

/* Gives the tread's rise from cell to cell. `along` is the offset of the next cell, and `fitted` the plane's rise. */
typedef float tread_rule(const float *surface, int along, float fitted);

/* The gentlest of three rises: the plane's, and the two just outside the 3 x 3 cells. */
PORTABLE float gentlest_rise(const float *surface, int along, float fitted) {
    UNROLLED for (int side = -1; side <= 1; side += 2) {
        float inner = surface[side * along];
        float outer = surface[2 * side * along];
        float rise = (float)side * (outer - inner);
        fitted = (min_float(inner, outer) > 0) & (fabsf(rise) < fabsf(fitted)) ? rise : fitted;
    }
    return fitted;
}

/* The median of the same three. `unknown` stands for a rise whose cells are not both known. */
PORTABLE float median_rise_or(const float *surface, int along, float fitted, float unknown) {
    float before =
        min_float(surface[-along], surface[-2 * along]) > 0 ? surface[-along] - surface[-2 * along] : unknown;
    float after = min_float(surface[along], surface[2 * along]) > 0 ? surface[2 * along] - surface[along] : unknown;
    return clamp_float(fitted, min_float(before, after), max_float(before, after));
}

/* For coarse grids. There a slope rises by more than a step from cell to cell, so the bias of the gentlest rise would
 * show as steps. The median has no bias, and still leaves a single step out, also one that a cell blends. */
PORTABLE float median_rise(const float *surface, int along, float fitted) {
    return median_rise_or(surface, along, fitted, fitted);
}

/* For a slope that comes from the nearest cells alone. A step there makes the whole of that slope, so it needs the
 * support of a rise further out. */
PORTABLE float supported_rise(const float *surface, int along, float fitted) {
    return median_rise_or(surface, along, fitted, 0);
}

/* The height that a cell's step is measured from. */
PORTABLE float terrain_own_height(const terrain_grid *grid, int cell) {
    float surface = grid->surface[cell];
    float top = grid->top[cell];
    return surface > 0 ? surface : top;
}

/* Step is the range of the heights about the tread, and roughness is their standard deviation.
 * `inner_step` is a step that the caller knows to lie within the cell, or 0. */
PORTABLE void terrain_measure_step(const terrain_grid *grid, int cell, tread_rule *tread_rise, float inner_step) {
    const float *surface = grid->surface + cell;
    const float *tops = grid->top + cell;
    float rise_x = tread_rise(surface, 1, grid->slope_x[cell] * grid->resolution);
    float rise_y = tread_rise(surface, grid->stride, grid->slope_y[cell] * grid->resolution);
    float own = terrain_own_height(grid, cell);
    float lowest = 0;
    float highest = 0;
    float top = tops[0];
    float sum = 0;
    float sum_of_squares = 0;
    int count = 1;
    UNROLLED for (int k = 0; k < 9; k++) {
        int dx = k % 3 - 1;
        int dy = k / 3 - 1;
        if (!dx && !dy) continue;
        int to = dy * grid->stride + dx;
        float residual = blend(surface[to] > 0, surface[to] - own - rise_over(dx, dy, rise_x, rise_y), 0);
        lowest = min_float(residual, lowest);
        highest = max_float(residual, highest);
        top = max_float(tops[to], top);
        sum += residual;
        sum_of_squares += residual * residual;
        count += surface[to] > 0;
    }
    /* The growth's height already takes in what stands around it. */
    top = blend(grid->growth[cell] > 0, 0, top);
    float per_cell = 1 / (float)count;
    grid->step[cell] = own > 0 ? max_float(max_float(highest, top - own) - lowest, inner_step) : 0;
    grid->roughness[cell] = own > 0 ? sqrtf(max_float(sum_of_squares * per_cell - squared(sum * per_cell), 0)) : 0;
    grid->tread_x[cell] = rise_x * (1 / grid->resolution);
    grid->tread_y[cell] = rise_y * (1 / grid->resolution);
}

#endif
