/* Reduces a depth image to one sample a voxel, through hash tables of the voxels that it reaches.
 * Each band of rows has a table and samples of its own, so that CPU threads share nothing.
 *
 * The mean reducer uses the map's voxels. A slot sums [returns : 26 | heights : 38] and [y : 32 | x : 32].
 * The centroid reducer uses voxels of the camera's own frame. A slot's `places` is the least of
 * [squared distance to the centre | x | y | z], 16 bits each, with the sign bit set so that it beats an empty slot's 0.
 */
#ifndef RELIEF_KERNELS_REDUCE_VOXEL_FILTER_H
#define RELIEF_KERNELS_REDUCE_VOXEL_FILTER_H

#include "map/kernels/body/bins.h"
#include "map/kernels/reduce/depth.h"
#include "map/kernels/reduce/reach.h"
#include "map/kernels/trace.h"

enum {
    LEVEL_SHIFT = 2 * CELL_BITS, /* A voxel's key is [level | y | x]. */
    CELL_MASK = (1 << CELL_BITS) - 1,
    MIDDLE_LEVEL = 512, /* The level of the sensor's own height. */
    RISE_BITS = 11,     /* Bits of a height within its voxel. */
    RETURNS_SHIFT = 38
};

/* A key under KEPT is the relief_drop of a dropped return. A voxel's key is larger. */
KERNEL uint32_t voxel_key(int x, int y, int level) { return (uint32_t)level << LEVEL_SHIFT | y << CELL_BITS | x; }

/* A camera's samples first wait, unlinked, at the start of the array. In place of a link they hold their slot,
 * and once they are emitted, their cell. */
KERNEL sample *unlinked_sample(const map_data *d, int band, int item) {
    return d->scratch.samples + 1 + band * d->frame.sensor.band_blocks + item;
}

/* The first slot to try. Fibonacci hashing places each group of voxels, and its slots then share cache lines. */
KERNEL uint32_t home_slot(const map_data *d, uint32_t key) {
    uint32_t hash = (key & ~voxel_key(3, 3, 0)) * 0x9E3779B1u;
    uint32_t group = (uint32_t)((uint64_t)hash * ((uint32_t)d->frame.sensor.slot_count / SLOT_GROUP) >> 32);
    return group * SLOT_GROUP + (key >> CELL_BITS & 3) * 4 + (key & 3);
}

/* Finds or claims the voxel's slot in the band's table. A slot that is new gets the band's next unlinked sample. */
KERNEL voxel_slot *slot_for(const map_data *d, int band, uint32_t key, uint32_t home) {
    uint32_t slot_count = (uint32_t)d->frame.sensor.slot_count;
    for (uint32_t at = home;; at = (at + SLOT_STEP) % slot_count) {
        uint32_t index = band * slot_count + at;
        uint32_t held = band_claim(d->scratch.slot_keys + index, key);
        if (min_uint32(held, held ^ key) != 0) continue; /* It is neither empty nor this voxel's. */
        band_append_if(held == 0, unlinked_sample(d, band, 0), &d->scratch.counters->bands[band].slots, index);
        return d->scratch.slots + index;
    }
}

