/* The filter for one cell's ground height, in information form. */
#ifndef RELIEF_KERNELS_GROUND_KALMAN_H
#define RELIEF_KERNELS_GROUND_KALMAN_H

#include "map/kernels/ground/bounds.h"

#define MOST_WEIGHT (1 / (0.0005f * 0.0005f)) /* beyond this the filter forgets, so that it can follow a change */
#define GATE_SIGMAS 3.0f
#define LEAST_GATE 0.008f /* metres */

typedef struct estimate {
    float height, weight;
} estimate;

KERNEL estimate merged(estimate a, float height, float weight) {
    estimate both = {a.height + (height - a.height) * weight / (a.weight + weight),
                     min_float(a.weight + weight, MOST_WEIGHT)};
    return both;
}

KERNEL float freshness_for(const map_data *d, estimate ground) {
    return blend(ground.weight > 0, d->frame.motion.freshness, 1);
}

/* Returns this near the ground's height count as ground. */
KERNEL float ground_gate(const map_data *d, float noise, float weight) {
    /* New ground starts at the lowest return, on a slope that is not known yet. */
    float doubt = weight > 0 ? 1 / max_float(weight, 1e-6f) : 2 * noise + squared(0.1f * d->model.resolution);
    return min_float(GATE_SIGMAS * sqrtf(noise + doubt) + LEAST_GATE, 0.6f * obstacle_height(d));
}

#endif
