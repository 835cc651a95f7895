/* Reduces a depth image to one sample a voxel, through hash tables of the voxels that it reaches.
 * Each band of rows has a table and samples of its own, so that CPU threads share nothing.
 *
 * The mean reducer uses the map's voxels. A slot sums [returns : 26 | heights : 38] and [y : 32 | x : 32].
 * The centroid reducer uses voxels of the camera's own frame. A slot's `places` is the least of
 * [squared distance to the centre | x | y | z], 16 bits each, with the sign bit set so that it beats an empty slot's 0.
 */
#ifndef RELIEF_KERNELS_REDUCE_VOXEL_FILTER_H
#define RELIEF_KERNELS_REDUCE_VOXEL_FILTER_H

#include "map/kernels/reduce/depth.h"

enum {
    LEVEL_SHIFT = 2 * CELL_BITS,
    CELL_MASK = (1 << CELL_BITS) - 1,
    MIDDLE_LEVEL = 512,
    RISE_BITS = 11,
    RETURNS_SHIFT = 38
};

/* Keys up to KEPT are the fates of dropped returns; a voxel's key is larger. */
KERNEL uint32_t voxel_key(int x, int y, int level) { return (uint32_t)level << LEVEL_SHIFT | y << CELL_BITS | x; }

KERNEL voxel_slot *slot_for(const map_data *d, int band, uint32_t key) {
    int bits = d->frame.sensor.slot_bits;
    uint32_t last = (1u << bits) - 1, at = key * 0x9E3779B1u >> (32 - bits);
    for (;; at = (at + 1) & last) {
        uint32_t index = (band << bits) + at, held = shared_read(d->scratch.slot_keys + index);
        if (held == 0 && (held = band_claim(d->scratch.slot_keys + index, key)) == 0) {
            d->scratch.slots_taken[band * d->frame.sensor.band_blocks +
                                   shared_add(d, &d->scratch.counters->bands[band].slots, 1)] = index;
            return d->scratch.slots + index;
        }
        if (held == key) return d->scratch.slots + index;
    }
}

KERNEL void sum_means(const map_data *d, int band, const block_span *blocks, const return_span *span, int count,
                      uint32_t *dropped) {
    /* A span's sums fit two words: [heights : 21 | returns : 11] and [y : 16 | x : 16]. */
    uint32_t keys[RETURN_SPAN + 1], heights[RETURN_SPAN], places[RETURN_SPAN];
    window_transform l = window_transform_of(d);
    float quanta = (1 << RISE_BITS) / SAMPLE_HEIGHT;
    VECTORISED for (int i = 0; i < count; i++) {
        int x, y;
        float rise;
        int status = status_unless(span->status[i], locate(&l, span->x[i], span->y[i], span->z[i], &x, &y, &rise),
                                   RELIEF_DROP_OUTSIDE);
        uint32_t z = (uint32_t)(int)(rise * quanta + (MIDDLE_LEVEL << RISE_BITS)), kept = blocks->kept[i];
        keys[i] = status == KEPT ? voxel_key(x >> 8, y >> 8, (int)(z >> RISE_BITS)) : (uint32_t)status;
        heights[i] = (z << (32 - RISE_BITS) >> (21 - RISE_BITS) | 1) * kept;
        places[i] = (uint32_t)((y & 0xFC) << 14 | (x & 0xFC) >> 2) * kept;
    }
    keys[count] = KEPT;

    /* Neighbours mostly share a voxel. Running sums, noted where the key changes, merge them without a branch. */
    uint32_t heights_so_far = 0, places_so_far = 0;
    int runs = 0;
    for (int i = 0; i < count; i++) {
        uint32_t key = keys[i], ends = key != keys[i + 1];
        heights_so_far += heights[i], places_so_far += places[i];
        keys[runs] = key, heights[runs] = heights_so_far, places[runs] = places_so_far;
        runs += (int)ends;
    }
    heights_so_far = places_so_far = 0;
    for (int run = 0; run < runs; run++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.*): every run was written above */
        uint64_t height = heights[run] - heights_so_far, place = places[run] - places_so_far, returns = height & 0x7FF;
        heights_so_far = heights[run], places_so_far = places[run];
        if (keys[run] < KEPT) {
            dropped[keys[run]] += (uint32_t)returns;
            continue;
        }
        voxel_slot *slot = slot_for(d, band, keys[run]);
        band_add_wide(&slot->heights, returns << RETURNS_SHIFT | height >> 11);
        band_add_wide(&slot->places, place >> 16 << 32 | (place & 0xFFFF));
    }
}

KERNEL void keep_centroids(const map_data *d, int band, const block_span *blocks, const return_span *span, int count,
                           uint32_t *dropped) {
    float per_metre = 1 / d->model.resolution, middle = 1 << (CELL_BITS - 1);
    for (int i = 0; i < count; i++) {
        float at[3] = {span->x[i] * per_metre + middle, span->y[i] * per_metre + middle, span->z[i] * per_metre + 1};
        bool inside = min_float(at[0], at[1]) >= 0 && max_float(at[0], at[1]) < CELL_MASK && at[2] < 2 * MIDDLE_LEVEL;
        int status = status_unless(span->status[i], inside, RELIEF_DROP_OUTSIDE);
        if (status != KEPT) {
            dropped[status] += blocks->kept[i];
            continue;
        }
        uint64_t packed = 0;
        float distance2 = 0;
        UNROLLED for (int k = 0; k < 3; k++) {
            float within = at[k] - (float)(int)at[k];
            packed = packed << 16 | (uint32_t)(within * 65536);
            distance2 += squared(within - 0.5f);
        }
        voxel_slot *slot = slot_for(d, band, voxel_key((int)at[0], (int)at[1], (int)at[2]));
        band_add_wide(&slot->heights, (uint64_t)blocks->kept[i] << RETURNS_SHIFT);
        band_min_signed(&slot->places, (0x8000 | (uint64_t)(distance2 * 32768)) << 48 | packed);
    }
}