/* Adds each block to the sums of its voxel. */
KERNEL void sum_means(const map_data *d, int band, const block_span *blocks, const return_span *span, int count,
                      uint32_t *dropped) {
    uint32_t keys[RETURN_SPAN + 1];
    uint32_t homes[RETURN_SPAN];
    /* A span's sums fit one word: [y : 16 | x : 16 | heights : 21 | returns : 11], with x and y in 64ths. */
    uint64_t sums[RETURN_SPAN];
    window_transform transform = window_transform_of(d);
    float steps_per_metre = (1 << RISE_BITS) / SAMPLE_HEIGHT;
    VECTORISED for (int i = 0; i < count; i++) {
        int x;
        int y;
        float rise;
        int status =
            status_unless(span->status[i], locate(&transform, span->x[i], span->y[i], span->z[i], &x, &y, &rise),
                          RELIEF_DROP_OUTSIDE);
        uint32_t z = (uint32_t)(int)(rise * steps_per_metre + (MIDDLE_LEVEL << RISE_BITS));
        uint32_t kept = blocks->kept[i];
        keys[i] = status == KEPT ? voxel_key(x >> 8, y >> 8, (int)(z >> RISE_BITS)) : (uint32_t)status;
        homes[i] = home_slot(d, keys[i]);
        uint32_t heights = (z << (32 - RISE_BITS) >> (21 - RISE_BITS) | 1) * kept;
        uint32_t places = (uint32_t)((y & 0xFC) << 14 | (x & 0xFC) >> 2) * kept;
        sums[i] = (uint64_t)places << 32 | heights;
    }
    keys[count] = RELIEF_DROP_INVALID;

    /* Neighbours mostly share a voxel, and so form a run. Running sums, read where the runs end, merge them without a
     * branch. Invalid blocks add nothing, so they need no run of their own. */
    uint32_t is_end[RETURN_SPAN];
    VECTORISED for (int i = 0; i < count; i++) {
        is_end[i] = (keys[i] != keys[i + 1]) & (keys[i] != RELIEF_DROP_INVALID);
    }
    uint32_t ends[RETURN_SPAN];
    uint32_t runs = 0;
    uint64_t so_far = 0;
    UNROLLED for (int i = 0; i < count; i++) {
        so_far += sums[i];
        sums[i] = so_far;
        ends[runs] = (uint32_t)i;
        runs += is_end[i];
    }
    so_far = 0;
    for (uint32_t run = 0; run < runs; run++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.*): every run was written above. */
        uint32_t end = ends[run];
        uint64_t sum = sums[end] - so_far;
        uint64_t returns = sum & 0x7FF;
        so_far = sums[end];
        if (keys[end] < KEPT) {
            dropped[keys[end]] += (uint32_t)returns;
            continue;
        }
        voxel_slot *slot = slot_for(d, band, keys[end], homes[end]);
        band_add_wide(&slot->heights, returns << RETURNS_SHIFT | (uint32_t)sum >> 11);
        band_add_wide(&slot->places, sum >> 48 << 32 | (sum >> 32 & 0xFFFF));
    }
}

/* Keeps the point that lies nearest to each voxel's centre. */
KERNEL void keep_centroids(const map_data *d, int band, const block_span *blocks, const return_span *span, int count,
                           uint32_t *dropped) {
    float per_metre = 1 / d->model.resolution;
    float middle = 1 << (CELL_BITS - 1);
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
        uint32_t key = voxel_key((int)at[0], (int)at[1], (int)at[2]);
        voxel_slot *slot = slot_for(d, band, key, home_slot(d, key));
        band_add_wide(&slot->heights, (uint64_t)blocks->kept[i] << RETURNS_SHIFT);
        band_min_signed(&slot->places, (0x8000 | (uint64_t)(distance2 * 32768)) << 48 | packed);
    }
}

/* A block that has readings but keeps none of them is speckle. */
KERNEL void trace_blocks(const map_data *d, const block_span *blocks, const return_span *span, int first, int count) {
    for (int i = first_traced(d, first); i < count; i += d->frame.trace.stride) {
        traced_return *traced = trace_return(d, span, first, i);
        if (blocks->nearest[i] < NO_DEPTH && !blocks->kept[i]) traced->status = RELIEF_DROP_SPECKLE;
    }
}

KERNEL int spans_in_band(const map_data *d, int band) {
    int rows = clamp_int(d->frame.sensor.image_rows - band * d->frame.sensor.band_rows, 0, d->frame.sensor.band_rows);
    return rows * divide_up(d->frame.sensor.image_columns, RETURN_SPAN);
}

