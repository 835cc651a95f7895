/* Notes in a polar table how steeply each ray went down, and how far it got. ground/bounds.h reads the table.
 * A ray counts wherever it ends, so one that leaves the window or the sensor's range still bounds what it crossed. */
#ifndef RELIEF_KERNELS_REDUCE_RAYS_H
#define RELIEF_KERNELS_REDUCE_RAYS_H

#include "map/kernels/reduce/noise.h"
#include "map/kernels/reduce/range_image.h"
#include "map/kernels/reduce/returns.h"

/* It is added to a ray's descent, so that the sum is positive and sorts like its bits. */
#define DESCENT_OFFSET 8.0f

typedef struct ray_entry {
    int place;        /* In the table. */
    uint32_t descent; /* The bits of the metres that it falls in a metre, plus the offset. 0 for no ray. */
} ray_entry;

/* For a ray that surely reached `share` of the way to (x, y, z) metres from the sensor, along the window's axes. */
KERNEL ray_entry entry_for_ray(const map_data *d, float x, float y, float z, int column, float share) {
    float run = sqrtf(x * x + y * y);
    float rings = min_float(run * share * (1 / d->model.resolution), (float)d->frame.ray_rings);
    float descent = DESCENT_OFFSET - z / run;
    bool counts = (rings >= 1) & (descent > 0);
    ray_entry entry = {((int)blend(counts, rings, 1) - 1) * RAY_BEARINGS + column,
                       blend_bits(counts, float_bits(descent), 0)};
    return entry;
}

/* The share of its measured range that a ray has surely travelled. */
KERNEL float sure_share(const sensor_model *sensor, float range) { return 1 - 2 * range_sigma(sensor, range) / range; }

/* A camera has far more rays than the table has places, so its rows take turns. */
enum { RAY_ROWS = 60, RAY_COLUMNS = 96 };

KERNEL int camera_ray_spans(const map_data *d) {
    return min_int(d->frame.sensor.image_rows, RAY_ROWS) * divide_up(RAY_COLUMNS, RETURN_SPAN);
}

KERNEL void note_camera_rays(const map_data *d, int item) {
    const sensor_model *camera = &d->frame.sensor;
    const float(*axes)[3] = d->scratch.placement->axes;
    int rows = min_int(camera->image_rows, RAY_ROWS);
    int turn = (int)(d->frame.number % divide_up(camera->image_rows, rows));
    int row = min_int(item % rows * camera->image_rows / rows + turn, camera->image_rows - 1);
    int first = item / rows * RETURN_SPAN;
    int count = min_int(RETURN_SPAN, RAY_COLUMNS - first);
    int places[RETURN_SPAN];
    uint32_t descents[RETURN_SPAN];
    VECTORISED for (int i = 0; i < count; i++) {
        int column = (first + i) * (camera->image_columns - 1) / (RAY_COLUMNS - 1);
        block_ray ray = ray_of_block(camera, row, column);
        uint32_t pixel = d->scratch.range_image[row * camera->image_columns + column];
        bool is_valid = (pixel != 0) & (ray.x == ray.x);
        float depth = blend(is_valid, range_of_pixel(pixel), 1);
        float u = blend(is_valid, ray.x, 0);
        float v = blend(is_valid, ray.y, 0);
        float x = (axes[0][0] * u + axes[1][0] * v + axes[2][0]) * depth;
        float y = (axes[0][1] * u + axes[1][1] * v + axes[2][1]) * depth;
        float z = (axes[0][2] * u + axes[1][2] * v + axes[2][2]) * depth;
        ray_entry entry =
            entry_for_ray(d, x, y, z, bearing_column(x, y), blend(is_valid, sure_share(camera, depth), 0));
        places[i] = entry.place;
        descents[i] = entry.descent;
    }
    shared_max_each(d, d->scratch.ray_slopes, places, descents, count);
}

#endif
