/* Records what stands or hangs above the ground. */
#ifndef RELIEF_KERNELS_VOXELS_H
#define RELIEF_KERNELS_VOXELS_H

#include "map/kernels/rays.h"
#include "map/kernels/support.h"

/* Evidence is counted in eighths of a ray that passes through the voxel. */
enum { ONE_RAY = 8, HIT_EVIDENCE = 4 * ONE_RAY, MOST_EVIDENCE = 12 * ONE_RAY, FAINT_EVIDENCE = ONE_RAY };

#define WELL_KNOWN (1 / (0.01f * 0.01f)) /* the weight of such ground */

PORTABLE float voxel_level(const frame *f, const voxel_column *c, int k) {
    return c->base + ((float)k + ((float)c->height[k] + 0.5f) / 256) * f->voxel_height;
}

/* Keeps the column's lowest voxel near the floor, moving by whole voxels. */
KERNEL void rebase_column(const frame *f, voxel_column *c, float floor) {
    if (!c->occupied) c->base = floor;
    int shift = (int)((floor - c->base) / f->voxel_height);
    if (shift == 0) return;
    voxel_column old = *c;
    c->base += (float)shift * f->voxel_height;
    c->occupied = c->solid = 0;
    for (int k = max_int(-shift, 0); k < COLUMN_VOXELS - max_int(shift, 0); k++) {
        c->occupied |= (old.occupied >> (k + shift) & 1) << k, c->solid |= (old.solid >> (k + shift) & 1) << k;
        c->height[k] = old.height[k + shift], c->evidence[k] = old.evidence[k + shift];
    }
}

KERNEL uint32_t widened(uint32_t voxels) { return voxels | voxels << 1 | voxels >> 1; }

/* The voxels that would stop the robot. */
KERNEL uint32_t in_the_way(const frame *f, uint32_t voxels) {
    return voxels & ((2u << (int)(f->limits.height / f->voxel_height)) - 1);
}

KERNEL void time_visit(const frame *f, voxel_column *c, int cell) {
    uint32_t stayed = c->dwell + (f->clock - c->last_hit);
    if (!in_the_way(f, c->occupied)) stayed = 0, c->worn = false, c->arrived = plane(f, WEIGHT)[cell] > WELL_KNOWN;
    c->dwell = (uint16_t)(stayed < UINT16_MAX ? stayed : UINT16_MAX), c->last_hit = f->clock;
}

/* Takes the cell's samples that `gauge` puts at least `least` above `floor`. */
KERNEL void mark_voxels(const frame *f, int x, int y, cell_gauge gauge, float floor, float least) {
    voxel_column *c = column_at(f, x, y);
    rebase_column(f, c, floor);
    uint64_t sums[COLUMN_VOXELS]; /* [heights : 36 | returns : 28] */
    uint32_t hit = 0, too_high = 0;
    float over_base = floor - c->base, quanta = 256 / f->voxel_height;
    for (const sample *s = first_sample(f, cell_index(f, x, y)); is_sample(f, s); s = next_sample(f, s)) {
        float height = gauged(gauge, s);
        if (height < least) continue;
        int fine = max_int((int)((height + over_base) * quanta), 0), k = fine >> 8;
        if (k >= COLUMN_VOXELS) {
            too_high += s->returns;
            continue;
        }
        sums[k] = (hit >> k & 1 ? sums[k] : 0) + ((uint64_t)(fine & 255) << 28 | 1) * s->returns;
        hit |= 1u << k;
    }
    count_dropped(f, tile_of(y), RELIEF_DROP_TOO_HIGH, too_high);
    if (!hit) return;
    if (in_the_way(f, hit)) time_visit(f, c, cell_index(f, x, y));

    uint32_t confirmed = widened(c->occupied) | widened(widened(c->solid));
    for (uint32_t left = hit; left; left &= left - 1) {
        int k = lowest_bit(left);
        uint32_t bit = 1u << k, returns = (uint32_t)sums[k] & 0xFFFFFFF;
        int height = (int)((float)(int64_t)(sums[k] >> 28) / (float)returns + 0.5f), evidence = 0;
        if (c->occupied & bit) height = (3 * c->height[k] + height + 1 + (k & 1)) / 4, evidence = c->evidence[k];
        c->height[k] = (uint8_t)height;
        float level = voxel_level(f, c, k);
        if (confirmed & bit ||
            is_supported(f, x, y,
                         max_float(level - SUPPORT_REACH, floor + max_float(0.9f * least, 0.4f * (level - floor))),
                         level + SUPPORT_REACH)) {
            c->solid |= bit;
            c->evidence[k] = (uint8_t)min_int(evidence + HIT_EVIDENCE, MOST_EVIDENCE);
        } else {
            c->evidence[k] = FAINT_EVIDENCE;
            count_dropped(f, tile_of(y), RELIEF_DROP_LONE, returns);
        }
    }
    c->occupied |= hit, c->hit = hit;
    shared_set_bits(f, &tile_at(f, tile_of(x), tile_of(y))->columns, bit_in_tile(x, y));
}

#endif
