/* Fuses the cells that the fast path has left: a Kalman filter for the ground, a rival height for the returns that
 * miss it narrowly, and voxels for those well above it. */
#ifndef RELIEF_KERNELS_GROUND_FUSE_H
#define RELIEF_KERNELS_GROUND_FUSE_H

#include "map/kernels/ground/select.h"

/* A cell's returns, by their height over its ground. */
typedef struct sorted_returns {
    height_sum on, under, over;
    uint32_t deep;   /* So far under it that they are from another surface, or reflections. */
    uint32_t things; /* So far over it that they are from an obstacle. */
} sorted_returns;

KERNEL void sort_return(sorted_returns *sorted, float height, uint32_t returns, float gate) {
    if (height >= MIN_OBSTACLE_HEIGHT) {
        sorted->things += returns;
    } else if (fabsf(height) <= gate) {
        add_height(&sorted->on, height, returns);
    } else if (height > 0) {
        add_height(&sorted->over, height, returns);
    } else if (height > -MAX_HOLLOW_DEPTH) {
        add_height(&sorted->under, height, returns);
    } else {
        sorted->deep += returns;
    }
}

/* The things go into the cell's voxels on the way. `tangent` lies on the floor. */
KERNEL sorted_returns sort_returns(const map_data *d, int x, int y, tangent_plane tangent, float floor, float gate) {
    sorted_returns sorted = {{0, 0}, {0, 0}, {0, 0}, 0, 0};
    voxel_hit voxels[COLUMN_VOXELS];
    column_hits hits = {voxels, 0, 0, 0, 0, 0};
    voxel_column *c = column_at(d, x, y);
    for (const sample *s = first_sample(d, cell_index(d, x, y)); is_sample(d, s); s = next_sample(d, s)) {
        float height = height_over(tangent, s);
        if (height >= MIN_OBSTACLE_HEIGHT) {
            if (!sorted.things) rebase_column(d, c, floor);
            gather_hit(d, c, &hits, s, floor, height);
        }
        sort_return(&sorted, height, s->returns, gate);
    }
    if (sorted.things) mark_voxels(d, x, y, &hits, floor);
    return sorted;
}

/* Sorts each sample again on its own, to note those that fuse_cell has dropped. `all` is what it made of them all. */
KERNEL void trace_sorted_returns(const map_data *d, int cell, tangent_plane tangent, float gate,
                                 const sorted_returns *all, bool has_ground) {
    for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s)) {
        sorted_returns one = {{0, 0}, {0, 0}, {0, 0}, 0, 0};
        sort_return(&one, height_over(tangent, s), 1, gate);
        if (one.deep || (one.under.returns && !all->under.returns))
            trace_drop(d, s, RELIEF_DROP_UNDERGROUND);
        else if (!one.things && !has_ground)
            trace_drop(d, s, RELIEF_DROP_LONE);
    }
}

/* Returns that miss the ground back a rival height, which takes over once it outweighs the ground. So a kerb's cell
 * holds one side or the other and never a blend, and a wrong first guess or a real change does not last. */
KERNEL estimate contest_ground(const map_data *d, int cell, estimate ground, estimate dissent, float gate,
                               bool upheld) {
    estimate rival = {layer_of(d, RIVAL)[cell], layer_of(d, RIVAL_WEIGHT)[cell]};
    if (dissent.weight == 0) {
        rival.weight *= RIVAL_FADING;
    } else if (fabsf(dissent.height - rival.height) < 2 * gate) {
        rival = merged(rival, dissent.height, dissent.weight);
    } else if (rival.weight > dissent.weight) {
        rival.weight -= dissent.weight;
    } else {
        rival = dissent;
    }
    if (dissent.weight > 0 && !upheld) ground.weight *= CONTRADICTED_FADING;

    bool is_overturned = rival.weight > RIVAL_LEAD * ground.weight;
    estimate loser = is_overturned ? ground : rival;
    bool is_kept = loser.weight > MIN_RIVAL_SHARE * ground.weight;
    layer_of(d, RIVAL)[cell] = is_kept ? loser.height : 0;
    layer_of(d, RIVAL_WEIGHT)[cell] = is_kept ? loser.weight : 0;
    return is_overturned ? rival : ground;
}

