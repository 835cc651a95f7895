/* Sorts a frame's returns into the bins of body.h, and keeps the nearest in each.
 * A lidar's bins go by bearing and elevation in its own frame. A camera's are rectangles of its image. */
#ifndef RELIEF_KERNELS_BODY_BINS_H
#define RELIEF_KERNELS_BODY_BINS_H

#include "map/kernels/reduce/range_image.h"
#include "map/kernels/reduce/returns.h"

/* A pixel is 0 for no return. Otherwise it is [nearness : 16 | row : 8 | column : 8], with the place in the bin. */
#define BODY_PIXEL_UNIT 0.002f
enum { BIN_CENTRE = 128 << 8 | 128 };

KERNEL uint32_t body_pixel(float range, int fine_row, int fine_column) {
    uint32_t nearness = UINT16_MAX - (uint32_t)(int)min_float(range * (1 / BODY_PIXEL_UNIT), UINT16_MAX - 1);
    return nearness << 16 | (uint32_t)(fine_row & 255) << 8 | (uint32_t)(fine_column & 255);
}

KERNEL float body_pixel_range(uint32_t pixel) { return (float)(UINT16_MAX - (pixel >> 16)) * BODY_PIXEL_UNIT; }

KERNEL float kept_range(const body_bin *b) { return (float)b->range * (BODY_REACH / UINT8_MAX); }

/* Metres, in the sensor's frame unless it says otherwise. */
typedef struct body_point {
    float x, y, z;
} body_point;

KERNEL float along_axis(const float axis[3], body_point p) { return axis[0] * p.x + axis[1] * p.y + axis[2] * p.z; }
KERNEL float squared_length(body_point p) { return p.x * p.x + p.y * p.y + p.z * p.z; }

/* A point's place along one of the window's axes, from the sensor. */
KERNEL float along_window(const map_data *d, int axis, body_point p) {
    const float(*axes)[3] = d->scratch.placement->axes;
    return axes[0][axis] * p.x + axes[1][axis] * p.y + axes[2][axis] * p.z;
}

KERNEL body_point point_in_base(const map_data *d, body_point p) {
    const body_plan *plan = &d->scratch.body->plan;
    vector origin = d->frame.sensor.position;
    body_point in_base = {along_axis(plan->to_base[0], p) + (float)origin.x,
                          along_axis(plan->to_base[1], p) + (float)origin.y,
                          along_axis(plan->to_base[2], p) + (float)origin.z};
    return in_base;
}

KERNEL bool is_in_box(const relief_box *box, body_point p) {
    return (p.x >= box->min[0]) & (p.x <= box->max[0]) & (p.y >= box->min[1]) & (p.y <= box->max[1]) &
           (p.z >= box->min[2]) & (p.z <= box->max[2]);
}

/* The rows or columns of a camera's blocks that one row or column of bins covers. */
typedef struct block_run {
    int first, count;
} block_run;

KERNEL block_run blocks_of_bin(int place, int blocks) {
    int first = place * blocks / BODY_SIDE;
    block_run run = {first, max_int((place + 1) * blocks / BODY_SIDE - first, 1)};
    return run;
}

/* The point at `range` in the direction that the lower half of a pixel gives. */
KERNEL body_point point_in_bin(const map_data *d, int bin, uint32_t pixel, float range) {
    const sensor_model *sensor = &d->frame.sensor;
    int row = bin / BODY_SIDE;
    int column = bin % BODY_SIDE;
    int fine_row = (int)(pixel >> 8 & 255);
    int fine_column = (int)(pixel & 255);
    if (sensor->is_camera) {
        block_run rows = blocks_of_bin(row, sensor->image_rows);
        block_run columns = blocks_of_bin(column, sensor->image_columns);
        block_ray ray = ray_of_block(sensor, rows.first + fine_row * rows.count / 256,
                                     columns.first + fine_column * columns.count / 256);
        float depth = range / sqrtf(1 + squared(ray.x) + squared(ray.y));
        body_point seen = {ray.x * depth, ray.y * depth, depth};
        return seen;
    }
    float sine = ((float)(256 * row + fine_row) + 0.5f) / (128 * BODY_SIDE) - 1;
    float run = range * sqrtf(1 - sine * sine);
    float x;
    float y;
    direction_of_bearing(((float)(256 * column + fine_column) + 0.5f) / (256 * BODY_SIDE), &x, &y);
    body_point scanned = {x * run, y * run, sine * range};
    return scanned;
}

KERNEL body_point return_in_bin(const map_data *d, int bin, uint32_t pixel) {
    return point_in_bin(d, bin, pixel, body_pixel_range(pixel));
}

/* Between checks, the bins serve only to notice that a masked part has gone. */
KERNEL int watched_bins(const map_data *d) {
    const body_plan *plan = &d->scratch.body->plan;
    return plan->is_check || plan->box_count ? BODY_BINS : 0;
}

