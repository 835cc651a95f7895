/* Joins what is remembered of a tile to what this visit sees of it.
 *
 * The odometry's height has wandered between the visits, so old ground beside new would make a cliff. A remembered tile
 * therefore stays out of the planes until both visits know enough of the same cells to say how far apart they lie. */
#ifndef RELIEF_KERNELS_REVISIT_JOIN_H
#define RELIEF_KERNELS_REVISIT_JOIN_H

#include "map/kernels/ground/kalman.h"
#include "map/kernels/ground/prior.h"
#include "map/kernels/median.h"
#include "map/kernels/occupancy/surfaces.h"
#include "map/kernels/revisit/patch.h"

enum { ENOUGH_SHARED_CELLS = 16, LEAST_GAPS = 3 };
#define MAX_GAP_SIGMA 0.004f /* the gap must be known this well */
#define LEAST_CLOSURE 0.005f /* metres */

KERNEL tile_box tiles_if_remembered(const map_data *d) {
    tile_box none = {0, 0, 0, 0};
    return d->state.has_remembered_tiles ? d->frame.view : none;
}

/* How far this visit's ground lies above the earlier one's in a cell. It has no weight unless both know it. */
KERNEL estimate gap_in_cell(const map_data *d, const export_source *source, const patch *old, int x, int y) {
    int place = place_in_tile(x, y);
    float weight = layer_of(d, WEIGHT)[cell_index(d, x, y)];
    estimate none = {0, 0}, gap = {surveyed_height(d, source, GROUND, x, y) - old->floats[PATCH_GROUND][place],
                                   weight / (1 + weight * old->floats[RELIEF_LAYER_VARIANCE][place])};
    return gap.height == gap.height ? gap : none;
}

KERNEL bool is_near_gap(estimate cell, float gap) {
    return cell.weight > 0 && fabsf(cell.height - gap) < GATE_SIGMAS / sqrtf(cell.weight) + MIN_GROUND_GATE;
}

/* The same for a tile. It has no weight if the visits share few cells, or differ in shape. */
KERNEL estimate gap_in_tile(const map_data *d, const export_source *source, const patch *old, int x0, int y0) {
    float gaps[TILE_CELLS];
    int shared[TILE_CELLS], count = 0, remembered = 0, agreeing = 0;
    for (int place = 0; place < TILE_CELLS; place++) {
        estimate cell = gap_in_cell(d, source, old, x0 + place % TILE, y0 + place / TILE);
        gaps[place] = cell.height, shared[place] = cell.weight > 0, count += shared[place];
        remembered += old->floats[PATCH_GROUND][place] == old->floats[PATCH_GROUND][place];
    }
    estimate none = {0, 0}, mean = none;
    if (count < clamp_int(remembered / 2, MIN_GROUND_CELLS, ENOUGH_SHARED_CELLS)) return none;
    float median = weighted_quantile(gaps, shared, TILE_CELLS, TILE_CELLS, 0.5f);
    for (int place = 0; place < TILE_CELLS; place++) {
        estimate cell = gap_in_cell(d, source, old, x0 + place % TILE, y0 + place / TILE);
        if (is_near_gap(cell, median)) mean = merged(mean, cell.height, cell.weight), agreeing++;
    }
    return 4 * agreeing >= 3 * count ? mean : none;
}

/* Makes solid the free voxels from one height to another. */
KERNEL void restore_voxels(const map_data *d, int x, int y, float floor, float low, float high) {
    voxel_column *c = column_at(d, x, y);
    fill_column(d, c, floor, low, high);
    layer_of(d, FLOOR)[cell_index(d, x, y)] = floor;
    tile_at(d, tile_of(x), tile_of(y))->columns |= bit_in_tile(x, y);
    sum_up_column(d, c, x, y);
}

