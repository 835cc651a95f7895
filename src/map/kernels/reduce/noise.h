/* How much a sensor's returns can be trusted, and how the returns in a cell are averaged. */
#ifndef RELIEF_KERNELS_REDUCE_NOISE_H
#define RELIEF_KERNELS_REDUCE_NOISE_H

#include "map/kernels/align/place.h"

/* The share of a normal distribution that lies within one sigma. */
#define WITHIN_ONE_SIGMA 0.683f

KERNEL float range_sigma(const sensor_model *sensor, float range) {
    return sensor->noise_constant + sensor->noise_quadratic * range * range;
}

/* The share of the far noise scale, and not the near one, that applies at a squared range. */
KERNEL float far_share(const map_data *d, float range2) {
    float middle = d->frame.sensor.is_camera ? CAMERA_MIDDLE_RANGE : LIDAR_MIDDLE_RANGE;
    return range2 / (range2 + middle * middle);
}

/* The variance in height of one return from ground with the given gradient, at (x, y, z) metres from the sensor.
 * It is the sensor's model, scaled by what its frames have shown so far. */
KERNEL float height_variance(const map_data *d, float x, float y, float z, float gradient_x, float gradient_y) {
    const sensor_model *sensor = &d->frame.sensor;
    const sensor_placement *placement = d->scratch.placement;
    const float *forward = placement->axes[2];
    float range2 = x * x + y * y + z * z + MIN_HEIGHT_VARIANCE;
    float depth = forward[0] * x + forward[1] * y + forward[2] * z;
    /* A camera measures depth, and a lidar range. The floor keeps a point beside the camera from dividing by zero. */
    float measured2 = max_float(depth * depth, (sensor->is_camera ? 0.1f : 1.0f) * range2);
    float sigma = sensor->noise_constant + sensor->noise_quadratic * measured2;
    /* Noise stretches a ray by a share of its length, and so lifts its end by that share of its drop to the ground. */
    float drop = z - gradient_x * x - gradient_y * y;
    float model = squared(sigma * drop) / measured2 + squared(sensor->noise_angular) * range2 + MIN_HEIGHT_VARIANCE;
    const float *scale = placement->noise_scale;
    return model * (scale[0] + (scale[1] - scale[0]) * far_share(d, range2));
}

/* What one frame's returns in a cell are worth, in independent returns. Neighbouring pixels share most of their noise,
 * and any number of returns share the frame's errors. */
KERNEL float independent_returns(const map_data *d, uint32_t returns) {
    if (!d->frame.sensor.is_camera) return min_float((float)returns, MAX_INDEPENDENT_POINTS);
    return min_float(sqrtf((float)returns / PIXELS_SHARING_NOISE), MAX_INDEPENDENT_PATCHES);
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

/* A plane through a cell, with the ground's gradient. Heights over it do not depend on where in the cell they lie. */
typedef struct tangent_plane {
    float level;        /* Its height at the cell's centre. */
    float per_x, per_y; /* Its rise over a 256th of a cell. */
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
