/* The robot stands on ground, which its sensors often cannot see. That ground is only assumed: it is kept apart from
 * what was measured, and shows only while nothing better is known. */
#ifndef RELIEF_KERNELS_GROUND_FOOTPRINT_H
#define RELIEF_KERNELS_GROUND_FOOTPRINT_H

#include "map/kernels/align/place.h"

/* `to` is in metres from the base. */
KERNEL bool is_in_footprint(const map_data *d, vector to, double margin) {
    const float *size = d->model.robot.footprint;
    return size[0] > 0 && 2 * (fabs(dot(to, rotated(d->frame.attitude, unit_axis(0)))) + margin) <= size[0] &&
           2 * (fabs(dot(to, rotated(d->frame.attitude, unit_axis(1)))) + margin) <= size[1];
}

KERNEL vector from_base(const map_data *d, int x, int y) {
    double resolution = d->model.resolution;
    return vector_of((x + 0.5 - d->frame.base.x) * resolution, (y + 0.5 - d->frame.base.y) * resolution, 0);
}

KERNEL tile_box tiles_under_robot(const map_data *d) {
    tile_box none = {0, 0, 0, 0};
    const relief_robot *robot = &d->model.robot;
    const float *size = robot->footprint;
    bool is_upright = rotated(d->frame.attitude, unit_axis(2)).z > MIN_UPRIGHT_COSINE;
    bool is_given = size[0] > 0 && size[1] > 0 && robot->base_height == robot->base_height;
    if (!is_given || !is_upright) return none;
    int reach = (int)(0.5f * sqrtf(size[0] * size[0] + size[1] * size[1]) / (d->model.resolution * TILE)) + 1;
    return tiles_around(d, tile_of((int)d->frame.base.x), tile_of((int)d->frame.base.y), reach);
}

KERNEL void assume_footprint(const map_data *d, int tile_x, int tile_y) {
    vector up = rotated(d->frame.attitude, unit_axis(2));
    for (int y = tile_y * TILE; y < (tile_y + 1) * TILE; y++)
        for (int x = tile_x * TILE; x < (tile_x + 1) * TILE; x++) {
            int cell = cell_index(d, x, y);
            if (layer_of(d, SURFACE)[cell] > 0 && layer_of(d, ASSUMED)[cell] == 0) continue;
            vector to = from_base(d, x, y);
            to.z = -(d->model.robot.base_height + dot(to, up)) / up.z;
            if (!is_in_footprint(d, to, 0)) continue;
            layer_of(d, ASSUMED)[cell] = d->scratch.placement->base_height + (float)to.z;
            update_at(d, tile_x, tile_y)->changes |= CHANGED;
        }
}

#endif
