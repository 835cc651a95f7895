/* From a scan's fields to attributes. It runs after the scan has been mapped, so it knows which surface a point is on,
 * and where the alignment has put it. */
#ifndef RELIEF_KERNELS_ATTRIBUTES_POINTS_H
#define RELIEF_KERNELS_ATTRIBUTES_POINTS_H

#include "map/kernels/align/place.h"
#include "map/kernels/attributes/window.h"
#include "map/kernels/reduce/cloud.h"

KERNEL uint32_t *first_points_at(const attribute_job *job, int tile_x, int tile_y, int place) {
    size_t cell = (size_t)(tile_y * job->map->model.tiles + tile_x) * TILE_CELLS + place;
    return job->scratch.first_points + cell * ATTRIBUTE_LEVELS;
}

/* Returns what the word held before. */
KERNEL uint32_t shared_swap(const map_data *d, uint32_t *word, uint32_t value) {
#ifndef __CUDACC__
    if (d->model.threaded) return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);
#endif
    (void)d;
    return band_swap(word, value);
}

KERNEL void link_point(const attribute_job *job, uint32_t point, int x, int y, float z) {
    const map_data *d = job->map;
    attribute_level level = level_of_point(heights_at(d, x, y), z, d->model.resolution);
    if (level == ATTRIBUTE_LEVELS) return;
    uint32_t next = shared_swap(d, first_points_at(job, tile_of(x), tile_of(y), place_in_tile(x, y)) + level, point);
    job->scratch.next_points[point] = next;
    if (!next) shared_set_bits(d, &marks_at(job, tile_of(x), tile_of(y))->touched, bit_in_tile(x, y));
}

KERNEL int spans_of_scan(const attribute_job *job) { return divide_up(job->map->frame.input.count, RETURN_SPAN); }

/* The points are screened and placed as in sample_points. */
KERNEL void link_points(const attribute_job *job, int item) {
    const map_data *d = job->map;
    const frame_input *input = &d->frame.input;
    int first = item * RETURN_SPAN;
    int count = min_int(RETURN_SPAN, input->count - first);
    const uint8_t *points = input->data + (size_t)first * input->stride;
    return_span span;
    read_points(d, points, count, &span);
    mask_body(d, &span, count);
    mask_learnt_body(d, &span, count);
    if (input->time_format != RELIEF_TIME_NONE) deskew(d, points, &span, count);

    int x[RETURN_SPAN];
    int y[RETURN_SPAN];
    float z[RETURN_SPAN];
    window_transform transform = window_transform_of(d);
    float sensor_z = d->scratch.placement->origin[2];
    VECTORISED for (int i = 0; i < count; i++) {
        bool is_inside = locate(&transform, span.x[i], span.y[i], span.z[i], &x[i], &y[i], &z[i]);
        span.status[i] = status_unless(span.status[i], is_inside, RELIEF_DROP_OUTSIDE);
        z[i] += sensor_z - correction_at(d, (float)x[i] * (1.0f / 256), (float)y[i] * (1.0f / 256));
    }
    for (int i = 0; i < count; i++)
        if (span.status[i] == KEPT) link_point(job, (uint32_t)(first + i + 1), x[i] >> 8, y[i] >> 8, z[i]);
}

KERNEL uint64_t cells_with_points(const attribute_job *job, int tile_x, int tile_y) {
    return marks_at(job, tile_x, tile_y)->touched;
}

KERNEL void fuse_points(const attribute_job *job, int tile_x, int tile_y, int place) {
    int ring = ring_tile(job, tile_x, tile_y);
    uint32_t *first = first_points_at(job, tile_x, tile_y, place);
    for (int level = 0; level < ATTRIBUTE_LEVELS; level++) {
        if (!first[level]) continue;
        for (int attribute = 0; attribute < job->state.count; attribute++) {
            point_list list = {first[level], job->scratch.next_points, job->fields[attribute]};
            if (!list.field.values) continue;
            add_record(job, ring, attribute, (attribute_level)level, place,
                       gather_points(job->state.models[attribute], &list));
        }
        mark_filled(job, ring, (attribute_level)level, place);
        first[level] = 0;
    }
}

#endif