KERNEL int spans_in_band(const map_data *d, int band) {
    int rows = clamp_int(d->frame.sensor.image_rows - band * d->frame.sensor.band_rows, 0, d->frame.sensor.band_rows);
    return rows * divide_up(d->frame.sensor.image_columns, RETURN_SPAN);
}

KERNEL void reduce_blocks(const map_data *d, int band, int item) {
    int spans = divide_up(d->frame.sensor.image_columns, RETURN_SPAN),
        row = band * d->frame.sensor.band_rows + item / spans;
    int first = item % spans * RETURN_SPAN, count = min_int(RETURN_SPAN, d->frame.sensor.image_columns - first);
    block_span blocks;
    return_span span;
    uint32_t dropped[RELIEF_DROP_COUNT] = {0};

    if (d->frame.sensor.block_width == BLOCK_WIDTH)
        gather_blocks(d, row, first, count, &blocks);
    else
        gather_pixels(d, row, first, count, &blocks);
    deproject_blocks(d, row, first, count, &blocks, &span);
    mask_body(d, &span, count);
    if (d->frame.sensor.keeps_centroids)
        keep_centroids(d, band, &blocks, &span, count, dropped);
    else
        sum_means(d, band, &blocks, &span, count, dropped);

    dropped[RELIEF_DROP_INVALID] = count * d->frame.sensor.block_width * d->frame.sensor.block_height - blocks.readings;
    dropped[RELIEF_DROP_SPECKLE] = blocks.readings - blocks.agreeing;
    for (int cause = 0; cause <= RELIEF_DROP_SPECKLE; cause++)
        count_dropped(d, band, (relief_drop)cause, dropped[cause]);
}

KERNEL int slots_in_band(const map_data *d, int band) { return (int)d->scratch.counters->bands[band].slots; }

/* A camera's samples first wait, loose, at the start of the array. In place of a link they hold their cell. */
KERNEL sample *unlinked_sample(const map_data *d, int band, int item) {
    return d->scratch.samples + 1 + band * d->frame.sensor.band_blocks + item;
}
KERNEL int row_of_unlinked(const sample *s) { return (int)(s->next >> CELL_BITS); }
KERNEL int unlinked_capacity(const map_data *d) { return d->frame.sensor.bands * d->frame.sensor.band_blocks; }

/* Turns a slot into a loose sample, and empties it for the next frame. */
KERNEL void emit_sample(const map_data *d, int band, int item) {
    uint32_t index = d->scratch.slots_taken[band * d->frame.sensor.band_blocks + item],
             key = d->scratch.slot_keys[index];
    voxel_slot *slot = d->scratch.slots + index;
    int x = (int)(key & CELL_MASK), y = (int)(key >> CELL_BITS & CELL_MASK), level = (int)(key >> LEVEL_SHIFT);
    uint32_t returns = (uint32_t)(slot->heights >> RETURNS_SHIFT);
    uint64_t places = slot->places;
    float rise;
    bool inside = true;
    if (d->frame.sensor.keeps_centroids) {
        float middle = 1 << (CELL_BITS - 1), unit = 1.0f / 65536;
        window_transform l = window_transform_of(d);
        inside = locate(&l, ((float)x - middle + (float)(places >> 32 & 0xFFFF) * unit) * d->model.resolution,
                        ((float)y - middle + (float)(places >> 16 & 0xFFFF) * unit) * d->model.resolution,
                        ((float)level - 1 + (float)(places & 0xFFFF) * unit) * d->model.resolution, &x, &y, &rise);
    } else {
        float each = 1 / (float)returns,
              within = (float)(int64_t)(slot->heights & (((uint64_t)1 << RETURNS_SHIFT) - 1)) * each;
        rise = ((float)(level - MIDDLE_LEVEL) + (within + 0.5f) / (1 << RISE_BITS)) * SAMPLE_HEIGHT;
        x = x << 8 | (int)(4 * (float)(uint32_t)places * each + 2);
        y = y << 8 | (int)(4 * (float)(uint32_t)(places >> 32) * each + 2);
    }
    sample s = {d->scratch.placement->origin[2] + rise, voxel_key(x >> 8, y >> 8, 0),
                (uint16_t)(inside ? min_int((int)returns, UINT16_MAX) : 0), (uint8_t)x, (uint8_t)y};
    *unlinked_sample(d, band, item) = s;
    count_dropped(d, band, RELIEF_DROP_OUTSIDE, inside ? 0 : returns);
    d->scratch.slot_keys[index] = 0, slot->heights = slot->places = 0;
}

/* `place` is any number under unlinked_capacity that no other sample gets. */
KERNEL void link_sample(const map_data *d, const sample *loose, int place) {
    if (loose->returns)
        add_sample(d, (uint32_t)(unlinked_capacity(d) + place), (int)(loose->next & CELL_MASK), row_of_unlinked(loose),
                   *loose);
}

#endif
