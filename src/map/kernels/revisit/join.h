/* Joins what is remembered of a tile to what this visit sees of it.
 *
 * The odometry's height has wandered between the visits, so old ground beside new would make a cliff. A remembered tile
 * therefore stays out of the layers until both visits know enough of the same cells to say how far apart they lie. */
#ifndef RELIEF_KERNELS_REVISIT_JOIN_H
#define RELIEF_KERNELS_REVISIT_JOIN_H

#include "map/kernels/ground/kalman.h"
#include "map/kernels/ground/prior.h"
#include "map/kernels/growth/rays.h"
#include "map/kernels/median.h"
#include "map/kernels/occupancy/surfaces.h"
#include "map/kernels/revisit/patch.h"

KERNEL tile_box tiles_if_remembered(const map_data *d) {
    tile_box none = {0, 0, 0, 0};
    return d->state.has_remembered_tiles ? d->frame.view : none;
}

/* How far this visit's ground lies above the earlier one's in a cell. It has no weight unless both know it. */
KERNEL estimate gap_in_cell(const map_data *d, const export_source *source, const patch *old, int x, int y) {
    int place = place_in_tile(x, y);
    float weight = layer_of(d, WEIGHT)[cell_index(d, x, y)];
    estimate none = {0, 0};
    estimate gap = {surveyed_height(d, source, GROUND, x, y) - patch_float(old, SURVEYED_GROUND, place),
                    weight / (1 + weight * patch_float(old, RELIEF_LAYER_VARIANCE, place))};
    return gap.height == gap.height ? gap : none;
}

KERNEL bool is_near_gap(estimate cell, float gap) {
    return cell.weight > 0 && fabsf(cell.height - gap) < GATE_SIGMAS / sqrtf(cell.weight) + MIN_GROUND_GATE;
}

/* The same for a tile. It has no weight if the visits share few cells, or differ in shape. */
KERNEL estimate gap_in_tile(const map_data *d, const export_source *source, const patch *old, int x0, int y0) {
    float gaps[TILE_CELLS];
    int is_shared[TILE_CELLS];
    int shared = 0;
    int remembered = 0;
    for (int place = 0; place < TILE_CELLS; place++) {
        estimate cell = gap_in_cell(d, source, old, x0 + place % TILE, y0 + place / TILE);
        float ground = patch_float(old, SURVEYED_GROUND, place);
        gaps[place] = cell.height;
        is_shared[place] = cell.weight > 0;
        shared += is_shared[place];
        remembered += ground == ground;
    }
    estimate none = {0, 0};
    if (shared < clamp_int(remembered / 2, MIN_GROUND_CELLS, ENOUGH_SHARED_CELLS)) return none;
    float median = weighted_quantile(gaps, is_shared, TILE_CELLS, TILE_CELLS, 0.5f);
    estimate mean = none;
    int agreeing = 0;
    for (int place = 0; place < TILE_CELLS; place++) {
        estimate cell = gap_in_cell(d, source, old, x0 + place % TILE, y0 + place / TILE);
        if (!is_near_gap(cell, median)) continue;
        mean = merged(mean, cell.height, cell.weight);
        agreeing++;
    }
    return (float)agreeing >= MIN_AGREEING_SHARE * (float)shared ? mean : none;
}

/* What turns a height from the survey into a raw one, if the visits lie `gap` apart. */
KERNEL float survey_to_raw(const map_data *d, const export_source *source, float gap, int x, int y) {
    return gap + HOME_HEIGHT - odometry_height(d, source, HOME_HEIGHT, x, y);
}

