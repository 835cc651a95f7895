/* Recognises the bins that have kept their range through a turn, and puts boxes around them. */
#ifndef RELIEF_KERNELS_BODY_RECOGNISE_H
#define RELIEF_KERNELS_BODY_RECOGNISE_H

#include "map/kernels/body/segments.h"
#include "map/kernels/reduce/noise.h"

KERNEL bool is_same_range(const map_data *d, const body_bin *b, uint32_t pixel) {
    float range = kept_range(b);
    float tolerance = max_float(0.5f * BODY_TOLERANCE(range), GATE_SIGMAS * range_sigma(&d->frame.sensor, range));
    return b->range && fabsf(body_pixel_range(pixel) - range) < tolerance;
}

/* A rigid part keeps its range in most of its bins. A hedge that is followed does so in a few, by chance. */
KERNEL void vote_body_bin(const map_data *d, int bin) {
    uint32_t pixel = d->scratch.body->pixels[bin];
    if (body_pixel_range(pixel) >= BODY_REACH) return;
    uint32_t root = root_of(d, node_of(bin));
    if (root == WORLD_NODE) return;
    const body_bin *b = &body_of(d)->bins[bin];
    bool is_steady = b->age > 0 && is_same_range(d, b, pixel);
    shared_add(d, parent_of(d, root), (is_steady ? 1u : UINT32_MAX) << VOTE_SHIFT);
}

/* One steady bin alone is no majority. */
KERNEL bool is_rigid(const map_data *d, uint32_t root) { return (int16_t)(*parent_of(d, root) >> VOTE_SHIFT) > 1; }

/* What the settings keep off the map already needs no mask. */
KERNEL bool is_dropped_anyway(const map_data *d, body_point p, float range) {
    const sensor_model *sensor = &d->frame.sensor;
    bool is_dropped = status_at_range(sensor, sensor->is_camera ? p.z : range) != KEPT;
    for (int k = 0; k < d->model.robot.body_count; k++)
        is_dropped |= is_in_box(&d->model.robot.body[k], point_in_base(d, p));
    return is_dropped;
}

/* Gives this frame's slices of a bin, and leaves them zeroed. */
KERNEL uint8_t take_slices(const map_data *d, int bin) {
    uint64_t *word = d->scratch.body->slices + bin / 8;
    int shift = bin % 8 * BODY_SLICES;
    uint8_t slices = (uint8_t)(shared_read_wide(word) >> shift);
    if (slices) shared_clear_bits(d, word, (uint64_t)slices << shift);
    return slices;
}

KERNEL float start_of_slice(float range, int slice) { return range + (float)slice * BODY_TOLERANCE(range); }

/* Leaves out the slices that hold something else, such as the ground that shows past the part's edge. */
KERNEL uint8_t slices_of_part(const map_data *d, int bin, const body_bin *b) {
    body_point front = point_in_bin(d, bin, BIN_CENTRE, kept_range(b));
    int count = 1;
    while (count < BODY_SLICES &&
           is_one_object(d, front, point_in_bin(d, bin, BIN_CENTRE, start_of_slice(kept_range(b), count + 1))))
        count++;
    return (uint8_t)(b->slices & ((1 << count) - 1));
}

KERNEL void check_bin(const map_data *d, int bin, body_bin *b, uint32_t pixel, uint8_t slices) {
    float range = body_pixel_range(pixel);
    uint32_t root = range < BODY_REACH ? root_of(d, node_of(bin)) : (uint32_t)WORLD_NODE;
    bool is_candidate = root != WORLD_NODE && !is_dropped_anyway(d, return_in_bin(d, bin, pixel), range);
    if (is_candidate && is_same_range(d, b, pixel)) {
        b->age = (uint8_t)min_int(b->age + 1, BODY_POSES);
        b->slices &= slices;
        if (b->age < d->scratch.body->plan.needed_age || !is_rigid(d, root)) return;
        b->age = RECOGNISED;
        b->slices = slices_of_part(d, bin, b);
    } else {
        body_bin fresh = {(uint8_t)(is_candidate ? range * (UINT8_MAX / BODY_REACH) + 0.5f : 0), 0, 0, UINT8_MAX};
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
    body_bin empty = {0, 0, 0, 0};
    if (b->misses > MAX_BODY_MISSES) *b = empty;
}

KERNEL int sector_of(const map_data *d, int bin) {
    enum { ACROSS = 4 };
    int row = bin / BODY_SIDE;
    int column = bin % BODY_SIDE;
    if (!d->frame.sensor.is_camera) return column * BODY_SECTORS / BODY_SIDE;
    return row * ACROSS / BODY_SIDE * ACROSS + column * ACROSS / BODY_SIDE;
}

/* The box takes in the bin from its nearest return to the end of its last slice, with a margin all round. */
KERNEL void enclose_bin(const map_data *d, int bin, const body_bin *b) {
    float range = kept_range(b);
    int slices = 1;
    while (b->slices >> slices)
        slices++;
    shared_box *box = &body_of(d)->boxes[sector_of(d, bin)];
    float margin = BODY_TOLERANCE(range);
    body_point direction = point_in_bin(d, bin, BIN_CENTRE, 1);
    if (direction.z != direction.z) return;
    for (int k = 0; k < 3; k++) {
        float share = along_axis(d->scratch.body->plan.to_base[k], direction);
        float front = share * range;
        float back = share * start_of_slice(range, slices);
        shared_max(d, &box->faces[k], face_at(margin - min_float(front, back)));
        shared_max(d, &box->faces[k + 3], face_at(margin + max_float(front, back)));
    }
}

KERNEL void recognise_body_bin(const map_data *d, int bin) {
    body_bin *b = &body_of(d)->bins[bin];
    uint32_t pixel = d->scratch.body->pixels[bin];
    d->scratch.body->pixels[bin] = 0;
    uint8_t slices = take_slices(d, bin);
    if (b->age == RECOGNISED) {
        watch_bin(d, b, pixel);
    } else if (d->scratch.body->plan.is_check) {
        check_bin(d, bin, b, pixel, slices);
    }
    if (b->age == RECOGNISED) enclose_bin(d, bin, b);
}

#endif
