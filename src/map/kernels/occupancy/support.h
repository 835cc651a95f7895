/* Tells real things from clutter such as dust, snow and strays: clutter seldom gives several returns in one place.
 * How many it takes follows from how much clutter the frame shows. */
#ifndef RELIEF_KERNELS_OCCUPANCY_SUPPORT_H
#define RELIEF_KERNELS_OCCUPANCY_SUPPORT_H

#include "map/kernels/reduce/noise.h"
#include "map/kernels/reduce/returns.h"

KERNEL float squared_distance_to(const map_data *d, int x, int y) {
    return squared(from_sensor(d, 0, cell_centre(x))) + squared(from_sensor(d, 1, cell_centre(y)));
}

/* What it takes in clear air. A camera must see more of a thing than the flying pixels at an edge can cover. */
KERNEL uint32_t returns_needed(const map_data *d, int x, int y) {
    const sensor_model *sensor = &d->frame.sensor;
    if (!sensor->is_camera) return 2;
    float pixels = MIN_SEEN_AREA * squared(sensor->fx) / (squared_distance_to(d, x, y) + 1);
    return (uint32_t)max_float(pixels, (float)(sensor->block_width * sensor->block_height + 1));
}

/* The fewest returns that the frame's clutter is unlikely to put together anywhere. Flakes are spread evenly along the
 * rays, so their density falls with the square of the range, and their number in a neighbourhood is Poisson. */
KERNEL uint32_t returns_needed_in_clutter(const map_data *d, int x, int y) {
    float lone = max_float((float)d->scratch.statistics->lone_returns, experience_of(d)->clutter);
    float volume = squared(3 * d->model.resolution) * 2 * SUPPORT_REACH;
    float expected = lone * volume / (CLUTTER_RANGE * CLUTTER_SOLID_ANGLE * (squared_distance_to(d, x, y) + 0.25f));
    uint32_t returns = 1;
    float clusters = lone;
    for (; clusters > MAX_FALSE_CLUSTERS && returns < MAX_RETURNS_NEEDED; returns++)
        clusters *= expected / (float)returns;
    return max_uint32(returns, returns_needed(d, x, y));
}

/* This frame's returns between two heights, in the cell and those around it. Counting stops at `enough`. */
KERNEL uint32_t returns_around(const map_data *d, int x, int y, float low, float high, uint32_t enough) {
    float lift = correction_at(d, cell_centre(x), cell_centre(y));
    uint32_t returns = 0;
    /* The cell itself comes first, since it is usually enough. */
    for (int k = 4; k < 13 && returns < enough; k++) {
        int cell = cell_index(d, x + k % 3 - 1, y + k % 9 / 3 - 1);
        for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s))
            returns += (s->z - lift >= low) & (s->z - lift <= high) ? s->returns : 0;
    }
    return returns;
}

KERNEL bool is_supported(const map_data *d, int x, int y, float height, float reach) {
    uint32_t needed = returns_needed(d, x, y);
    return returns_around(d, x, y, height - reach, height + reach, needed) >= needed;
}

/* The returns that support one at `height` over a floor. Those from the ground, or near it, do not. */
KERNEL uint32_t support_for(const map_data *d, int x, int y, float floor, float height, uint32_t enough) {
    float low = max_float(height - SUPPORT_REACH, max_float(floor + MAX_GROUND_GATE, 0.5f * (floor + height)));
    return returns_around(d, x, y, low, height + SUPPORT_REACH, enough);
}

/* A lone return beside something solid is a part of that, and says nothing about clutter. */
KERNEL bool is_near_solid(const map_data *d, int cell) {
    float any = 0;
    for (int k = 0; k < 9; k++) {
        int neighbour = cell + cell_index(d, k % 3 - 1, k / 3 - 1);
        any += layer_of(d, TOP)[neighbour] + layer_of(d, CEILING)[neighbour];
    }
    return any > 0;
}

/* One thread runs this. */
KERNEL void learn_clutter(const map_data *d) {
    float *clutter = &experience_of(d)->clutter;
    *clutter += CLUTTER_RATE * ((float)d->scratch.statistics->lone_returns - *clutter);
}

KERNEL void count_if_clutter(const map_data *d, int x, int y, float floor, float height) {
    if (d->frame.sensor.is_camera || squared_distance_to(d, x, y) > squared(CLUTTER_RANGE)) return;
    if (support_for(d, x, y, floor, height, 2) < 2 && !is_near_solid(d, cell_index(d, x, y)))
        shared_add(d, &d->scratch.statistics->lone_returns, 1);
}

#endif
