/* The frame as a range image, which holds the nearest return in each direction.
 *
 * A camera's has a pixel for each block of its own image. A lidar's is level with the map, so that a column of voxels
 * lies in one column of pixels. That one is stored column by column, and each pixel also says exactly how steep its ray
 * was. */
#ifndef RELIEF_KERNELS_REDUCE_RANGE_IMAGE_H
#define RELIEF_KERNELS_REDUCE_RANGE_IMAGE_H

#include "map/kernels/data.h"

/* A pixel holds 0 for no return, and otherwise a number that grows as the range shrinks. */
KERNEL uint32_t inverse_order_of(float range) { return ~float_bits(range); }
KERNEL float range_of_pixel(uint32_t pixel) { return float_from_bits(~pixel); }

/* ---- Lidars ---- */

/* Rises from 0 to 1 once round the circle. It does so unevenly, but needs no trigonometry. */
KERNEL float bearing_of(float x, float y) {
    float share = y / (fabsf(x) + fabsf(y) + 1e-20f);
    return 0.25f * (x < 0 ? 3 - share : 1 + share);
}

/* The column of a lidar's range image, and of the table of rays, for a direction in the window's frame. */
KERNEL int bearing_column(float x, float y) { return (int)(bearing_of(x, y) * RAY_BEARINGS) & (RAY_BEARINGS - 1); }

/* The unit vector that has a given bearing. */
KERNEL void direction_of_bearing(float bearing, float *x, float *y) {
    bool faces_back = bearing > 0.5f;
    float share = faces_back ? 3 - 4 * bearing : 4 * bearing - 1;
    float along = 1 - fabsf(share);
    float scale = 1 / sqrtf(along * along + share * share);
    *x = (faces_back ? -along : along) * scale;
    *y = share * scale;
}

/* A ray's row in 256ths of a row, from the sine of its elevation. */
KERNEL int fine_row_of(float sine) {
    return (int)clamp_float((sine + 1) * (128.0f * LIDAR_IMAGE_ROWS), 0, 256 * LIDAR_IMAGE_ROWS - 1);
}

/* The last byte of a lidar's pixel is the ray's place within its row. */
KERNEL uint32_t lidar_pixel(float range, int fine_row) { return (inverse_order_of(range) & ~255u) | (fine_row & 255); }

KERNEL uint32_t *lidar_column(const map_data *d, int column) {
    return d->scratch.range_image + column * LIDAR_IMAGE_ROWS;
}

/* After the last column comes the furthest return of each, as a pixel. */
KERNEL uint32_t *furthest_returns(const map_data *d) { return lidar_column(d, RAY_BEARINGS); }

/* Which of the BEAM_BINS a ray belongs to, from the sine of its elevation in the lidar's own frame. */
KERNEL int beam_bin_of(float sine) { return (int)clamp_float((sine + 1) * (0.5f * BEAM_BINS), 0, BEAM_BINS - 1); }

/* ---- Cameras ---- */

/* At z = 1. It is NaN for a block that the lens model does not reach. */
typedef struct block_ray {
    float x, y;
} block_ray;

KERNEL block_ray ray_of_block(const sensor_model *camera, int row, int column) {
    int at = row * camera->ray_pitch + column;
    block_ray ray = {camera->ray_x[at], camera->ray_y[at] + camera->row_ray_y[row]};
    return ray;
}

/* The Brown-Conrady model, on a ray at z = 1. */
PORTABLE void distort(const float k[5], float x, float y, float *seen_x, float *seen_y) {
    float r2 = x * x + y * y;
    float radial = 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));
    *seen_x = x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x);
    *seen_y = y * radial + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y;
}

/* Where a point appears in a camera's range image. That may be outside the image. */
typedef struct projection {
    float column, row;
    float depth;
} projection;

/* Takes a point at (x, y, z) metres from the camera, along the window's axes. False if it is out of range. */
KERNEL bool project_point(const map_data *d, float x, float y, float z, projection *p) {
    const sensor_model *camera = &d->frame.sensor;
    const float(*axes)[3] = d->scratch.placement->axes;
    p->depth = axes[2][0] * x + axes[2][1] * y + axes[2][2] * z;
    if (p->depth <= camera->min_range || p->depth > camera->max_range) return false;
    float inverse = 1 / p->depth;
    float ray_x = (axes[0][0] * x + axes[0][1] * y + axes[0][2] * z) * inverse;
    float ray_y = (axes[1][0] * x + axes[1][1] * y + axes[1][2] * z) * inverse;
    /* Far outside the image, a distortion polynomial folds back into it. */
    if (ray_x * ray_x + ray_y * ray_y > camera->widest_ray) return false;
    float u;
    float v;
    distort(camera->distortion, ray_x, ray_y, &u, &v);
    p->column = (camera->fx * u + camera->cx + 0.5f) / (float)camera->block_width;
    p->row = (camera->fy * v + camera->cy + 0.5f) / (float)camera->block_height;
    return true;
}

KERNEL bool is_in_image(const sensor_model *camera, float column, float row) {
    return column >= 0 && column < (float)camera->image_columns && row >= 0 && row < (float)camera->image_rows;
}

KERNEL uint32_t camera_pixel(const map_data *d, float column, float row) {
    return d->scratch.range_image[(int)row * d->frame.sensor.image_columns + (int)column];
}

#endif