/* An item is a span of blocks in one row. */
KERNEL void reduce_blocks(const map_data *d, int band, int item) {
    int spans = divide_up(d->frame.sensor.image_columns, RETURN_SPAN);
    int row = band * d->frame.sensor.band_rows + item / spans;
    int first = item % spans * RETURN_SPAN;
    int count = min_int(RETURN_SPAN, d->frame.sensor.image_columns - first);
    block_span blocks;
    return_span span;
    uint32_t dropped[RELIEF_DROP_COUNT] = {0};

    if (d->frame.sensor.block_width == BLOCK_WIDTH)
        gather_blocks(d, row, first, count, &blocks);
    else
        gather_pixels(d, row, first, count, &blocks);
    deproject_blocks(d, row, first, count, &blocks, &span);
    mask_body(d, &span, count);
    mask_learnt_body(d, &span, count);
    count_reaches(d, band, &span, row * d->frame.sensor.image_columns + first, count);
    if (is_traced(d)) trace_blocks(d, &blocks, &span, row * d->frame.sensor.image_columns + first, count);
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

KERNEL int row_of_unlinked(const sample *s) { return (int)(s->next >> CELL_BITS); }
KERNEL int unlinked_capacity(const map_data *d) { return d->frame.sensor.bands * d->frame.sensor.band_blocks; }

/* Turns a slot into an unlinked sample, and empties it for the next frame. */
KERNEL void emit_sample(const map_data *d, int band, int item) {
    uint32_t index = unlinked_sample(d, band, item)->next;
    uint32_t key = d->scratch.slot_keys[index];
    voxel_slot *slot = d->scratch.slots + index;
    int x = (int)(key & CELL_MASK);
    int y = (int)(key >> CELL_BITS & CELL_MASK);
    int level = (int)(key >> LEVEL_SHIFT);
    uint32_t returns = (uint32_t)(slot->heights >> RETURNS_SHIFT);
    uint64_t places = slot->places;
    float rise;
    bool inside = true;
    if (d->frame.sensor.keeps_centroids) {
        float middle = 1 << (CELL_BITS - 1);
        float unit = 1.0f / 65536;
        window_transform transform = window_transform_of(d);
        inside = locate(&transform, ((float)x - middle + (float)(places >> 32 & 0xFFFF) * unit) * d->model.resolution,
                        ((float)y - middle + (float)(places >> 16 & 0xFFFF) * unit) * d->model.resolution,
                        ((float)level - 1 + (float)(places & 0xFFFF) * unit) * d->model.resolution, &x, &y, &rise);
    } else {
        float per_return = 1 / (float)returns;
        float within = (float)(int64_t)(slot->heights & (((uint64_t)1 << RETURNS_SHIFT) - 1)) * per_return;
        rise = ((float)(level - MIDDLE_LEVEL) + (within + 0.5f) / (1 << RISE_BITS)) * SAMPLE_HEIGHT;
        /* From the mean in 64ths to 256ths, in the middle of its step. */
        x = x << 8 | (int)(4 * (float)(uint32_t)places * per_return + 2);
        y = y << 8 | (int)(4 * (float)(uint32_t)(places >> 32) * per_return + 2);
    }
    sample s = {d->scratch.placement->origin[2] + rise, voxel_key(x >> 8, y >> 8, 0),
                (uint16_t)(inside ? min_int((int)returns, UINT16_MAX) : 0), (uint8_t)x, (uint8_t)y};
    *unlinked_sample(d, band, item) = s;
    count_dropped(d, band, RELIEF_DROP_OUTSIDE, inside ? 0 : returns);
    d->scratch.slot_keys[index] = 0;
    slot->heights = 0;
    slot->places = 0;
}

/* `place` is any number under unlinked_capacity that no other sample gets. */
KERNEL void link_sample(const map_data *d, const sample *unlinked, int place) {
    if (unlinked->returns)
        add_sample(d, (uint32_t)(unlinked_capacity(d) + place), (int)(unlinked->next & CELL_MASK),
                   row_of_unlinked(unlinked), *unlinked);
}

#endif
