/* Recognises the bins that have kept their range through a turn, and puts boxes around them. */
#ifndef RELIEF_KERNELS_BODY_RECOGNISE_H
#define RELIEF_KERNELS_BODY_RECOGNISE_H

#include "map/kernels/body/segments.h"
#include "map/kernels/reduce/noise.h"

KERNEL float kept_range(const body_bin *b) { return (float)b->range * (BODY_REACH / UINT8_MAX); }

KERNEL bool is_same_range(const map_data *d, const body_bin *b, uint32_t pixel) {
    float range = kept_range(b);
    float tolerance = max_float(0.5f * BODY_TOLERANCE(range), GATE_SIGMAS * range_sigma(&d->frame.sensor, range));
    return b->range && fabsf(body_pixel_range(pixel) - range) < tolerance;
}

/* What the settings keep off the map already needs no mask. */
KERNEL bool is_dropped_anyway(const map_data *d, body_point p, float range) {
    const sensor_model *sensor = &d->frame.sensor;
    bool is_dropped = status_at_range(sensor, sensor->is_camera ? p.z : range) != KEPT;
    for (int k = 0; k < d->model.robot.body_count; k++)
        is_dropped |= is_in_box(&d->model.robot.body[k], point_in_base(d, p));
    return is_dropped;
}

KERNEL void check_bin(const map_data *d, int bin, body_bin *b, uint32_t pixel) {
    float range = body_pixel_range(pixel);
    bool is_candidate = range < BODY_REACH && root_of(d, node_of(bin)) != WORLD_NODE &&
                        !is_dropped_anyway(d, return_in_bin(d, bin, pixel), range);
    if (is_candidate && is_same_range(d, b, pixel)) {
        b->age = (uint8_t)min_int(b->age + 1, BODY_POSES);
        b->misses = 0;
        if (b->age >= d->scratch.body->plan.needed_age) b->age = RECOGNISED;
    } else if (!pixel && b->age && b->misses < MAX_BODY_MISSES) {
        /* A scan may have no ray in the bin. */
        b->misses++;
    } else {
        body_bin fresh = {(uint8_t)(is_candidate ? range * (UINT8_MAX / BODY_REACH) + 0.5f : 0), 0, 0};
        *b = fresh;
    }
}

/* Something that passes in front of the part does not show that it has gone, unless that stays as the robot moves. */
KERNEL void watch_bin(const map_data *d, body_bin *b, uint32_t pixel) {
    if (is_same_range(d, b, pixel)) {
        b->misses = 0;
    } else if (d->scratch.body->plan.is_check || body_pixel_range(pixel) > kept_range(b)) {
        b->misses++;
    }
    body_bin empty = {0, 0, 0};
    if (b->misses > MAX_BODY_MISSES) *b = empty;
}

KERNEL int sector_of(const map_data *d, int bin) {
    enum { ACROSS = 4 };
    int row = bin / BODY_SIDE;
    int column = bin % BODY_SIDE;
    if (!d->frame.sensor.is_camera) return column * BODY_SECTORS / BODY_SIDE;
    return row * ACROSS / BODY_SIDE * ACROSS + column * ACROSS / BODY_SIDE;
}

/* A bin knows only its nearest return. The box also takes in what lies a little behind that, and beside it. */
KERNEL void enclose_bin(const map_data *d, int bin, float range) {
    shared_box *box = &body_of(d)->boxes[sector_of(d, bin)];
    float margin = BODY_TOLERANCE(range);
    body_point direction = point_in_bin(d, bin, BIN_CENTRE, 1);
    if (direction.z != direction.z) return;
    for (int k = 0; k < 3; k++) {
        float share = along_axis(d->scratch.body->plan.to_base[k], direction);
        float front = share * range;
        float back = share * (range + margin);
        shared_max(d, &box->faces[k], face_at(margin - min_float(front, back)));
        shared_max(d, &box->faces[k + 3], face_at(margin + max_float(front, back)));
    }
}

KERNEL void recognise_body_bin(const map_data *d, int bin) {
    body_bin *b = &body_of(d)->bins[bin];
    uint32_t pixel = d->scratch.body->pixels[bin];
    d->scratch.body->pixels[bin] = 0;
    if (b->age == RECOGNISED) {
        watch_bin(d, b, pixel);
    } else if (d->scratch.body->plan.is_check) {
        check_bin(d, bin, b, pixel);
    }
    if (b->age == RECOGNISED) enclose_bin(d, bin, kept_range(b));
}

#endif
