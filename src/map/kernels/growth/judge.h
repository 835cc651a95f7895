/* Decides where what stands is soft growth. The ground there is the soil, and the growth's height is kept apart from
 * the tops of things. Whatever is in doubt stays a thing. The robot's limits take no part. */
#ifndef RELIEF_KERNELS_GROWTH_JUDGE_H
#define RELIEF_KERNELS_GROWTH_JUDGE_H

#include "map/kernels/ground/kalman.h"
#include "map/kernels/growth/overgrown.h"
#include "map/kernels/growth/weigh.h"
#include "map/kernels/occupancy/surfaces.h"
#include "map/kernels/reduce/noise.h"

/* The cells of a square around a cell are numbered row by row. */
KERNEL int cell_around(const map_data *d, int cell, int side, int k) {
    return cell + cell_index(d, k % side - side / 2, k / side - side / 2);
}

KERNEL bool is_seen_through(growth_rays rays) { return rays.stems + rays.tips >= SOFT_EVIDENCE; }

/* Rays also pass the edge of a car or a person, but not the cells behind that edge. */
KERNEL bool holds_foliage(const map_data *d, int cell) {
    growth_rays rays = rays_at(d, cell);
    return (layer_of(d, TOP)[cell] > 0) & rays.is_deep & is_seen_through(rays);
}

typedef bool cell_test(const map_data *d, int cell);

/* Growth covers an area, and a fence or a post does not. So the cell must lie in or beside a block of 3 x 3 cells of
 * which all but one pass the test. */
KERNEL bool lies_at_area(const map_data *d, int cell, cell_test *passes) {
    enum { SIDE = 2 * GROWTH_REACH + 1, BLOCK = 7 | 7 << SIDE | 7 << 2 * SIDE, NEARLY_FULL = 8 };
    int own_block = 0;
    UNROLLED for (int k = 0; k < 9; k++) { own_block += passes(d, cell_around(d, cell, 3, k)); }
    if (own_block >= NEARLY_FULL || own_block < 2) return own_block >= NEARLY_FULL;
    uint64_t mask = 0;
    for (int k = 0; k < SIDE * SIDE; k++)
        mask |= (uint64_t)passes(d, cell_around(d, cell, SIDE, k)) << k;
    bool found = false;
    for (int y = 0; y <= SIDE - 3; y++)
        for (int x = 0; x <= SIDE - 3; x++)
            found |= count_bits(mask >> (y * SIDE + x) & BLOCK) >= NEARLY_FULL;
    return found;
}

/* Rays die out in deep growth, each at another height. Only soil stops them all on one plane. As in smoothing, the mean
 * of two opposite cells gives that plane's height at any slope. */
KERNEL bool has_reached_soil(const map_data *d, int cell) {
    enum { SIDE = 5, PAIRS = SIDE * SIDE / 2 };
    float means[PAIRS];
    UNROLLED for (int k = 0; k < PAIRS; k++) {
        float one = layer_of(d, SOIL)[cell_around(d, cell, SIDE, k)];
        float other = layer_of(d, SOIL)[cell_around(d, cell, SIDE, 2 * PAIRS - k)];
        means[k] = blend(min_float(one, other) > 0, 0.5f * (one + other), (float)-k);
    }
    /* The lowest means must agree, since any that lies under them shows that rays go deeper. */
    bool found = false;
    for (int k = 0; k < PAIRS && !found; k++) {
        int level = 0;
        int lower = 0;
        ACROSS_TILE for (int other = 0; other < PAIRS; other++) {
            level += (means[other] >= means[k]) & (means[other] < means[k] + SOIL_SCATTER);
            lower += (means[other] < means[k]) & (means[other] > 0);
        }
        found = level >= MIN_SOIL_PAIRS && lower <= 1;
    }
    return found;
}

/* What stands in the 3 x 3 cells around. */
typedef struct surroundings {
    float tips;         /* The highest top. It also covers a gap between two stalks. */
    int tops;           /* How many cells have one. */
    bool touches_solid; /* The edge of what is solid in one of them may reach into this cell. */
} surroundings;

KERNEL surroundings look_around(const map_data *d, int cell) {
    surroundings found = {0, 0, false};
    UNROLLED for (int k = 0; k < 9; k++) {
        int other = cell_around(d, cell, 3, k);
        float top = layer_of(d, TOP)[other];
        growth_rays rays = rays_at(d, other);
        found.tips = max_float(top, found.tips);
        found.tops += top > 0;
        found.touches_solid |= (top > 0) & (min_float(rays.stems, rays.tips) < -SOLID_EVIDENCE);
    }
    return found;
}

KERNEL void add_stalk(const map_data *d, int x, int y, float soil, float low, float high) {
    fill_column(d, column_at(d, x, y), soil, low, high);
    shared_set_bits(d, &tile_at(d, tile_of(x), tile_of(y))->columns, bit_in_tile(x, y));
}