KERNEL void update_ground(const map_data *d, int cell, estimate ground, const sorted_returns *sorted, float noise,
                          float gate) {
    float floor = ground.height;
    /* Where something stands, the returns near the ground may be from its side. */
    float trust = (sorted->things ? TRUST_BESIDE_THINGS : 1) / noise;
    float *misfit = layer_of(d, MISFIT) + cell;
    if (sorted->on.returns) {
        float height = floor + mean_height(sorted->on);
        float weight = freshness_for(d, ground) * trust * independent_returns(d, sorted->on.returns) + 1e-6f;
        *misfit = updated_misfit(*misfit, ground, height, weight);
        ground = merged(ground, height, weight);
    }
    /* Higher returns may be from grass, or from the side of a thing, so lower ones come first unless they are few. */
    bool is_higher = !sorted->things && sorted->over.returns > 2 * sorted->under.returns;
    height_sum off = is_higher ? sorted->over : sorted->under;
    if (off.returns || layer_of(d, RIVAL_WEIGHT)[cell] > 0) {
        estimate dissent = {0, 0};
        if (off.returns) {
            uint32_t returns = off.returns + sorted->on.returns;
            dissent.height = floor + mean_height(off);
            dissent.weight = trust * (float)off.returns / (float)returns * independent_returns(d, returns);
            /* A return beyond the gate may be from another surface, so it counts as if it lay on the gate. */
            *misfit = updated_misfit(*misfit, ground, ground.height + gate, dissent.weight);
        }
        ground = contest_ground(d, cell, ground, dissent, gate, sorted->on.returns > off.returns);
    }
    layer_of(d, GROUND)[cell] = ground.height;
    layer_of(d, WEIGHT)[cell] = ground.weight;
}

KERNEL void fuse_cell(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    const tile_update *update = update_at(d, tile_of(x), tile_of(y));
    float east = from_sensor(d, 0, cell_centre(x));
    float north = from_sensor(d, 1, cell_centre(y));
    float lift = height_on(d->scratch.placement->correction, east, north);
    float lowest = d->scratch.measured_height[cell] - lift;

    float known = layer_of(d, GROUND)[cell];
    if (known > 0 && layer_of(d, TOP)[cell] > 0 && fabsf(step_from_neighbours(d, cell, known)) > MAX_GROUND_GATE) {
        forget_ground(d, cell); /* It was the side of what stands here, or a reflection of that. */
    } else if (known > 0 && is_better_ground(d, x, y, update, known, lowest))
        demote_ground(d, x, y, known, lowest);
    estimate ground = {layer_of(d, GROUND)[cell], layer_of(d, WEIGHT)[cell]};
    if (ground.height == 0 && may_show_ground(d, x, y, update, lowest))
        ground.height = find_ground(d, x, y, update, lift);

    /* Heights are taken over the best guess at the ground. */
    float floor = ground.height;
    if (floor == 0) floor = layer_of(d, SURFACE)[cell];
    if (floor == 0) floor = update->prior;
    float noise = height_variance(d, east, north, floor - sensor_height(d), layer_of(d, TREAD_X)[cell],
                                  layer_of(d, TREAD_Y)[cell]);
    float gate = ground_gate(d, noise, ground.weight);
    tangent_plane tangent = tangent_plane_at(d, cell, floor + lift);
    if (is_traced(d)) trace_cell(d, x, y);
    sorted_returns sorted = sort_returns(d, x, y, tangent, floor, gate);

    /* A surface that is measured outranks returns from well under it, and any surface outranks a single one. */
    float under = sorted.under.returns ? mean_height(sorted.under) : 0;
    if (under < -MIN_OBSTACLE_HEIGHT && (sorted.on.returns || !is_supported(d, x, y, floor + under, MAX_GROUND_GATE))) {
        sorted.deep += sorted.under.returns;
        sorted.under.returns = 0;
    }
    d->scratch.measured_count[cell] = sorted.deep && !sorted.on.returns ? IN_DOUBT : 0;
    count_dropped(d, tile_of(y), RELIEF_DROP_UNDERGROUND, sorted.deep);
    if (is_traced(d)) trace_sorted_returns(d, cell, tangent, gate, &sorted, ground.height > 0);
    if (ground.height > 0) {
        update_ground(d, cell, ground, &sorted, noise, gate);
    } else {
        count_dropped(d, tile_of(y), RELIEF_DROP_LONE, sorted.on.returns + sorted.under.returns + sorted.over.returns);
    }
}

#endif
