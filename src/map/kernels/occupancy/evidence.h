/* Weighs the evidence for each voxel. Returns make it solid, and only rays that pass through it make it free again.
 * No clock takes part, so what is hidden, out of view or too near stays as it was. */
#ifndef RELIEF_KERNELS_OCCUPANCY_EVIDENCE_H
#define RELIEF_KERNELS_OCCUPANCY_EVIDENCE_H

#include "map/kernels/ground/footprint.h"
#include "map/kernels/ground/select.h"
#include "map/kernels/occupancy/passes.h"
#include "map/kernels/occupancy/surfaces.h"

/* A voxel that was hit becomes solid once it has more support than clutter would give it. */
KERNEL void confirm_voxel(const map_data *d, voxel_column *c, int k, int x, int y) {
    uint32_t needed = returns_needed_in_clutter(d, x, y);
    uint32_t earlier = c->voxels[k].hits - 1u;
    for (int other = max_int(k - 1, 0); other <= min_int(k + 1, COLUMN_VOXELS - 1); other++)
        earlier += other != k && !(c->hit >> other & 1) ? c->voxels[other].hits : 0;
    float floor = layer_of(d, FLOOR)[cell_index(d, x, y)];
    bool adjoins_solid = c->solid & (5u << k >> 1);
    if (adjoins_solid || earlier + support_for(d, x, y, floor, voxel_top(d, c, k), needed) >= needed) {
        c->solid |= (uint16_t)(1u << k);
    } else {
        count_dropped(d, tile_of(y), RELIEF_DROP_LONE, 1);
        if (is_traced(d)) trace_lone_voxel(d, x, y, k);
    }
}

/* The heights at which the voxel's contents would surely have stopped a ray. */
KERNEL target extent_of(const map_data *d, const voxel_column *c, int k, sight_line line, float floor) {
    target t = {height_in_voxel(d, c, k, 0), height_in_voxel(d, c, k, 255), 0, floor};
    if (!(c->solid >> k & 1)) return t;
    float bottom = voxel_bottom(d, c, k);
    float top = voxel_top(d, c, k);
    bool joins_below = k > 0 && c->solid >> (k - 1) & 1 && bottom - voxel_top(d, c, k - 1) < d->model.voxel_height;
    bool joins_above = c->solid >> (k + 1) & 1 && voxel_bottom(d, c, k + 1) - top < d->model.voxel_height;
    /* A return or two show little of a thing, and most things go on downwards. */
    float unseen = d->model.voxel_height / squared(squared((float)c->voxels[k].hits));
    /* A slanting ray meets even a flat top somewhere in the cell. */
    float slant = MIN_HALF_EXTENT + 0.25f * d->model.resolution * fabsf(top - line.level) / line.run;
    if (!joins_below) t.low = bottom - max_float(unseen, slant);
    if (!joins_above) t.high = top + slant;
    return t;
}

/* A thing has gone once it should have been hit several times over. Its counts say how often it lets a ray through. */
KERNEL void count_passes(const map_data *d, voxel_column *c, int k, sight_line line, float floor) {
    voxel_record *v = &c->voxels[k];
    target t = extent_of(d, c, k, line, floor);
    t.low = min_float(max_float(t.low, floor + MAX_GROUND_GATE), t.high); /* Lower rays end on the ground. */
    float rays = rays_through(d, line, t);
    if (rays == 0) return;
    /* Where the frames' errors are as large as the extent, many rays that seem to go through it really go past. */
    float blur = GATE_SIGMAS * sqrtf(height_variance(d, line.x, line.y, t.low - line.level, 0, 0));
    int misses = v->misses + (int)(MISS_PARTS * rays * (t.high - t.low) / (t.high - t.low + blur) + 0.5f);
    v->misses = (uint8_t)min_int(misses, UINT8_MAX);
    int expected_hits = misses * v->hits / (v->hits + v->passes);
    if (expected_hits >= MISS_PARTS * min_int(v->hits, SURE_HITS) || misses > UINT8_MAX) free_voxel(c, k);
}

