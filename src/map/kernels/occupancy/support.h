/* Tells dust, strays and reflections from real things: a real thing seldom gives just one return. */
#ifndef RELIEF_KERNELS_OCCUPANCY_SUPPORT_H
#define RELIEF_KERNELS_OCCUPANCY_SUPPORT_H

#include "map/kernels/reduce/noise.h"
#include "map/kernels/reduce/returns.h"

#define SUPPORT_REACH 0.35f /* metres up and down */

/* A camera must see more of a voxel than the fringe of flying pixels at an edge can cover. */
KERNEL uint32_t returns_needed(const map_data *d, int x, int y) {
    if (!d->frame.sensor.is_camera) return 2;
    float distance2 = squared(from_sensor(d, 0, cell_centre(x))) + squared(from_sensor(d, 1, cell_centre(y))) + 1;
    float least = d->frame.sensor.block_width > 1 ? 9.0f : 2.0f;
    return (uint32_t)max_float(0.04f * squared(0.1f * d->frame.sensor.fx) / distance2, least);
}

/* Whether this frame has enough returns between two heights, in the cell and those around it. */
KERNEL bool is_supported(const map_data *d, int x, int y, float low, float high) {
    float lift = correction_at(d, cell_centre(x), cell_centre(y));
    uint32_t returns = 0, needed = returns_needed(d, x, y);
    for (int k = 4; k < 13 && returns < needed; k++) /* the cell itself first */
        for (const sample *s = first_sample(d, cell_index(d, x + k % 3 - 1, y + k % 9 / 3 - 1)); is_sample(d, s);
             s = next_sample(d, s))
            returns += (s->z - lift >= low) & (s->z - lift <= high) ? s->returns : 0;
    return returns >= needed;
}

#endif