/* A camera's bins are narrow, and need no slices. */
KERNEL void note_slice(const map_data *d, int bin, uint32_t pixel) {
    float range = kept_range(&body_of(d)->bins[bin]);
    float slice = (body_pixel_range(pixel) - range) / BODY_TOLERANCE(range);
    if (slice < 0 || slice >= BODY_SLICES) return;
    shared_set_bits(d, d->scratch.body->slices + bin / 8, (uint64_t)1 << (bin % 8 * BODY_SLICES + (int)slice));
}

/* It must come before deskewing, since the body moves with the lidar. */
KERNEL void bin_lidar_returns(const map_data *d, const return_span *span, int count) {
    if (!watched_bins(d)) return;
    int bins[RETURN_SPAN];
    uint32_t pixels[RETURN_SPAN];
    VECTORISED for (int i = 0; i < count; i++) {
        bool is_valid = span->status[i] != RELIEF_DROP_INVALID;
        body_point p = {blend(is_valid, span->x[i], 1), blend(is_valid, span->y[i], 0), blend(is_valid, span->z[i], 0)};
        float range = sqrtf(squared_length(p));
        int fine_row = (int)clamp_float((p.z / range + 1) * (128 * BODY_SIDE), 0, 256 * BODY_SIDE - 1);
        int fine_column = (int)(bearing_of(p.x, p.y) * (256 * BODY_SIDE)) & (256 * BODY_SIDE - 1);
        bins[i] = (fine_row >> 8) * BODY_SIDE + (fine_column >> 8);
        pixels[i] = blend_bits(is_valid, body_pixel(range, fine_row, fine_column), 0);
    }
    shared_max_each(d, d->scratch.body->pixels, bins, pixels, count);
    if (!d->scratch.body->plan.is_check) return;
    const body_bin *kept = body_of(d)->bins;
    for (int i = 0; i < count; i++)
        if (kept[bins[i]].range) note_slice(d, bins[i], pixels[i]);
}

KERNEL uint32_t nearest_camera_return(const map_data *d, int bin) {
    const sensor_model *camera = &d->frame.sensor;
    block_run rows = blocks_of_bin(bin / BODY_SIDE, camera->image_rows);
    block_run columns = blocks_of_bin(bin % BODY_SIDE, camera->image_columns);
    const uint32_t *pixels = d->scratch.range_image + rows.first * camera->image_columns + columns.first;
    /* A pixel carries its place along, so that finding the nearest takes no branch. The first of equals wins. */
    uint64_t best = 0;
    for (int row = 0; row < rows.count; row++) {
        for (int column = 0; column < columns.count; column++) {
            uint64_t pixel = pixels[row * camera->image_columns + column];
            uint64_t placed = pixel << 32 | ~(uint32_t)(row << 16 | column);
            best = placed > best ? placed : best;
        }
    }
    uint32_t nearest = (uint32_t)(best >> 32);
    if (!nearest) return 0;
    int nearest_row = (int)(~best >> 16 & 0xFFFF);
    int nearest_column = (int)(~best & 0xFFFF);
    block_ray ray = ray_of_block(camera, rows.first + nearest_row, columns.first + nearest_column);
    float stretch = sqrtf(1 + squared(ray.x) + squared(ray.y));
    if (stretch != stretch) return 0;
    return body_pixel(range_of_pixel(nearest) * stretch, (256 * nearest_row + 128) / rows.count,
                      (256 * nearest_column + 128) / columns.count);
}

KERNEL void fill_body_bin(const map_data *d, int bin) {
    body_scratch *scratch = d->scratch.body;
    if (!scratch->plan.is_check && body_of(d)->bins[bin].age != RECOGNISED) return;
    if (d->frame.sensor.is_camera) scratch->pixels[bin] = nearest_camera_return(d, bin);
    if (!scratch->plan.is_check) return;
    d->scratch.body_parents[bin] = 0;
    if (!scratch->pixels[bin]) return;
    float depth = -along_window(d, 2, return_in_bin(d, bin, scratch->pixels[bin]));
    if (depth > 0) shared_max(d, &scratch->deepest, float_bits(depth));
}

/* Masks the returns in the boxes that have been learnt. Like any others, they still hide what lies behind them. */
KERNEL void mask_learnt_body(const map_data *d, return_span *span, int count) {
    const body_plan *plan = &d->scratch.body->plan;
    if (!plan->box_count) return;
    float x[RETURN_SPAN];
    float y[RETURN_SPAN];
    float z[RETURN_SPAN];
    int inside = 0;
    VECTORISED for (int i = 0; i < count; i++) {
        body_point seen = {span->x[i], span->y[i], span->z[i]};
        body_point p = point_in_base(d, seen);
        x[i] = p.x;
        y[i] = p.y;
        z[i] = p.z;
        inside += is_in_box(&plan->bounds, p);
    }
    for (int k = 0; k < plan->box_count && inside; k++) {
        relief_box box = plan->boxes[k];
        VECTORISED for (int i = 0; i < count; i++) {
            body_point p = {x[i], y[i], z[i]};
            span->status[i] = status_unless(span->status[i], !is_in_box(&box, p), RELIEF_DROP_BODY);
        }
    }
}

#endif
