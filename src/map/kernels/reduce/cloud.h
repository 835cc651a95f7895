/* From a lidar's points to samples. A scan has about as many points as voxels, so each point is its own sample,
 * and the mean of a voxel is taken when its cell is fused. */
#ifndef RELIEF_KERNELS_REDUCE_CLOUD_H
#define RELIEF_KERNELS_REDUCE_CLOUD_H

#include "map/kernels/reduce/coverage.h"
#include "map/kernels/reduce/deskew.h"

PORTABLE float float_at(const uint8_t *bytes) {
    float value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

KERNEL void read_points(const uint8_t *points, size_t stride, size_t x, size_t y, size_t z, int count,
                        return_span *span) {
    for (int i = 0; i < count; i++, points += stride)
        span->x[i] = float_at(points + x), span->y[i] = float_at(points + y), span->z[i] = float_at(points + z);
}

KERNEL int point_spans(const map_data *d, int band) { return (void)band, divide_up(d->frame.input.count, RETURN_SPAN); }

KERNEL void sample_points(const map_data *d, int band, int item) {
    const frame_input *input = &d->frame.input;
    int first = item * RETURN_SPAN, count = min_int(RETURN_SPAN, input->count - first);
    const uint8_t *points = input->data + (size_t)first * input->stride;
    prefetch_bytes(points + count * input->stride, min_int(RETURN_SPAN, input->count - first - count) * input->stride);
    return_span span;
    const size_t *at = input->xyz_offsets;
    /* The commonest layout is spelt out, so that it is read a vector at a time. */
    if (input->stride == 16 && at[0] == 0 && at[1] == 4 && at[2] == 8)
        read_points(points, 16, 0, 4, 8, count, &span);
    else
        read_points(points, input->stride, at[0], at[1], at[2], count, &span);
    VECTORISED for (int i = 0; i < count; i++) {
        float range = sqrtf(span.x[i] * span.x[i] + span.y[i] * span.y[i] + span.z[i] * span.z[i]);
        span.status[i] =
            (range > 0) & (range < INFINITY) ? status_at_range(&d->frame.sensor, range) : (int)RELIEF_DROP_INVALID;
    }
    note_beams(d, &span, count);
    mask_body(d, &span, count);
    if (input->time_format != RELIEF_TIME_NONE) deskew(d, points, &span, count);
    draw_returns(d, &span, count);

    int x[RETURN_SPAN], y[RETURN_SPAN], kept[RETURN_SPAN], kept_count = 0;
    float rise[RETURN_SPAN], eye = d->scratch.placement->origin[2];
    window_transform l = window_transform_of(d);
    VECTORISED for (int i = 0; i < count; i++) span.status[i] = status_unless(
        span.status[i], locate(&l, span.x[i], span.y[i], span.z[i], &x[i], &y[i], &rise[i]), RELIEF_DROP_OUTSIDE);
    for (int cause = 0; cause <= RELIEF_DROP_OUTSIDE; cause++) {
        uint32_t returns = 0;
        VECTORISED for (int i = 0; i < count; i++) returns += span.status[i] == cause;
        count_dropped(d, band, (relief_drop)cause, returns);
    }
    for (int i = 0; i < count; i++)
        kept[kept_count] = i, kept_count += span.status[i] == KEPT;
    for (int k = 0; k < kept_count; k++) {
        int i = kept[k];
        sample s = {eye + rise[i], 0, 1, (uint8_t)x[i], (uint8_t)y[i]};
        add_sample(d, (uint32_t)(first + k), x[i] >> 8, y[i] >> 8, s);
    }
}

#endif
