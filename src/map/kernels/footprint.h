/* The robot stands on ground, which its sensors often cannot see. */
#ifndef RELIEF_KERNELS_FOOTPRINT_H
#define RELIEF_KERNELS_FOOTPRINT_H

#include "map/kernels/place.h"

#define FOOTPRINT_WEIGHT (1 / (0.03f * 0.03f))

/* `to` is in metres from the base. */
KERNEL bool is_in_footprint(const frame *f, vector to, double margin) {
    return 2 * (fabs(dot(to, rotated(f->attitude, unit_axis(0)))) + margin) <= f->robot.footprint[0] &&
           2 * (fabs(dot(to, rotated(f->attitude, unit_axis(1)))) + margin) <= f->robot.footprint[1];
}

KERNEL vector from_base(const frame *f, int x, int y) {
    return vector_of((x + 0.5 - f->base.x) * f->resolution, (y + 0.5 - f->base.y) * f->resolution, 0);
}

KERNEL tile_box tiles_under_robot(const frame *f) {
    tile_box none = {0, 0, 0, 0};
    const float *size = f->robot.footprint;
    bool upright = rotated(f->attitude, unit_axis(2)).z > 0.7;
    if (!(size[0] > 0 && size[1] > 0 && f->robot.base_height == f->robot.base_height && upright)) return none;
    int reach = (int)(0.5f * sqrtf(size[0] * size[0] + size[1] * size[1]) / (f->resolution * TILE)) + 1;
    return tiles_around(f, tile_of((int)f->base.x), tile_of((int)f->base.y), reach);
}

KERNEL void assume_footprint(const frame *f, int tile_x, int tile_y) {
    vector up = cross(rotated(f->attitude, unit_axis(0)), rotated(f->attitude, unit_axis(1)));
    for (int y = tile_y * TILE; y < (tile_y + 1) * TILE; y++)
        for (int x = tile_x * TILE; x < (tile_x + 1) * TILE; x++) {
            int cell = cell_index(f, x, y);
            vector to = from_base(f, x, y);
            to.z = -(f->robot.base_height + dot(to, up)) / up.z;
            float height = f->placed->base_height + (float)to.z, bound = plane(f, BOUND)[cell];
            bool under = is_in_footprint(f, to, 0);
            /* Where a ray has gone under the wheels' plane, the robot straddles a hole. */
            if (!under || plane(f, GROUND)[cell] > 0 || (bound > 0 && bound < height - 0.05f)) continue;
            plane(f, GROUND)[cell] = height, plane(f, WEIGHT)[cell] = FOOTPRINT_WEIGHT;
            note_at(f, tile_x, tile_y)->changes |= CHANGED;
        }
}

#endif
