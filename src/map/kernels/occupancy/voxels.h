/* Records the returns from what stands or hangs above the ground. */
#ifndef RELIEF_KERNELS_OCCUPANCY_VOXELS_H
#define RELIEF_KERNELS_OCCUPANCY_VOXELS_H

#include "map/kernels/occupancy/support.h"
#include "map/kernels/trace.h"

/* The raw height of a place in a voxel, given in 256ths. */
PORTABLE float height_in_voxel(const map_data *d, const voxel_column *c, int k, int place) {
    return c->base + ((float)k + ((float)place + 0.5f) / 256) * d->model.voxel_height;
}

PORTABLE float voxel_bottom(const map_data *d, const voxel_column *c, int k) {
    return height_in_voxel(d, c, k, c->voxels[k].low);
}

PORTABLE float voxel_top(const map_data *d, const voxel_column *c, int k) {
    return height_in_voxel(d, c, k, c->voxels[k].high);
}

PORTABLE void free_voxel(voxel_column *c, int k) {
    voxel_record empty = {0, 0, 0, 0, 0};
    c->voxels[k] = empty;
    c->occupied &= (uint16_t) ~(1u << k);
    c->solid &= c->occupied;
}

/* Keeps the column's base near the floor, by moving it whole voxels. */
PORTABLE void rebase_column(const map_data *d, voxel_column *c, float floor) {
    if (!c->occupied) c->base = floor;
    int shift = (int)clamp_float((floor - c->base) / d->model.voxel_height, -COLUMN_VOXELS, COLUMN_VOXELS);
    if (shift == 0) return;
    voxel_column old = *c;
    memset(c, 0, sizeof *c);
    c->base = shift * shift < COLUMN_VOXELS * COLUMN_VOXELS ? old.base + (float)shift * d->model.voxel_height : floor;
    for (int k = max_int(-shift, 0); k < COLUMN_VOXELS - max_int(shift, 0); k++) {
        c->occupied |= (uint16_t)((old.occupied >> (k + shift) & 1) << k);
        c->solid |= (uint16_t)((old.solid >> (k + shift) & 1) << k);
        c->voxels[k] = old.voxels[k + shift];
    }
}

PORTABLE bool is_within_column(const map_data *d, float floor, float height) {
    return height < floor + COLUMN_VOXELS * d->model.voxel_height;
}

/* Makes the column solid from one height to another, as if it had been seen well. */
PORTABLE void fill_column(const map_data *d, voxel_column *c, float floor, float low, float high) {
    rebase_column(d, c, floor);
    float quanta = 256 / d->model.voxel_height;
    int first = (int)clamp_float((low - c->base) * quanta, 0, 256 * COLUMN_VOXELS - 1);
    int last = (int)clamp_float((high - c->base) * quanta, 0, 256 * COLUMN_VOXELS - 1);
    for (int k = first >> 8; k <= last >> 8; k++) {
        voxel_record seen = {(uint8_t)max_int(first - 256 * k, 0), (uint8_t)min_int(last - 256 * k, 255), SURE_HITS, 0,
                             0};
        if (c->solid >> k & 1) {
            seen.low = (uint8_t)min_int(seen.low, c->voxels[k].low);
            seen.high = (uint8_t)max_int(seen.high, c->voxels[k].high);
        }
        c->voxels[k] = seen;
        c->occupied |= (uint16_t)(1u << k);
        c->solid |= (uint16_t)(1u << k);
    }
}

/* Moves the upper end of an extent. A return near the end is the same surface with other noise, and is averaged in. */
KERNEL int moved_end(int end, int measured, int noise) {
    if (measured > end + noise) return measured;
    return measured < end - noise ? end : end + (measured - end + (measured > end ? 2 : -2)) / 4;
}

/* One frame's returns in a voxel. */
typedef struct voxel_hit {
    int low, high; /* In 256ths of the voxel. */
    uint32_t returns;
} voxel_hit;

KERNEL void add_hit(const map_data *d, voxel_record *v, voxel_hit hit) {
    if (v->hits) {
        int noise = (int)(SURFACE_NOISE * 256 / d->model.voxel_height);
        hit.high = moved_end(v->high, hit.high, noise);
        hit.low = min_int(-moved_end(-v->low, -hit.low, noise), hit.high);
    }
    v->low = (uint8_t)hit.low;
    v->high = (uint8_t)hit.high;
    int hits = v->hits + min_int((int)hit.returns, MAX_RAYS_A_FRAME);
    int passes = v->passes + v->misses / MISS_PARTS;
    /* Halving both keeps their ratio, and lets it follow a change. */
    int halved = hits + passes > MAX_COUNTED_RAYS;
    v->hits = (uint8_t)((hits + halved) >> halved);
    v->passes = (uint8_t)(passes >> halved);
    v->misses = 0;
}

/* One frame's returns in a column. */
typedef struct column_hits {
    voxel_hit *voxels; /* COLUMN_VOXELS of them. Only those in `hit` hold anything. */
    uint32_t hit;      /* A bit for each voxel. */
    uint32_t too_high; /* Returns above the last voxel. */
    int samples, sum_x, sum_y;
} column_hits;

/* Takes a sample that lies `height` over the floor. The column must have been rebased to that. */
KERNEL void gather_hit(const map_data *d, const voxel_column *c, column_hits *hits, const sample *s, float floor,
                       float height) {
    int fine = max_int((int)((height + floor - c->base) * (256 / d->model.voxel_height)), 0);
    int k = fine >> 8;
    if (k >= COLUMN_VOXELS) {
        hits->too_high += s->returns;
        if (is_traced(d)) trace_drop(d, s, RELIEF_DROP_TOO_HIGH);
        return;
    }
    if (is_traced(d)) trace_above_ground(d, s, k);
    voxel_hit none = {255, 0, 0};
    voxel_hit before = hits->hit >> k & 1 ? hits->voxels[k] : none;
    voxel_hit after = {min_int(before.low, fine & 255), max_int(before.high, fine & 255), before.returns + s->returns};
    hits->voxels[k] = after;
    hits->hit |= 1u << k;
    hits->samples++;
    hits->sum_x += s->x;
    hits->sum_y += s->y;
}

KERNEL void mark_voxels(const map_data *d, int x, int y, const column_hits *hits, float floor) {
    layer_of(d, FLOOR)[cell_index(d, x, y)] = floor;
    count_dropped(d, tile_of(y), RELIEF_DROP_TOO_HIGH, hits->too_high);
    if (!hits->hit) return;

    voxel_column *c = column_at(d, x, y);
    for (uint32_t left = hits->hit; left; left &= left - 1) {
        int k = lowest_bit(left);
        voxel_hit own = hits->voxels[k];
        /* Returns that lie close above each other come from one thing, which fills the space between them. */
        if (hits->hit << 1 >> k & 1 && own.low < hits->voxels[k - 1].high) own.low = 0;
        add_hit(d, &c->voxels[k], own);
        if (!c->solid && own.returns == 1) count_if_clutter(d, x, y, floor, voxel_top(d, c, k));
    }
    c->occupied |= (uint16_t)hits->hit;
    c->hit = (uint16_t)hits->hit;
    c->offset[0] = (int8_t)(hits->sum_x / hits->samples - 128);
    c->offset[1] = (int8_t)(hits->sum_y / hits->samples - 128);
    shared_set_bits(d, &tile_at(d, tile_of(x), tile_of(y))->columns, bit_in_tile(x, y));
}

#endif
