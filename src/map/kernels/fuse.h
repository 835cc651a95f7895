/* Fuses a cell's samples: a Kalman filter for its ground, a rival height for what disagrees, voxels for the rest. */
#ifndef RELIEF_KERNELS_FUSE_H
#define RELIEF_KERNELS_FUSE_H

#include "map/kernels/compare.h"
#include "map/kernels/voxels.h"

#define MOST_WEIGHT (1 / (0.0005f * 0.0005f)) /* beyond this the filter forgets, so that it can follow a change */
#define PLAIN_RAY_MARGIN 0.01f                /* metres */
#define GATE_SIGMAS 3.0f
#define LEAST_GATE 0.008f /* metres */

/* How far `height` lies from what the nearest known cells lead one to expect here; infinite if there are none. */
KERNEL float break_with_neighbours(const frame *f, int x, int y, float height) {
    int cell = cell_index(f, x, y);
    float least = INFINITY, rise_x = plane(f, TREAD_X)[cell] * f->resolution,
          rise_y = plane(f, TREAD_Y)[cell] * f->resolution;
    for (int reach = 1; reach <= 2 && least == INFINITY; reach++) {
        UNROLLED for (int k = 0; k < 9; k++) {
            int dx = (k % 3 - 1) * reach, dy = (k / 3 - 1) * reach;
            float surface = plane(f, SURFACE)[cell + cell_index(f, dx, dy)];
            least = lesser(
                blend(surface > 0, fabsf(height - surface + rise_x * (float)dx + rise_y * (float)dy), INFINITY), least);
        }
    }
    return least;
}

/* The lowest return is ground if it continues known ground and is seen from above, or lies where the guide expects it.
 * Far under the guide, it is a reflection, and the next one up is tried. Gives 0 for none. */
KERNEL float find_ground(const frame *f, int x, int y, const tile_note *note, float lift) {
    int cell = cell_index(f, x, y);
    cell_gauge gauge = gauge_at(f, cell, lift);
    float deepest = note->guide - note->tolerance - 2 * f->limits.step, lowest = INFINITY, plausible = INFINITY;
    for (const sample *s = first_sample(f, cell); is_sample(f, s); s = next_sample(f, s)) {
        float height = gauged(gauge, s);
        lowest = lesser(height, lowest), plausible = lesser(height >= deepest ? height : INFINITY, plausible);
    }
    float gap = break_with_neighbours(f, x, y, lowest);
    float tangent_at_eye = lowest - plane(f, TREAD_X)[cell] * from_eye(f, 0, cell_centre(x)) -
                           plane(f, TREAD_Y)[cell] * from_eye(f, 1, cell_centre(y));
    if (gap < 0.3f * f->limits.step && tangent_at_eye < eye_height(f)) return lowest;
    if (plausible > note->guide + note->tolerance) return 0;
    if (plausible != lowest) gap = break_with_neighbours(f, x, y, plausible);

    float bound = plane(f, BOUND)[cell];
    if (gap == INFINITY && bound > 0 && plausible > bound + 2 * f->limits.step)
        return 0; /* rays have passed under it */
    bool surprising = gap == INFINITY ? plausible < note->guide - note->tolerance : gap > 0.5f * f->limits.step;
    float reach = 0.4f * f->limits.step;
    return !surprising || is_supported(f, x, y, plausible - reach, plausible + reach) ? plausible : 0;
}

/* A cell's returns, by their height over its ground. */
typedef struct ground_tally {
    height_sum on, under, over;
    uint32_t deep, things;
    float lowest; /* but for the deep ones */
} ground_tally;

KERNEL ground_tally tally_returns(const frame *f, int cell, cell_gauge gauge, float gate, float depth) {
    ground_tally tally = {{0, 0}, {0, 0}, {0, 0}, 0, 0, INFINITY};
    for (const sample *s = first_sample(f, cell); is_sample(f, s); s = next_sample(f, s)) {
        float height = gauged(gauge, s);
        if (fabsf(height) <= gate) add_height(&tally.on, height, s->returns);
        else if (height >= thing_height(f)) tally.things += s->returns;
        else if (height > 0) add_height(&tally.over, height, s->returns);
        else if (height > -depth) add_height(&tally.under, height, s->returns);
        else {
            tally.deep += s->returns;
            continue;
        }
        tally.lowest = lesser(height, tally.lowest);
    }
    return tally;
}

typedef struct estimate {
    float height, weight;
} estimate;

KERNEL estimate merged(estimate a, float height, float weight) {
    estimate both = {a.height + (height - a.height) * weight / (a.weight + weight),
                     lesser(a.weight + weight, MOST_WEIGHT)};
    return both;
}

