/* Draws a lidar's range image, and learns where the lidar has beams and at which ranges it answers.
 * Only there can its silence mean open air. */
#ifndef RELIEF_KERNELS_REDUCE_COVERAGE_H
#define RELIEF_KERNELS_REDUCE_COVERAGE_H

#include "map/kernels/reduce/rays.h"

KERNEL int range_image_spans(const map_data *d, int band) {
    (void)d;
    (void)band;
    return RAY_BEARINGS * LIDAR_IMAGE_ROWS / RETURN_SPAN;
}

KERNEL void clear_range_image(const map_data *d, int band, int item) {
    (void)band;
    memset(d->scratch.range_image + item * RETURN_SPAN, 0, RETURN_SPAN * sizeof(uint32_t));
}

/* Every real return hides what lies behind it, even one that is not mapped. */
KERNEL void draw_returns(const map_data *d, const return_span *span, int count) {
    const float(*axes)[3] = d->scratch.placement->axes;
    frame_statistics *statistics = d->scratch.statistics;
    int image_places[RETURN_SPAN];
    int ray_places[RETURN_SPAN];
    uint32_t pixels[RETURN_SPAN];
    uint32_t descents[RETURN_SPAN];
    uint32_t nearest = 0;
    uint32_t rays = 0;
    VECTORISED for (int i = 0; i < count; i++) {
        bool is_valid = span->status[i] != RELIEF_DROP_INVALID;
        float u = blend(is_valid, span->x[i], 1);
        float v = blend(is_valid, span->y[i], 0);
        float w = blend(is_valid, span->z[i], 0);
        float x = axes[0][0] * u + axes[1][0] * v + axes[2][0] * w;
        float y = axes[0][1] * u + axes[1][1] * v + axes[2][1] * w;
        float z = axes[0][2] * u + axes[1][2] * v + axes[2][2] * w;
        float range = sqrtf(x * x + y * y + z * z);
        int column = bearing_column(x, y);
        int fine_row = fine_row_of(z / range);
        image_places[i] = column * LIDAR_IMAGE_ROWS + (fine_row >> 8);
        pixels[i] = blend_bits(is_valid, lidar_pixel(range, fine_row), 0);
        ray_entry entry = entry_for_ray(d, x, y, z, column, blend(is_valid, sure_share(&d->frame.sensor, range), 0));
        ray_places[i] = entry.place;
        descents[i] = entry.descent;
        nearest = max_uint32(nearest, blend_bits(span->status[i] == KEPT, pixels[i], 0));
        rays += is_valid;
    }
    shared_max_each(d, d->scratch.range_image, image_places, pixels, count);
    shared_max_each(d, d->scratch.ray_slopes, ray_places, descents, count);
    shared_max(d, &statistics->nearest_return, nearest);
    shared_add(d, &statistics->rays, rays);
}

/* It must come before deskewing, which moves points off their beams. */
KERNEL void note_beams(const map_data *d, const return_span *span, int count) {
    int bins[RETURN_SPAN];
    VECTORISED for (int i = 0; i < count; i++) {
        float range = sqrtf(span->x[i] * span->x[i] + span->y[i] * span->y[i] + span->z[i] * span->z[i]);
        bins[i] = span->status[i] != RELIEF_DROP_INVALID ? beam_bin_of(span->z[i] / range) : BEAM_BINS;
    }
    for (int i = 0; i < count; i++)
        shared_store(d->scratch.statistics->has_beam + bins[i], 1);
}

KERNEL int range_image_columns(const map_data *d, int band) {
    (void)d;
    (void)band;
    return RAY_BEARINGS;
}

KERNEL void summarise_bearing(const map_data *d, int band, int column) {
    (void)band;
    const uint32_t *pixels = lidar_column(d, column);
    uint32_t furthest = 0;
    uint32_t filled = 0;
    /* Negating turns the order round, and leaves "no return" at zero. */
    VECTORISED for (int row = 0; row < LIDAR_IMAGE_ROWS; row++) {
        furthest = max_uint32(furthest, 0 - pixels[row]);
        filled += pixels[row] != 0;
    }
    furthest_returns(d)[column] = 0 - furthest;
    shared_add(d, &d->scratch.statistics->filled_pixels, filled);
}

KERNEL int beam_words(const map_data *d) { return d->frame.sensor.is_camera ? 0 : BEAM_BINS / 32; }

/* Adds this frame's beams to those that the lidar is known to have. */
KERNEL void remember_beams(const map_data *d, int word) {
    frame_statistics *statistics = d->scratch.statistics;
    sensor_experience *experience = experience_of(d);
    uint32_t beams = 0;
    for (int bit = 0; bit < 32; bit++)
        beams |= statistics->has_beam[32 * word + bit] << bit;
    experience->beams[word] |= beams;
    shared_add(d, &statistics->beam_bins, (uint32_t)count_bits(beams));
    if (word == 0) experience->nearest_return = max_uint32(experience->nearest_return, statistics->nearest_return);
}

#endif