/* Growth comes back as a thing, with just the evidence that lets the next frame find it soft again. */
KERNEL void restore_growth(const map_data *d, patch *old, float floor, int x, int y) {
    int place = place_in_tile(x, y);
    int cell = cell_index(d, x, y);
    float height = patch_float(old, RELIEF_LAYER_GROWTH_HEIGHT, place);
    if (!(height > 0)) return;
    fill_column(d, column_at(d, x, y), floor, floor + min_float(MIN_OBSTACLE_HEIGHT, height), floor + height);
    int hits = min_int(patch_byte(old, RELIEF_LAYER_GROWTH_DENSITY, place), 100) / 4;
    growth_rays rays = {SOFT_EVIDENCE, SOFT_EVIDENCE, hits, 100 / 4 - hits, true};
    if (layer_of(d, SOIL)[cell] == 0) word_layer_of(d, GROWTH_RAYS)[cell] = pack_rays(rays);
    if (layer_of(d, SOIL)[cell] == 0) layer_of(d, SOIL)[cell] = floor;
    old->floats[patch_slot(RELIEF_LAYER_GROWTH_HEIGHT)][place] = 0;
}

/* Puts back what stood or hung in a cell. It stays until rays pass through it, like anything else that is solid.
 * It is taken out of the patch, so that this happens once. `floor` is the ground's raw height, or a guess at it. */
KERNEL void restore_things(const map_data *d, patch *old, float to_raw, float floor, int x, int y) {
    int place = place_in_tile(x, y);
    float elevation = patch_float(old, RELIEF_LAYER_ELEVATION, place) + to_raw;
    float ceiling = elevation + patch_float(old, RELIEF_LAYER_CLEARANCE, place);
    bool stood = had_standing_thing(old, place) && elevation > floor + MAX_GROUND_GATE;
    bool grew = patch_float(old, RELIEF_LAYER_GROWTH_HEIGHT, place) > 0;
    if (!stood && !grew && !(ceiling < INFINITY)) return;
    restore_growth(d, old, floor, x, y);
    voxel_column *c = column_at(d, x, y);
    if (stood) fill_column(d, c, floor, min_float(floor + MIN_OBSTACLE_HEIGHT, elevation), elevation);
    if (ceiling < INFINITY) fill_column(d, c, floor, ceiling, ceiling);
    layer_of(d, FLOOR)[cell_index(d, x, y)] = floor;
    tile_at(d, tile_of(x), tile_of(y))->columns |= bit_in_tile(x, y);
    sum_up_column(d, c, x, y);
    old->floats[patch_slot(RELIEF_LAYER_ELEVATION)][place] = patch_float(old, SURVEYED_GROUND, place);
    old->floats[patch_slot(RELIEF_LAYER_CLEARANCE)][place] = INFINITY;
    old->bytes[patch_slot(RELIEF_LAYER_FILLED)][place] = UNKNOWN_BYTE;
}

/* The ground under a chain is often seen before the chain is. So things come back as soon as their cell is known,
 * without waiting for the tile to be joined. */
KERNEL void restore_known_cell(const map_data *d, const export_source *source, patch *old, int x, int y) {
    int cell = cell_index(d, x, y);
    float floor = layer_of(d, GROUND)[cell] > 0 ? layer_of(d, GROUND)[cell] : layer_of(d, SURFACE)[cell];
    float gap = gap_in_cell(d, source, old, x, y).height;
    if (floor > 0 && fabsf(gap) < FLOOR_SEPARATION)
        restore_things(d, old, survey_to_raw(d, source, gap, x, y), floor, x, y);
}

/* Where the visits disagree about the ground, the newer one stands. */
KERNEL void join_cell(const map_data *d, const export_source *source, patch *old, estimate gap, int x, int y) {
    int cell = cell_index(d, x, y);
    int place = place_in_tile(x, y);
    float to_raw = survey_to_raw(d, source, gap.height, x, y);
    float ground = patch_float(old, SURVEYED_GROUND, place);
    float elevation = patch_float(old, RELIEF_LAYER_ELEVATION, place) + to_raw;
    estimate now = {layer_of(d, GROUND)[cell], layer_of(d, WEIGHT)[cell]};
    bool is_unseen = now.height == 0;
    bool still_holds = is_unseen ? ground + to_raw > 0 && !is_undercut(d, source, ground + gap.height, x, y)
                                 : is_near_gap(gap_in_cell(d, source, old, x, y), gap.height);
    float *bound = layer_of(d, BOUND) + cell;
    if (still_holds) {
        float variance = patch_float(old, RELIEF_LAYER_VARIANCE, place) + 1 / gap.weight + MIN_HEIGHT_VARIANCE;
        now = merged(now, ground + to_raw, 1 / variance);
        layer_of(d, GROUND)[cell] = now.height;
        layer_of(d, WEIGHT)[cell] = now.weight;
        *bound = 0;
    } else if (is_unseen && elevation != elevation) {
        float lowest =
            min_float(patch_float(old, RELIEF_LAYER_UPPER_BOUND, place) + to_raw, *bound > 0 ? *bound : INFINITY);
        *bound = lowest < INFINITY ? max_float(lowest, 1) : 0;
    }
    float level = tile_at(d, tile_of(x), tile_of(y))->level;
    float guess = had_standing_thing(old, place) ? min_float(elevation - MIN_OBSTACLE_HEIGHT, level) : elevation;
    float floor = now.height > 0 ? now.height : guess;
    if (floor > 0) restore_things(d, old, to_raw, floor, x, y);
}

