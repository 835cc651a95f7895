/* Records what stands or hangs above the ground. */
#ifndef RELIEF_KERNELS_OCCUPANCY_VOXELS_H
#define RELIEF_KERNELS_OCCUPANCY_VOXELS_H

#include "map/kernels/ground/bounds.h"
#include "map/kernels/occupancy/support.h"

/* Evidence is counted in eighths of a ray that passes through the voxel. */
enum { ONE_RAY = 8, HIT_EVIDENCE = 4 * ONE_RAY, MOST_EVIDENCE = 12 * ONE_RAY, FAINT_EVIDENCE = ONE_RAY };

#define WELL_KNOWN (1 / (0.01f * 0.01f)) /* the weight of such ground */

PORTABLE float voxel_level(const map_data *d, const voxel_column *c, int k) {
    return c->base + ((float)k + ((float)c->height[k] + 0.5f) / 256) * d->model.voxel_height;
}

/* Keeps the column's lowest voxel near the floor, moving by whole voxels. */
KERNEL void rebase_column(const map_data *d, voxel_column *c, float floor) {
    if (!c->occupied) c->base = floor;
    int shift = (int)((floor - c->base) / d->model.voxel_height);
    if (shift == 0) return;
    voxel_column old = *c;
    c->base += (float)shift * d->model.voxel_height;
    c->occupied = c->solid = 0;
    for (int k = max_int(-shift, 0); k < COLUMN_VOXELS - max_int(shift, 0); k++) {
        c->occupied |= (old.occupied >> (k + shift) & 1) << k, c->solid |= (old.solid >> (k + shift) & 1) << k;
        c->height[k] = old.height[k + shift], c->evidence[k] = old.evidence[k + shift];
    }
}

KERNEL uint32_t widened(uint32_t voxels) { return voxels | voxels << 1 | voxels >> 1; }

/* The voxels that would stop the robot. */
KERNEL uint32_t in_the_way(const map_data *d, uint32_t voxels) {
    return voxels & ((2u << (int)(d->model.limits.height / d->model.voxel_height)) - 1);
}

KERNEL void time_visit(const map_data *d, voxel_column *c, int cell) {
    uint32_t stayed = c->dwell + (d->frame.clock - c->last_hit);
    if (!in_the_way(d, c->occupied)) stayed = 0, c->worn = false, c->arrived = layer_of(d, WEIGHT)[cell] > WELL_KNOWN;
    c->dwell = (uint16_t)(stayed < UINT16_MAX ? stayed : UINT16_MAX), c->last_hit = d->frame.clock;
}

/* Takes the cell's samples that `gauge` puts at least `least` above `floor`. */
KERNEL void mark_voxels(const map_data *d, int x, int y, tangent_plane tangent, float floor, float least) {
    voxel_column *c = column_at(d, x, y);
    rebase_column(d, c, floor);
    uint64_t sums[COLUMN_VOXELS]; /* [heights : 36 | returns : 28] */
    uint32_t hit = 0, too_high = 0;
    float over_base = floor - c->base, quanta = 256 / d->model.voxel_height;
    for (const sample *s = first_sample(d, cell_index(d, x, y)); is_sample(d, s); s = next_sample(d, s)) {
        float height = height_over(tangent, s);
        if (height < least) continue;
        int fine = max_int((int)((height + over_base) * quanta), 0), k = fine >> 8;
        if (k >= COLUMN_VOXELS) {
            too_high += s->returns;
            continue;
        }
        sums[k] = (hit >> k & 1 ? sums[k] : 0) + ((uint64_t)(fine & 255) << 28 | 1) * s->returns;
        hit |= 1u << k;
    }
    count_dropped(d, tile_of(y), RELIEF_DROP_TOO_HIGH, too_high);
    if (!hit) return;
    if (in_the_way(d, hit)) time_visit(d, c, cell_index(d, x, y));

    uint32_t confirmed = widened(c->occupied) | widened(widened(c->solid));
    for (uint32_t left = hit; left; left &= left - 1) {
        int k = lowest_bit(left);
        uint32_t bit = 1u << k, returns = (uint32_t)sums[k] & 0xFFFFFFF;
        int height = (int)((float)(int64_t)(sums[k] >> 28) / (float)returns + 0.5f), evidence = 0;
        if (c->occupied & bit) height = (3 * c->height[k] + height + 1 + (k & 1)) / 4, evidence = c->evidence[k];
        c->height[k] = (uint8_t)height;
        float level = voxel_level(d, c, k);
        if (confirmed & bit ||
            is_supported(d, x, y,
                         max_float(level - SUPPORT_REACH, floor + max_float(0.9f * least, 0.4f * (level - floor))),
                         level + SUPPORT_REACH)) {
            c->solid |= bit;
            c->evidence[k] = (uint8_t)min_int(evidence + HIT_EVIDENCE, MOST_EVIDENCE);
        } else {
            c->evidence[k] = FAINT_EVIDENCE;
            count_dropped(d, tile_of(y), RELIEF_DROP_LONE, returns);
        }
    }
    c->occupied |= hit, c->hit = hit;
    shared_set_bits(d, &tile_at(d, tile_of(x), tile_of(y))->columns, bit_in_tile(x, y));
}

#endif
