/* How much a sensor's returns can be trusted. */
#ifndef RELIEF_KERNELS_REDUCE_NOISE_H
#define RELIEF_KERNELS_REDUCE_NOISE_H

#include "map/kernels/align/place.h"

#define CAMERA_PIXELS_SHARING_NOISE 400.0f
#define LEAST_VARIANCE (0.001f * 0.001f)

KERNEL float range_sigma(const sensor_model *sensor, float range) {
    return sensor->noise_constant + sensor->noise_quadratic * range * range;
}

/* The variance in height of one return from ground with the given gradient, at (x, y, z) metres from the eye. */
KERNEL float height_variance(const map_data *d, float x, float y, float z, float gradient_x, float gradient_y) {
    const float *forward = d->scratch.placement->axes[2];
    float range2 = x * x + y * y + z * z + 1e-6f, depth = forward[0] * x + forward[1] * y + forward[2] * z;
    float measured2 = max_float(depth * depth, (d->frame.sensor.is_camera ? 0.1f : 1.0f) * range2);
    float sigma = d->frame.sensor.noise_constant + d->frame.sensor.noise_quadratic * measured2;
    /* Noise stretches a ray by a share of its length, and so lifts its end by that share of its drop to the ground. */
    float drop = z - gradient_x * x - gradient_y * y;
    return squared(sigma * drop) / measured2 + squared(d->frame.sensor.noise_angular) * range2 + LEAST_VARIANCE;
}

/* What one frame's returns in a cell are worth, in independent returns. Neighbouring pixels share most of their noise,
 * and any number of returns share the frame's errors. */
KERNEL float independent_returns(const map_data *d, uint32_t returns) {
    if (!d->frame.sensor.is_camera) return min_float((float)returns, 6);
    return min_float(sqrtf((float)returns / CAMERA_PIXELS_SHARING_NOISE), 2);
}

/* Heights are summed as integers, so that the order of a cell's samples does not matter. */
typedef struct height_sum {
    int64_t total;
    uint32_t returns;
} height_sum;

#define HEIGHT_QUANTA 65536.0f

KERNEL void add_height(height_sum *sum, float height, uint32_t returns) {
    sum->total += (int64_t)(int)(height * HEIGHT_QUANTA) * returns;
    sum->returns += returns;
}

KERNEL float mean_height(height_sum sum) { return (float)sum.total / ((float)sum.returns * HEIGHT_QUANTA); }

/* Carries a cell's samples along the ground's gradient to its centre, and measures them from some level there. */
typedef struct tangent_plane {
    float level, per_x, per_y;
} tangent_plane;

KERNEL tangent_plane tangent_plane_at(const map_data *d, int cell, float level) {
    float fine = d->model.resolution / 256;
    tangent_plane tangent = {level, layer_of(d, TREAD_X)[cell] * fine, layer_of(d, TREAD_Y)[cell] * fine};
    return tangent;
}

KERNEL float height_over(tangent_plane tangent, const sample *s) {
    return s->z - tangent.level - tangent.per_x * ((float)s->x - 127.5f) - tangent.per_y * ((float)s->y - 127.5f);
}

#endif
