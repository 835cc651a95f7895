/* Tells dust, strays and reflections from real things: a real thing seldom gives just one return. */
#ifndef RELIEF_KERNELS_SUPPORT_H
#define RELIEF_KERNELS_SUPPORT_H

#include "map/kernels/noise.h"
#include "map/kernels/returns.h"

#define SUPPORT_REACH 0.35f /* metres up and down */

/* A camera must see more of a voxel than the fringe of flying pixels at an edge can cover. */
KERNEL uint32_t returns_needed(const frame *f, int x, int y) {
    if (!f->sensor.is_camera) return 2;
    float distance2 = squared(from_eye(f, 0, cell_centre(x))) + squared(from_eye(f, 1, cell_centre(y))) + 1;
    float least = f->sensor.block_width > 1 ? 9.0f : 2.0f;
    return (uint32_t)max_float(0.04f * squared(0.1f * f->sensor.fx) / distance2, least);
}

/* Whether this frame has enough returns between two heights, in the cell and those around it. */
KERNEL bool is_supported(const frame *f, int x, int y, float low, float high) {
    float lift = correction_at(f, cell_centre(x), cell_centre(y));
    uint32_t returns = 0, needed = returns_needed(f, x, y);
    for (int k = 4; k < 13 && returns < needed; k++) /* the cell itself first */
        for (const sample *s = first_sample(f, cell_index(f, x + k % 3 - 1, y + k % 9 / 3 - 1)); is_sample(f, s);
             s = next_sample(f, s))
            returns += (s->z - lift >= low) & (s->z - lift <= high) ? s->returns : 0;
    return returns >= needed;
}

#endif