/* Where the visits disagree the newer one stands, as does open ground where a thing once stood. */
KERNEL void join_cell(const map_data *d, const export_source *source, const patch *old, estimate gap, float level,
                      int x, int y) {
    int cell = cell_index(d, x, y), place = place_in_tile(x, y);
    float to_raw = gap.height + HOME_HEIGHT - odometry_height(d, source, HOME_HEIGHT, x, y);
    float ground = old->floats[PATCH_GROUND][place] + to_raw, bound = layer_of(d, BOUND)[cell];
    float elevation = old->floats[RELIEF_LAYER_ELEVATION][place] + to_raw;
    estimate now = {layer_of(d, GROUND)[cell], layer_of(d, WEIGHT)[cell]};
    bool was_unseen = now.height == 0;

    if (was_unseen ? ground > 0 && !is_undercut(d, source, old->floats[PATCH_GROUND][place] + gap.height, x, y)
                   : is_near_gap(gap_in_cell(d, source, old, x, y), gap.height)) {
        now =
            merged(now, ground, 1 / (old->floats[RELIEF_LAYER_VARIANCE][place] + 1 / gap.weight + MIN_HEIGHT_VARIANCE));
        layer_of(d, GROUND)[cell] = now.height, layer_of(d, WEIGHT)[cell] = now.weight, layer_of(d, BOUND)[cell] = 0;
    } else if (was_unseen && elevation != elevation) {
        bound = min_float(old->floats[RELIEF_LAYER_UPPER_BOUND][place] + to_raw, bound > 0 ? bound : INFINITY);
        layer_of(d, BOUND)[cell] = bound < INFINITY ? max_float(bound, 1) : 0;
    }

    float floor = now.height > 0 ? now.height : min_float(elevation - MIN_OBSTACLE_HEIGHT, level);
    float ceiling = elevation + old->floats[RELIEF_LAYER_CLEARANCE][place];
    bool stood = patch_byte(old, RELIEF_LAYER_FILLED, place) == 0 && !(elevation < ground + MAX_GROUND_GATE);
    if (stood && was_unseen && floor > 0)
        restore_voxels(d, x, y, floor, min_float(floor + MIN_OBSTACLE_HEIGHT, elevation), elevation);
    if (ceiling < INFINITY && floor > 0 && (now.height > 0 || stood)) restore_voxels(d, x, y, floor, ceiling, ceiling);
}

KERNEL void join_tile(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    patch *old = patch_in(d, &d->state.window, tile_x, tile_y);
    if (!update->touched || old->state != REMEMBERED) return;
    export_source source = survey_source(d, &d->state.window);
    estimate gap = gap_in_tile(d, &source, old, tile_x * TILE, tile_y * TILE);
    if (!(gap.weight * squared(MAX_GAP_SIGMA) >= 1)) return;

    update->gap = gap.height, update->has_gap = true;
    old->state = fabsf(gap.height) < FLOOR_SEPARATION ? JOINED : NO_PATCH; /* else it was another floor */
    if (old->state != JOINED) return;
    tile *t = tile_at(d, tile_x, tile_y);
    measure_level(d, t, tile_x, tile_y);
    for (int place = 0; place < TILE_CELLS; place++)
        join_cell(d, &source, old, gap, t->level, tile_x * TILE + place % TILE, tile_y * TILE + place / TILE);
}

/* A gap that the tiles agree on is height that the odometry gained unnoticed. Moving it from the datum to the gain
 * leaves the window as it is, and brings everything surveyed level with it. One thread runs this. */
KERNEL void close_loop(const map_data *d) {
    revisit_gaps *r = &d->state.global->revisit_gaps;
    /* A leap of half the window, as after a long pause, may be odometry that has started afresh. */
    bool leapt = length_of(d->frame.motion.step) > 0.5 * d->model.side * d->model.resolution;
    if (d->frame.motion.restart || leapt) r->compared = 0, r->doubted = true;
    uint32_t before = r->compared;
    tile_box box = tiles_if_remembered(d);
    for (int y = box.y0; y < box.y1; y++)
        for (int x = box.x0; x < box.x1; x++)
            if (update_at(d, x, y)->has_gap) r->gaps[r->compared++ % RECENT_GAPS] = update_at(d, x, y)->gap;
    if (r->compared == before || r->compared < LEAST_GAPS) return;

    float gap =
        rough_median(r->gaps, sizeof(float), r->compared < RECENT_GAPS ? (int)r->compared : RECENT_GAPS, RECENT_GAPS);
    r->doubted = fabsf(gap) >= FLOOR_SEPARATION;
    if (!d->model.corrects || r->doubted || fabsf(gap) < LEAST_CLOSURE) return;
    for (int k = 0; k < RECENT_GAPS; k++)
        r->gaps[k] -= gap;
    drift_filter *filter = &d->state.global->filter;
    filter->mean[GAIN] += gap, filter->estimate[GAIN] += gap;
    filter->mean[DATUM] -= gap, filter->estimate[DATUM] -= gap;
    d->state.global->height_error = filter->estimate[GAIN];
}

#endif