/* The cells of ground within a step of a height. It looks two cells far, since the next one may hold the edges of two
 * surfaces, and so belong to neither. */
KERNEL int joining_cells(const map_data *d, int cell, float height) {
    int count = 0;
    for (int k = 0; k < 25; k++)
        count += fabsf(layer_of(d, SURFACE)[cell + cell_index(d, k % 5 - 2, k / 5 - 2)] - height) < MAX_GROUND_STEP;
    return count;
}

/* A thin, level surface that is seen from above and joins up with the ground beside it is the ground, whatever lies
 * under it. Such are the treads of open stairs, and the deck of a bridge. */
KERNEL void promote_to_ground(const map_data *d, const voxel_column *c, int k, int x, int y, sight_line line) {
    float top = voxel_top(d, c, k);
    bool is_covered = c->solid >> (k + 1) & 1 && voxel_bottom(d, c, k + 1) < top + d->model.voxel_height;
    bool is_split = k > 0 && c->solid >> (k - 1) & 1;
    bool is_thin = top - voxel_bottom(d, c, k - is_split) < MAX_GROUND_GATE;
    bool is_opaque = c->voxels[k].hits >= SURE_HITS * (1 + c->voxels[k].passes); /* The tips of grass are not. */
    if (is_covered || !is_thin || !is_opaque || top > line.level) return;
    int cell = cell_index(d, x, y);
    if (joining_cells(d, cell, top) < MIN_GROUND_CELLS) return;
    forget_ground(d, cell);
    layer_of(d, GROUND)[cell] = top;
    layer_of(d, WEIGHT)[cell] = 1 / squared(SURFACE_NOISE);
}

/* Nothing else can hang where the robot is, and no ray of its own could show that. */
KERNEL bool is_inside_robot(const map_data *d, const voxel_column *c, int k, int x, int y, sight_line line) {
    return voxel_bottom(d, c, k) > c->base + MAX_STANDING_GAP && voxel_top(d, c, k) < line.level &&
           layer_of(d, TOP)[cell_index(d, x, y)] == 0 &&
           is_in_footprint(d, from_base(d, x, y), 0.5 * d->model.resolution);
}

KERNEL void update_column(const map_data *d, int x, int y) {
    voxel_column *c = column_at(d, x, y);
    sight_line line =
        sight_line_to(d, cell_centre(x) + (float)c->offset[0] / 256, cell_centre(y) + (float)c->offset[1] / 256);
    for (uint32_t left = c->hit; left; left &= left - 1) {
        int k = lowest_bit(left);
        if (c->solid >> k & 1) {
            promote_to_ground(d, c, k, x, y, line);
        } else {
            confirm_voxel(d, c, k, x, y);
        }
    }
    int cell = cell_index(d, x, y);
    float ground = layer_of(d, GROUND)[cell];
    float floor = ground > 0 ? ground : layer_of(d, FLOOR)[cell];
    if (ground == 0) ground = layer_of(d, EXPECTED)[cell];
    bool is_tested = c->occupied != c->hit && may_be_passed(d, line);
    for (uint32_t left = c->occupied; left; left &= left - 1) {
        int k = lowest_bit(left);
        bool is_hit = c->hit >> k & 1;
        /* What was taken for a thing may since have turned out to be the ground. */
        if (voxel_top(d, c, k) < ground + MAX_GROUND_GATE || (!is_hit && is_inside_robot(d, c, k, x, y, line))) {
            free_voxel(c, k);
        } else if (!is_hit && is_tested) {
            count_passes(d, c, k, line, floor);
        }
    }
    c->hit = 0;
    sum_up_column(d, c, x, y);
    if (!c->occupied) shared_clear_bits(d, &tile_at(d, tile_of(x), tile_of(y))->columns, bit_in_tile(x, y));
}

#endif