KERNEL float freshness_for(const frame *f, estimate ground) { return blend(ground.weight > 0, f->motion.freshness, 1); }

/* Returns that miss the ground back a rival height, which takes over once it outweighs the ground. So a kerb's cell
 * holds one side or the other and never a blend, and a wrong first guess or a real change does not last. */
KERNEL estimate contest_ground(const frame *f, int cell, estimate ground, estimate dissent, float gate, bool upheld) {
    estimate rival = {plane(f, RIVAL)[cell], plane(f, RIVAL_WEIGHT)[cell]};
    if (dissent.weight == 0) rival.weight *= 0.8f;
    else if (fabsf(dissent.height - rival.height) < 2 * gate) rival = merged(rival, dissent.height, dissent.weight);
    else if (rival.weight > dissent.weight) rival.weight -= dissent.weight;
    else rival = dissent;
    if (dissent.weight > 0 && !upheld) ground.weight *= 0.6f;

    bool overturned = rival.weight > 1.2f * ground.weight;
    estimate loser = overturned ? ground : rival;
    bool remembered = loser.weight > 0.01f * ground.weight;
    plane(f, RIVAL)[cell] = remembered ? loser.height : 0, plane(f, RIVAL_WEIGHT)[cell] = remembered ? loser.weight : 0;
    return overturned ? rival : ground;
}

/* Returns this near the ground's height count as ground. */
KERNEL float ground_gate(const frame *f, float noise, float weight) {
    /* New ground starts at the lowest return, on a slope that is not known yet. */
    float doubt = weight > 0 ? 1 / greater(weight, 1e-6f) : 2 * noise + squared(0.1f * f->resolution);
    return lesser(GATE_SIGMAS * sqrtf(noise + doubt) + LEAST_GATE, 0.6f * thing_height(f));
}

/* Most cells show just the ground that the map expects. They take this short way, which does not branch. */
KERNEL void fuse_plain_cell(const frame *f, int x, int y) {
    int cell = cell_index(f, x, y);
    float east = from_eye(f, 0, cell_centre(x)), north = from_eye(f, 1, cell_centre(y));
    float height = f->seen_height[cell] - height_on(f->placed->correction, east, north), share = f->seen_share[cell];
    estimate ground = {plane(f, GROUND)[cell], plane(f, WEIGHT)[cell]};
    float expected = blend(height < eye_height(f), plane(f, EXPECTED)[cell], 0),
          floor = blend(ground.height > 0, ground.height, expected), reach = f->seen_reach[cell];
    float noise =
        height_variance(f, east, north, height - eye_height(f), plane(f, TREAD_X)[cell], plane(f, TREAD_Y)[cell]);
    bool plain = (share > 0) & (reach < FLAT_REACH) & (plane(f, RIVAL_WEIGHT)[cell] == 0) &
                 (fabsf(height - floor) + reach <= ground_gate(f, noise, ground.weight));
    estimate both = merged(ground, height, freshness_for(f, ground) * share / noise + 1e-6f);
    plane(f, GROUND)[cell] = blend(plain, both.height, ground.height);
    plane(f, WEIGHT)[cell] = blend(plain, both.weight, ground.weight);
    f->seen_share[cell] = blend(plain, 0, share);
}

/* Rays to plain ground say much the same from cell to cell and from frame to frame, so the cells take turns.
 * Only rays that go far down can prove a drop, and those all count. */
KERNEL uint64_t plain_cells_in_turn(const frame *f, int tile_x, int tile_y) {
    const tile_note *note = note_at(f, tile_x, tile_y);
    const uint64_t one_in_eight = 0x0840021080042001;
    int shift = (int)(f->turn * 3 % TILE) * TILE;
    if (!note->touched) return 0;
    float distance = sqrtf(squared(from_eye(f, 0, tile_centre(tile_x))) + squared(from_eye(f, 1, tile_centre(tile_y))));
    bool is_far_down = f->placed->base_height - note->lowest > 0.5f * (f->limits.step + f->limits.gradient * distance);
    return note->touched & ~note->unusual &
           (is_far_down ? UINT64_MAX : (one_in_eight << shift | one_in_eight >> (63 - shift) >> 1));
}

KERNEL void cast_plain_ray(const frame *f, int x, int y) {
    cast_ray(f, x, y, plane(f, GROUND)[cell_index(f, x, y)] + PLAIN_RAY_MARGIN);
}

