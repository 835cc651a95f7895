/* Fuses any other cell: a Kalman filter for its ground, a rival height for what disagrees, voxels for the rest. */
#ifndef RELIEF_KERNELS_FUSE_H
#define RELIEF_KERNELS_FUSE_H

#include "map/kernels/ground.h"
#include "map/kernels/kalman.h"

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
        if (fabsf(height) <= gate)
            add_height(&tally.on, height, s->returns);
        else if (height >= thing_height(f))
            tally.things += s->returns;
        else if (height > 0)
            add_height(&tally.over, height, s->returns);
        else if (height > -depth)
            add_height(&tally.under, height, s->returns);
        else {
            tally.deep += s->returns;
            continue;
        }
        tally.lowest = min_float(height, tally.lowest);
    }
    return tally;
}

/* Returns that miss the ground back a rival height, which takes over once it outweighs the ground. So a kerb's cell
 * holds one side or the other and never a blend, and a wrong first guess or a real change does not last. */
KERNEL estimate contest_ground(const frame *f, int cell, estimate ground, estimate dissent, float gate, bool upheld) {
    estimate rival = {plane(f, RIVAL)[cell], plane(f, RIVAL_WEIGHT)[cell]};
    if (dissent.weight == 0)
        rival.weight *= 0.8f;
    else if (fabsf(dissent.height - rival.height) < 2 * gate)
        rival = merged(rival, dissent.height, dissent.weight);
    else if (rival.weight > dissent.weight)
        rival.weight -= dissent.weight;
    else
        rival = dissent;
    if (dissent.weight > 0 && !upheld) ground.weight *= 0.6f;

    bool overturned = rival.weight > 1.2f * ground.weight;
    estimate loser = overturned ? ground : rival;
    bool remembered = loser.weight > 0.01f * ground.weight;
    plane(f, RIVAL)[cell] = remembered ? loser.height : 0, plane(f, RIVAL_WEIGHT)[cell] = remembered ? loser.weight : 0;
    return overturned ? rival : ground;
}

KERNEL void fuse_cell(const frame *f, int x, int y) {
    int cell = cell_index(f, x, y);
    const tile_note *note = note_at(f, tile_of(x), tile_of(y));
    float east = from_eye(f, 0, cell_centre(x)), north = from_eye(f, 1, cell_centre(y));
    float lift = height_on(f->placed->correction, east, north);
    estimate ground = {plane(f, GROUND)[cell], plane(f, WEIGHT)[cell]};
    f->seen_share[cell] = 0;
    float lowest = f->seen_height[cell] - lift;
    if (is_roof(f, x, y, ground.height, lowest) || is_lone_pit(f, cell, ground.height, lowest))
        forget_ground(f, cell), ground.height = ground.weight = 0;
    if (ground.height == 0) ground.height = find_ground(f, x, y, note, lift);

    float floor = ground.height;
    if (floor == 0) floor = plane(f, SURFACE)[cell];
    if (floor == 0) floor = note->guide > 0 ? note->guide : f->placed->base_height;
    float noise =
        height_variance(f, east, north, floor - eye_height(f), plane(f, TREAD_X)[cell], plane(f, TREAD_Y)[cell]);
    float gate = ground_gate(f, noise, ground.weight);
    cell_gauge gauge = gauge_at(f, cell, floor + lift);
    ground_tally tally = tally_returns(f, cell, gauge, gate, 3 * f->limits.step + max_float(floor - note->guide, 0));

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
