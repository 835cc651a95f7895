/* The frame as a range image: the nearest return in each direction. Voxels are projected into it to be cleared. */
#ifndef RELIEF_KERNELS_REDUCE_RANGE_IMAGE_H
#define RELIEF_KERNELS_REDUCE_RANGE_IMAGE_H

#include "map/kernels/data.h"

/* A pixel holds 0 for no return, and otherwise a number that grows with nearness. */
KERNEL uint32_t inverse_order_of(float range) { return ~float_bits(range); }

/* Rises from 0 to 1 once round the circle. Unevenly, but it needs no trigonometry. */
KERNEL float bearing_of(float x, float y) {
    float share = y / (fabsf(x) + fabsf(y) + 1e-20f);
    return 0.25f * (x < 0 ? 3 - share : 1 + share);
}

KERNEL float lidar_image_column(float x, float y) { return bearing_of(x, y) * LIDAR_IMAGE_SIZE; }
KERNEL float lidar_image_row(float z, float range) { return (z / range + 1) * (0.5f * LIDAR_IMAGE_SIZE); }

enum { LIDAR_SECTORS = 32 };

/* An extra row after a lidar's image marks the sectors that had a return in this frame. */
KERNEL uint32_t *lidar_sectors_sampled(const map_data *d) {
    return d->scratch.range_image + LIDAR_IMAGE_SIZE * LIDAR_IMAGE_SIZE;
}

/* Brown-Conrady, on a ray at z = 1. */
PORTABLE void distort(const float k[5], float x, float y, float *seen_x, float *seen_y) {
    float r2 = x * x + y * y, radial = 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));
    *seen_x = x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x);
    *seen_y = y * radial + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y;
}

/* Where something appears in the range image, and how many pixels a metre across it takes there. */
typedef struct projection {
    float column, row, range, columns_per_metre, rows_per_metre;
} projection;

/* False if the sensor cannot see the point, which is given in its own frame. */
KERNEL bool project_point(const sensor_model *sensor, float x, float y, float z, projection *s) {
    s->range = sensor->is_camera ? z : sqrtf(x * x + y * y + z * z);
    if (s->range <= sensor->min_range || s->range > sensor->max_range) return false;
    float inverse = 1 / s->range;
    if (!sensor->is_camera) {
        s->column = lidar_image_column(x, y), s->row = lidar_image_row(z, s->range);
        s->columns_per_metre = (float)(LIDAR_IMAGE_SIZE / (2 * PI)) * inverse,
        s->rows_per_metre = 0.5f * LIDAR_IMAGE_SIZE * inverse;
        return true;
    }
    /* Far outside the image, a distortion polynomial folds back into it. */
    if ((x * x + y * y) * inverse * inverse > sensor->widest_ray) return false;
    float u, v, across = 1 / (float)sensor->block_width, down = 1 / (float)sensor->block_height;
    distort(sensor->distortion, x * inverse, y * inverse, &u, &v);
    s->column = (sensor->fx * u + sensor->cx + 0.5f) * across, s->row = (sensor->fy * v + sensor->cy + 0.5f) * down;
    s->columns_per_metre = sensor->fx * across * inverse, s->rows_per_metre = sensor->fy * down * inverse;
    return s->column >= 0 && s->column < (float)sensor->image_columns && s->row >= 0 &&
           s->row < (float)sensor->image_rows;
}

/* The same for a point at (x, y, z) metres from the eye, along the window's axes. */
KERNEL bool project_from_sensor(const map_data *d, float x, float y, float z, projection *s) {
    const float(*axes)[3] = d->scratch.placement->axes;
    return project_point(&d->frame.sensor, axes[0][0] * x + axes[0][1] * y + axes[0][2] * z,
                         axes[1][0] * x + axes[1][1] * y + axes[1][2] * z,
                         axes[2][0] * x + axes[2][1] * y + axes[2][2] * z, s);
}

#endif
