/* Makes the surface that is graded: the measured ground smoothed, small holes filled, and else the assumed ground. */
#ifndef RELIEF_KERNELS_GROUND_SMOOTH_H
#define RELIEF_KERNELS_GROUND_SMOOTH_H

#include "map/kernels/derive.h"
#include "terrain/smooth.h"

KERNEL void smooth_cell(const map_data *d, int x, int y) {
    terrain_grid grid = terrain_of(d);
    int cell = cell_index(d, x, y);
    smoothed_cell result = terrain_smoothed(&grid, cell);
    float bound = blend(grid.bound[cell] > 0, grid.bound[cell], INFINITY);

    /* Neighbours share the errors of the frames that saw them, so smoothing takes away only a part of the variance. */
    float variance = SHARED_ERROR / (grid.weight[cell] + 1e-6f) + (1 - SHARED_ERROR) * result.variance;
    variance *= max_float(layer_of(d, MISFIT)[cell], 1);
    result.variance = blend(grid.ground[cell] > 0, variance, result.variance);

    /* Where a ray has gone under the wheels' plane, the robot straddles a hole. */
    float assumed = layer_of(d, ASSUMED)[cell];
    assumed = blend((result.height == 0) & (bound > assumed - MAX_GROUND_SPREAD), assumed, 0);
    result.height = blend(assumed > 0, assumed, result.height);
    result.variance = blend(assumed > 0, squared(MAX_GROUND_SPREAD), result.variance);
    layer_of(d, ASSUMED)[cell] = assumed;

    /* At the window's edge, the cells that filled a hole may have left for the survey. The hole then stays filled. */
    bool is_at_edge = (min_int(x, y) < SMOOTH_REACH) | (max_int(x, y) >= d->model.side - SMOOTH_REACH);
    bool stays = is_at_edge & (result.height == 0) & (bound > grid.surface[cell]);
    grid.surface[cell] = blend(stays, grid.surface[cell], result.height);
    grid.variance[cell] = blend(stays, grid.variance[cell], result.variance);
    d->scratch.sample_lists[cell] = 0;
}

#endif
