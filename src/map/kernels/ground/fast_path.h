/* Most cells show just the ground that the map expects. They are fused this short way, which does not branch. */
#ifndef RELIEF_KERNELS_GROUND_FAST_PATH_H
#define RELIEF_KERNELS_GROUND_FAST_PATH_H

#include "map/kernels/ground/kalman.h"
#include "map/kernels/reduce/noise.h"

KERNEL void fuse_known_ground(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    float east = from_sensor(d, 0, cell_centre(x));
    float north = from_sensor(d, 1, cell_centre(y));
    float height = d->scratch.measured_height[cell] - height_on(d->scratch.placement->correction, east, north);
    float spread = d->scratch.measured_spread[cell];
    float count = d->scratch.measured_count[cell];
    estimate ground = {layer_of(d, GROUND)[cell], layer_of(d, WEIGHT)[cell]};
    float misfit = layer_of(d, MISFIT)[cell];

    /* A new cell may take this path too, if it lies on the plane through its neighbours and is seen from above. */
    float expected = blend(height < sensor_height(d), layer_of(d, EXPECTED)[cell], 0);
    expected = blend(ground.height > 0, ground.height, expected);
    float noise = height_variance(d, east, north, height - sensor_height(d), layer_of(d, TREAD_X)[cell],
                                  layer_of(d, TREAD_Y)[cell]);
    bool agrees = (count > 0) & (spread < MAX_GROUND_SPREAD) & (layer_of(d, RIVAL_WEIGHT)[cell] == 0) &
                  (fabsf(height - expected) + spread <= ground_gate(d, noise, ground.weight));

    float weight = freshness_for(d, ground) * count / noise + 1e-6f;
    estimate fused = merged(ground, height, weight);
    layer_of(d, GROUND)[cell] = blend(agrees, fused.height, ground.height);
    layer_of(d, WEIGHT)[cell] = blend(agrees, fused.weight, ground.weight);
    layer_of(d, MISFIT)[cell] = blend(agrees, updated_misfit(misfit, ground, height, weight), misfit);
    d->scratch.measured_count[cell] = blend(agrees, 0, count);
}

#endif
