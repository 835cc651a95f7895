/* Fuses any other cell: a Kalman filter for its ground, a rival height for what disagrees, voxels for the rest. */
#ifndef RELIEF_KERNELS_GROUND_FUSE_H
#define RELIEF_KERNELS_GROUND_FUSE_H

#include "map/kernels/ground/kalman.h"
#include "map/kernels/ground/select.h"

/* A cell's returns, by their height over its ground. */
typedef struct ground_tally {
    height_sum on, under, over;
    uint32_t deep, things;
    float lowest; /* but for the deep ones */
} ground_tally;

KERNEL ground_tally tally_returns(const map_data *d, int cell, tangent_plane tangent, float gate, float depth) {
    ground_tally tally = {{0, 0}, {0, 0}, {0, 0}, 0, 0, INFINITY};
    for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s)) {
        float height = height_over(tangent, s);
        if (fabsf(height) <= gate)
            add_height(&tally.on, height, s->returns);
        else if (height >= obstacle_height(d))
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
KERNEL estimate contest_ground(const map_data *d, int cell, estimate ground, estimate dissent, float gate,
                               bool upheld) {
    estimate rival = {layer_of(d, RIVAL)[cell], layer_of(d, RIVAL_WEIGHT)[cell]};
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
    layer_of(d, RIVAL)[cell] = remembered ? loser.height : 0,
                layer_of(d, RIVAL_WEIGHT)[cell] = remembered ? loser.weight : 0;
    return overturned ? rival : ground;
}

KERNEL void fuse_cell(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    const tile_update *update = update_at(d, tile_of(x), tile_of(y));
    float east = from_sensor(d, 0, cell_centre(x)), north = from_sensor(d, 1, cell_centre(y));
    float lift = height_on(d->scratch.placement->correction, east, north);
    estimate ground = {layer_of(d, GROUND)[cell], layer_of(d, WEIGHT)[cell]};
    d->scratch.measured_count[cell] = 0;
    float lowest = d->scratch.measured_height[cell] - lift;
    if (is_roof(d, x, y, ground.height, lowest) || is_lone_pit(d, cell, ground.height, lowest))
        forget_ground(d, cell), ground.height = ground.weight = 0;
    if (ground.height == 0) ground.height = find_ground(d, x, y, update, lift);

    float floor = ground.height;
    if (floor == 0) floor = layer_of(d, SURFACE)[cell];
    if (floor == 0) floor = update->prior > 0 ? update->prior : d->scratch.placement->base_height;
    float noise = height_variance(d, east, north, floor - sensor_height(d), layer_of(d, TREAD_X)[cell],
                                  layer_of(d, TREAD_Y)[cell]);
    float gate = ground_gate(d, noise, ground.weight);
    tangent_plane tangent = tangent_plane_at(d, cell, floor + lift);
    ground_tally tally =
        tally_returns(d, cell, tangent, gate, 3 * d->model.limits.step + max_float(floor - update->prior, 0));

    if (tally.things) mark_voxels(d, x, y, tangent, floor, obstacle_height(d));
    if (tally.lowest < -obstacle_height(d) &&
        !is_supported(d, x, y, floor + tally.lowest - SUPPORT_REACH, floor - 0.5f * obstacle_height(d))) {
        tally.deep += tally.under.returns, tally.under.returns = 0;
        tally.lowest = tally.on.returns ? 0 : INFINITY;
    }
    count_dropped(d, tile_of(y), RELIEF_DROP_UNDERGROUND, tally.deep);
    if (tally.lowest < INFINITY) cast_ray(d, x, y, floor + tally.lowest + 2 * sqrtf(noise));
    if (ground.height == 0) {
        count_dropped(d, tile_of(y), RELIEF_DROP_LONE, tally.on.returns + tally.under.returns + tally.over.returns);
        return;
    }

    /* Where something stands, the returns near the ground may be from its side. */
    float trust = (tally.things ? 0.05f : 1.0f) / noise;
    if (tally.on.returns)
        ground = merged(ground, floor + mean_height(tally.on),
                        freshness_for(d, ground) * trust * independent_returns(d, tally.on.returns));
    height_sum off = tally.under.returns || tally.things ? tally.under : tally.over;
    if (off.returns || layer_of(d, RIVAL_WEIGHT)[cell] > 0) {
        estimate dissent = {0, 0};
        if (off.returns) {
            float share = (float)off.returns / (float)(off.returns + tally.on.returns);
            dissent.height = floor + mean_height(off);
            dissent.weight = trust * share * independent_returns(d, off.returns + tally.on.returns);
        }
        ground = contest_ground(d, cell, ground, dissent, gate, tally.on.returns > off.returns);
    }
    layer_of(d, GROUND)[cell] = ground.height, layer_of(d, WEIGHT)[cell] = ground.weight;
}

#endif
