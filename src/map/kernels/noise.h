/* How much a sensor's returns can be trusted. */
#ifndef RELIEF_KERNELS_NOISE_H
#define RELIEF_KERNELS_NOISE_H

#include "map/kernels/place.h"

#define CAMERA_PIXELS_SHARING_NOISE 400.0f
#define LEAST_VARIANCE (0.001f * 0.001f)

KERNEL float range_sigma(const sensor_model *sensor, float range) {
    return sensor->noise_constant + sensor->noise_quadratic * range * range;
}

/* The variance in height of one return from ground with the given gradient, at (x, y, z) metres from the eye. */
KERNEL float height_variance(const frame *f, float x, float y, float z, float gradient_x, float gradient_y) {
    const float *forward = f->placed->axes[2];
    float range2 = x * x + y * y + z * z + 1e-6f, depth = forward[0] * x + forward[1] * y + forward[2] * z;
    float measured2 = max_float(depth * depth, (f->sensor.is_camera ? 0.1f : 1.0f) * range2);
    float sigma = f->sensor.noise_constant + f->sensor.noise_quadratic * measured2;
    /* Noise stretches a ray by a share of its length, and so lifts its end by that share of its drop to the ground. */
    float drop = z - gradient_x * x - gradient_y * y;
    return squared(sigma * drop) / measured2 + squared(f->sensor.noise_angular) * range2 + LEAST_VARIANCE;
}

/* What one frame's returns in a cell are worth, in independent returns. Neighbouring pixels share most of their noise,
 * and any number of returns share the frame's errors. */
KERNEL float independent_returns(const frame *f, uint32_t returns) {
    if (!f->sensor.is_camera) return min_float((float)returns, 6);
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
typedef struct cell_gauge {
    float level, per_x, per_y;
} cell_gauge;

KERNEL cell_gauge gauge_at(const frame *f, int cell, float level) {
    float fine = f->resolution / 256;
    cell_gauge gauge = {level, plane(f, TREAD_X)[cell] * fine, plane(f, TREAD_Y)[cell] * fine};
    return gauge;
}

KERNEL float gauged(cell_gauge gauge, const sample *s) {
    return s->z - gauge.level - gauge.per_x * ((float)s->x - 127.5f) - gauge.per_y * ((float)s->y - 127.5f);
}

#endif