/* What was taken for the ground, if that is higher, was the tips. */
KERNEL void move_ground_to_soil(const map_data *d, int x, int y, float soil) {
    int cell = cell_index(d, x, y);
    float ground = layer_of(d, GROUND)[cell];
    if (ground > soil + MIN_OBSTACLE_HEIGHT) add_stalk(d, x, y, soil, soil + MIN_OBSTACLE_HEIGHT, ground);
    forget_ground(d, cell);
    layer_of(d, GROUND)[cell] = soil;
    layer_of(d, WEIGHT)[cell] = 1 / squared(SURFACE_NOISE);
    layer_of(d, BOUND)[cell] = 0;
    mark_changed(d, x, y, CHANGED);
}

/* Smooth ground outranks rays that seem to have gone under it, as they do on a polished floor. */
KERNEL bool lies_under_smooth_ground(const map_data *d, int cell, float soil) {
    enum { SIDE = 2 * GROWTH_REACH + 1 };
    bool found = false;
    for (int k = 0; k < SIDE * SIDE; k++) {
        int other = cell_around(d, cell, SIDE, k);
        found |= (layer_of(d, SURFACE)[other] > soil + MAX_GROUND_STEP) & (layer_of(d, STEP)[other] > 0) &
                 (layer_of(d, STEP)[other] < SURFACE_NOISE);
    }
    return found;
}

/* The lowest of many rays lies under true ground too, by the errors of their poses. */
KERNEL bool lies_on_tips(const map_data *d, int x, int y, float soil) {
    int cell = cell_index(d, x, y);
    float noise = height_variance(d, from_sensor(d, 0, cell_centre(x)), from_sensor(d, 1, cell_centre(y)),
                                  soil - sensor_height(d), 0, 0);
    float depth = layer_of(d, GROUND)[cell] - soil;
    return depth > MAX_GROUND_GATE + GATE_SIGMAS * sqrtf(noise) && lies_at_area(d, cell, is_shaggy) &&
           !lies_under_smooth_ground(d, cell, soil);
}

KERNEL void judge_growth(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    float soil = layer_of(d, SOIL)[cell];
    growth_rays rays = rays_at(d, cell);
    bool lets_rays_in = soil > 0 && is_seen_through(rays);
    /* Near the window's edge there is no new evidence, and the cells around may have left for the survey. */
    bool keeps_verdict = layer_of(d, GROWTH)[cell] > 0 && !rays_end_in_window(d, x, y);
    if (layer_of(d, GROWTH)[cell] > 0) mark_changed(d, x, y, CHANGED);
    layer_of(d, GROWTH)[cell] = 0;
    bool may_be_gap = layer_of(d, TOP)[cell] == 0 && tile_at(d, tile_of(x), tile_of(y))->cover == GROWN;
    if (!lets_rays_in && !may_be_gap) return;

    surroundings around = look_around(d, cell);
    float height = around.tips - soil;
    bool is_porous = lets_rays_in && rays.stems >= SOFT_EVIDENCE && rays.tips >= 0 && !around.touches_solid;
    bool is_soft = height > 0 && height < MAX_GROWTH_HEIGHT &&
                   (keeps_verdict || (is_porous && lies_at_area(d, cell, holds_foliage) && has_reached_soil(d, cell)));
    bool is_false_ground = !is_soft && lets_rays_in && lies_on_tips(d, x, y, soil);
    if (is_soft || is_false_ground) move_ground_to_soil(d, x, y, soil);
    if (is_soft) layer_of(d, GROWTH)[cell] = height;
    /* A cell amid growth that has had no return of its own is not bare. */
    if (!is_soft && may_be_gap && around.tops >= MIN_TOPS_AROUND_GAP && soil > 0 && height > MIN_OBSTACLE_HEIGHT)
        add_stalk(d, x, y, soil, min_float(around.tips, soil + MAX_STANDING_GAP - SURFACE_NOISE), around.tips);
}

/* It is a stage of its own, since judging reads the tops of the cells around. */
KERNEL void set_growth_apart(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    const voxel_column *c = column_at(d, x, y);
    if (!(tile_at(d, tile_of(x), tile_of(y))->columns & bit_in_tile(x, y))) return;
    if (layer_of(d, GROUND)[cell] > 0) layer_of(d, FLOOR)[cell] = layer_of(d, GROUND)[cell];
    if (layer_of(d, FLOOR)[cell] == 0) layer_of(d, FLOOR)[cell] = c->base;
    sum_up_column(d, c, x, y);
    if (layer_of(d, GROWTH)[cell] > 0) layer_of(d, TOP)[cell] = 0;
}

#endif
