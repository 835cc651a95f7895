/* The Kalman filter for one cell's ground height, in information form. */
#ifndef RELIEF_KERNELS_GROUND_KALMAN_H
#define RELIEF_KERNELS_GROUND_KALMAN_H

#include "map/kernels/data.h"

typedef struct estimate {
    float height;
    float weight; /* The inverse of its variance. */
} estimate;

KERNEL estimate merged(estimate a, float height, float weight) {
    estimate both = {a.height + (height - a.height) * weight / (a.weight + weight),
                     min_float(a.weight + weight, 1 / squared(MIN_GROUND_SIGMA))};
    return both;
}

/* A cell's misfit is the running mean of its squared innovations, each over the variance that was expected of it.
 * It is 1 if the frames disagree just as much as their noise says. */
KERNEL float updated_misfit(float misfit, estimate ground, float height, float weight) {
    float gain = weight / (ground.weight + weight);
    float normalised = squared(height - ground.height) * ground.weight * gain;
    return misfit + (normalised - misfit) * gain;
}

KERNEL float freshness_for(const map_data *d, estimate ground) {
    return blend(ground.weight > 0, d->frame.motion.freshness, 1);
}

/* Returns this near the ground's height count as ground. */
KERNEL float ground_gate(const map_data *d, float noise, float weight) {
    /* New ground starts at the lowest return, on a slope that is not known yet. */
    float new_ground = 2 * noise + squared(UNKNOWN_GRADIENT * d->model.resolution);
    float doubt = weight > 0 ? 1 / max_float(weight, 1e-6f) : new_ground;
    return min_float(GATE_SIGMAS * sqrtf(noise + doubt) + MIN_GROUND_GATE, MAX_GROUND_GATE);
}

KERNEL void forget_ground(const map_data *d, int cell) {
    layer_of(d, GROUND)[cell] = 0;
    layer_of(d, WEIGHT)[cell] = 0;
    layer_of(d, MISFIT)[cell] = 0;
    layer_of(d, RIVAL)[cell] = 0;
    layer_of(d, RIVAL_WEIGHT)[cell] = 0;
}

#endif