KERNEL void join_tile(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    patch *old = patch_in(d, &d->state.window, tile_x, tile_y);
    if (!update->touched || old->state != REMEMBERED) return;
    export_source source = survey_source(d, &d->state.window);
    int x0 = tile_x * TILE;
    int y0 = tile_y * TILE;
    estimate gap = gap_in_tile(d, &source, old, x0, y0);
    if (gap.weight * squared(MAX_GAP_SIGMA) < 1) {
        for (int place = 0; place < TILE_CELLS && !d->state.global->revisit_gaps.doubted; place++)
            restore_known_cell(d, &source, old, x0 + place % TILE, y0 + place / TILE);
        return;
    }
    update->gap = gap.height;
    update->has_gap = true;
    shared_set_bits(d, &d->scratch.statistics->gap_rows, (uint64_t)1 << tile_y % 64);
    old->state = fabsf(gap.height) < FLOOR_SEPARATION ? JOINED : NO_PATCH;
    if (old->state != JOINED) return;
    measure_level(d, tile_at(d, tile_x, tile_y), tile_x, tile_y);
    for (int place = 0; place < TILE_CELLS; place++)
        join_cell(d, &source, old, gap, x0 + place % TILE, y0 + place / TILE);
}

/* A gap that the tiles agree on is height that the odometry gained unnoticed. Moving it from the datum to the gain
 * leaves the window as it is, and brings everything surveyed level with it. One thread runs this. */
KERNEL void close_loop(const map_data *d) {
    revisit_gaps *recent = &d->state.global->revisit_gaps;
    /* A leap of half the window, as after a long pause, may be odometry that has started afresh. */
    bool has_leapt = length_of(d->frame.motion.step) > 0.5 * d->model.side * d->model.resolution;
    if (d->frame.motion.restart || has_leapt) {
        recent->compared = 0;
        recent->doubted = true;
    }
    uint32_t before = recent->compared;
    tile_box box = tiles_if_remembered(d);
    uint64_t gap_rows = d->scratch.statistics->gap_rows;
    for (int y = box.y0; y < box.y1; y++) {
        if (!(gap_rows >> y % 64 & 1)) continue;
        for (int x = box.x0; x < box.x1; x++)
            if (update_at(d, x, y)->has_gap) recent->gaps[recent->compared++ % RECENT_GAPS] = update_at(d, x, y)->gap;
    }
    if (recent->compared == before || recent->compared < MIN_GAPS) return;

    int count = recent->compared < RECENT_GAPS ? (int)recent->compared : RECENT_GAPS;
    float gap = rough_median(recent->gaps, sizeof(float), count, RECENT_GAPS);
    recent->doubted = fabsf(gap) >= FLOOR_SEPARATION;
    if (!d->model.corrects || recent->doubted || fabsf(gap) < MAX_GAP_SIGMA) return;
    for (int k = 0; k < RECENT_GAPS; k++)
        recent->gaps[k] -= gap;
    drift_filter *filter = &d->state.global->filter;
    filter->mean[GAIN] += gap;
    filter->estimate[GAIN] += gap;
    filter->mean[DATUM] -= gap;
    filter->estimate[DATUM] -= gap;
    d->state.global->height_error = filter->estimate[GAIN];
}

#endif
