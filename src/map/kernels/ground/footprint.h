/* The robot stands on ground, which its sensors often cannot see. */
#ifndef RELIEF_KERNELS_GROUND_FOOTPRINT_H
#define RELIEF_KERNELS_GROUND_FOOTPRINT_H

#include "map/kernels/align/place.h"

#define FOOTPRINT_WEIGHT (1 / (0.03f * 0.03f))

/* `to` is in metres from the base. */
KERNEL bool is_in_footprint(const map_data *d, vector to, double margin) {
    return 2 * (fabs(dot(to, rotated(d->frame.attitude, unit_axis(0)))) + margin) <= d->model.robot.footprint[0] &&
           2 * (fabs(dot(to, rotated(d->frame.attitude, unit_axis(1)))) + margin) <= d->model.robot.footprint[1];
}

KERNEL vector from_base(const map_data *d, int x, int y) {
    return vector_of((x + 0.5 - d->frame.base.x) * d->model.resolution,
                     (y + 0.5 - d->frame.base.y) * d->model.resolution, 0);
}

KERNEL tile_box tiles_under_robot(const map_data *d) {
    tile_box none = {0, 0, 0, 0};
    const float *size = d->model.robot.footprint;
    bool upright = rotated(d->frame.attitude, unit_axis(2)).z > 0.7;
    if (!(size[0] > 0 && size[1] > 0 && d->model.robot.base_height == d->model.robot.base_height && upright))
        return none;
    int reach = (int)(0.5f * sqrtf(size[0] * size[0] + size[1] * size[1]) / (d->model.resolution * TILE)) + 1;
    return tiles_around(d, tile_of((int)d->frame.base.x), tile_of((int)d->frame.base.y), reach);
}

KERNEL void assume_footprint(const map_data *d, int tile_x, int tile_y) {
    vector up = cross(rotated(d->frame.attitude, unit_axis(0)), rotated(d->frame.attitude, unit_axis(1)));
    for (int y = tile_y * TILE; y < (tile_y + 1) * TILE; y++)
        for (int x = tile_x * TILE; x < (tile_x + 1) * TILE; x++) {
            int cell = cell_index(d, x, y);
            vector to = from_base(d, x, y);
            to.z = -(d->model.robot.base_height + dot(to, up)) / up.z;
            float height = d->scratch.placement->base_height + (float)to.z, bound = layer_of(d, BOUND)[cell];
            bool under = is_in_footprint(d, to, 0);
            /* Where a ray has gone under the wheels' plane, the robot straddles a hole. */
            if (!under || layer_of(d, GROUND)[cell] > 0 || (bound > 0 && bound < height - 0.05f)) continue;
            layer_of(d, GROUND)[cell] = height, layer_of(d, WEIGHT)[cell] = FOOTPRINT_WEIGHT;
            update_at(d, tile_x, tile_y)->changes |= CHANGED;
        }
}

#endif
