/* From a lidar's points to samples. A scan has about as many points as voxels, so each point is its own sample,
 * and the mean of a voxel is taken when its cell is fused. */
#ifndef RELIEF_KERNELS_REDUCE_CLOUD_H
#define RELIEF_KERNELS_REDUCE_CLOUD_H

#include "map/kernels/body/bins.h"
#include "map/kernels/reduce/coverage.h"
#include "map/kernels/reduce/deskew.h"
#include "map/kernels/reduce/reach.h"
#include "map/kernels/trace.h"

/* `x`, `y` and `z` are bytes into a point. */
KERNEL void read_coordinates(const uint8_t *points, size_t stride, size_t x, size_t y, size_t z, int count,
                             return_span *span) {
    for (int i = 0; i < count; i++) {
        const uint8_t *point = points + (size_t)i * stride;
        span->x[i] = float_at(point + x);
        span->y[i] = float_at(point + y);
        span->z[i] = float_at(point + z);
    }
}

/* Fills the span, and drops the points that are invalid or out of range. */
KERNEL void read_points(const map_data *d, const uint8_t *points, int count, return_span *span) {
    const frame_input *input = &d->frame.input;
    const size_t *offsets = input->xyz_offsets;
    /* The commonest layout is spelt out, so that it is read a vector at a time. */
    if (input->stride == 16 && offsets[0] == 0 && offsets[1] == 4 && offsets[2] == 8) {
        read_coordinates(points, 16, 0, 4, 8, count, span);
    } else {
        read_coordinates(points, input->stride, offsets[0], offsets[1], offsets[2], count, span);
    }
    VECTORISED for (int i = 0; i < count; i++) {
        float range = sqrtf(span->x[i] * span->x[i] + span->y[i] * span->y[i] + span->z[i] * span->z[i]);
        bool is_valid = (range > 0) & (range < INFINITY);
        span->status[i] = is_valid ? status_at_range(&d->frame.sensor, range) : (int)RELIEF_DROP_INVALID;
    }
}

KERNEL void count_dropped_points(const map_data *d, int band, const return_span *span, int count) {
    for (int cause = 0; cause <= RELIEF_DROP_OUTSIDE; cause++) {
        uint32_t returns = 0;
        VECTORISED for (int i = 0; i < count; i++) { returns += span->status[i] == cause; }
        count_dropped(d, band, (relief_drop)cause, returns);
    }
}

/* Makes a sample of each point that is still kept and lies in view. `first` is the span's place in the scan. */
KERNEL void add_samples(const map_data *d, return_span *span, int first, int count) {
    int x[RETURN_SPAN];
    int y[RETURN_SPAN];
    float rise[RETURN_SPAN];
    window_transform transform = window_transform_of(d);
    VECTORISED for (int i = 0; i < count; i++) {
        bool is_inside = locate(&transform, span->x[i], span->y[i], span->z[i], &x[i], &y[i], &rise[i]);
        span->status[i] = status_unless(span->status[i], is_inside, RELIEF_DROP_OUTSIDE);
    }

    /* The kept points are listed first, since a branch for each point would often be mispredicted. */
    int kept[RETURN_SPAN];
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
        kept[kept_count] = i;
        kept_count += span->status[i] == KEPT;
    }
    float sensor_z = d->scratch.placement->origin[2];
    for (int k = 0; k < kept_count; k++) {
        int i = kept[k];
        sample s = {sensor_z + rise[i], 0, 1, (uint8_t)x[i], (uint8_t)y[i]};
        add_sample(d, (uint32_t)(first + k), x[i] >> 8, y[i] >> 8, s);
    }
    if (is_traced(d)) trace_points(d, span, first, count, kept, kept_count);
}

KERNEL int point_spans(const map_data *d, int band) {
    (void)band;
    return divide_up(d->frame.input.count, RETURN_SPAN);
}

KERNEL void sample_points(const map_data *d, int band, int item) {
    const frame_input *input = &d->frame.input;
    int first = item * RETURN_SPAN;
    int count = min_int(RETURN_SPAN, input->count - first);
    const uint8_t *points = input->data + (size_t)first * input->stride;
    prefetch_bytes(points + count * input->stride, min_int(RETURN_SPAN, input->count - first - count) * input->stride);

    return_span span;
    read_points(d, points, count, &span);
    /* Beams and the robot's body keep their place on the lidar, so they are looked for before deskewing. */
    note_beams(d, &span, count);
    bin_lidar_returns(d, &span, count);
    mask_body(d, &span, count);
    mask_learnt_body(d, &span, count);
    count_reaches(d, band, &span, first, count);
    if (input->time_format != RELIEF_TIME_NONE) deskew(d, points, &span, count);
    draw_returns(d, &span, count);
    add_samples(d, &span, first, count);
    count_dropped_points(d, band, &span, count);
}

#endif