/* What was taken for ground is a roof, if the robot would fit under it on a surface nearer to its own level. */
KERNEL bool is_roof(const frame *f, int x, int y, float ground, float lowest) {
    return ground - lowest > f->limits.height && ground + lowest > 2 * f->placed->base_height &&
           lowest < eye_height(f) && is_supported(f, x, y, lowest - SUPPORT_REACH, lowest + SUPPORT_REACH);
}

/* A cell that lies under all around it but one, and now shows returns only higher up, came from a reflection. */
KERNEL bool is_lone_pit(const frame *f, int cell) {
    float ground = plane(f, GROUND)[cell], lowest = INFINITY, rim = INFINITY;
    if (ground == 0 || ground > plane(f, EXPECTED)[cell] - 0.5f * thing_height(f)) return false;
    int known = 0;
    for (int k = 0; k < 9; k++) {
        float surface = plane(f, SURFACE)[cell + cell_index(f, k % 3 - 1, k / 3 - 1)];
        if (k != 4 && surface > 0)
            rim = lesser(greater(surface, lowest), rim), lowest = lesser(surface, lowest), known++;
    }
    return known >= 4 && ground < rim - 0.5f * thing_height(f) && f->seen_height[cell] < rim + thing_height(f);
}

KERNEL void fuse_cell(const frame *f, int x, int y) {
    int cell = cell_index(f, x, y);
    const tile_note *note = note_at(f, tile_of(x), tile_of(y));
    float east = from_eye(f, 0, cell_centre(x)), north = from_eye(f, 1, cell_centre(y));
    float lift = height_on(f->placed->correction, east, north);
    estimate ground = {plane(f, GROUND)[cell], plane(f, WEIGHT)[cell]};
    f->seen_share[cell] = 0;
    if (is_roof(f, x, y, ground.height, f->seen_height[cell] - lift))
        forget_ground(f, cell), ground.height = ground.weight = 0;
    if (ground.height == 0) ground.height = find_ground(f, x, y, note, lift);

    float floor = ground.height;
    if (floor == 0) floor = plane(f, SURFACE)[cell];
    if (floor == 0) floor = note->guide > 0 ? note->guide : f->placed->base_height;
    float noise =
        height_variance(f, east, north, floor - eye_height(f), plane(f, TREAD_X)[cell], plane(f, TREAD_Y)[cell]);
    float gate = ground_gate(f, noise, ground.weight);
    cell_gauge gauge = gauge_at(f, cell, floor + lift);
    ground_tally tally = tally_returns(f, cell, gauge, gate, 3 * f->limits.step + greater(floor - note->guide, 0));

    if (tally.things && !tally.on.returns && !tally.under.returns && is_lone_pit(f, cell)) {
        forget_ground(f, cell);
        return;
    }
    if (tally.things) mark_voxels(f, x, y, gauge, floor, thing_height(f));
    if (tally.lowest < -thing_height(f) &&
        !is_supported(f, x, y, floor + tally.lowest - SUPPORT_REACH, floor - 0.5f * thing_height(f))) {
        tally.deep += tally.under.returns, tally.under.returns = 0;
        tally.lowest = tally.on.returns ? 0 : INFINITY;
    }
    count_dropped(f, tile_of(y), RELIEF_DROP_UNDERGROUND, tally.deep);
    if (tally.lowest < INFINITY) cast_ray(f, x, y, floor + tally.lowest + 2 * sqrtf(noise));
    if (ground.height == 0) {
        count_dropped(f, tile_of(y), RELIEF_DROP_LONE, tally.on.returns + tally.under.returns + tally.over.returns);
        return;
    }

    /* Where something stands, the returns near the ground may be from its side. */
    float trust = (tally.things ? 0.05f : 1.0f) / noise;
    if (tally.on.returns)
        ground = merged(ground, floor + mean_height(tally.on),
                        freshness_for(f, ground) * trust * independent_returns(f, tally.on.returns));
    height_sum off = tally.under.returns || tally.things ? tally.under : tally.over;
    if (off.returns || plane(f, RIVAL_WEIGHT)[cell] > 0) {
        estimate dissent = {0, 0};
        if (off.returns) {
            float share = (float)off.returns / (float)(off.returns + tally.on.returns);
            dissent.height = floor + mean_height(off);
            dissent.weight = trust * share * independent_returns(f, off.returns + tally.on.returns);
        }
        ground = contest_ground(f, cell, ground, dissent, gate, tally.on.returns > off.returns);
    }
    plane(f, GROUND)[cell] = ground.height, plane(f, WEIGHT)[cell] = ground.weight;
}

#endif
