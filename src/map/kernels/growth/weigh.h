/* Adds a frame's rays to what is known of each overgrown cell: how far down they get, and how many are stopped.
 *
 * Growth stops a small share of the rays in every cell, and something solid stops most. A sequential probability ratio
 * test tells which. Its sum is bounded, so that an animal that steps into the grass shows within a few rays. */
#ifndef RELIEF_KERNELS_GROWTH_WEIGH_H
#define RELIEF_KERNELS_GROWTH_WEIGH_H

#include "map/kernels/growth/trace.h"
#include "map/kernels/occupancy/voxels.h"

/* The soil is the lowest that a ray has got. Returns near it are the same surface with other noise, and are averaged.
 */
KERNEL float updated_soil(float soil, float lowest_return, float lowest_pass) {
    soil = min_float(soil > 0 ? soil : INFINITY, lowest_pass + 0.5f * SURFACE_NOISE);
    if (lowest_return > soil + SURFACE_NOISE) return soil;
    return lowest_return < soil - SURFACE_NOISE ? lowest_return : soil + 0.25f * (lowest_return - soil);
}

KERNEL float evidence_from(const map_data *d, int hits, int passes) {
    return PASS_EVIDENCE * d->model.resolution * (float)passes - HIT_EVIDENCE * (float)hits;
}

KERNEL void count_rays(const map_data *d, growth_rays *rays, const int hits[GROWTH_BANDS], uint32_t packed_passes) {
    int passes[GROWTH_BANDS] = {(int)(packed_passes & 0xFFFF), (int)(packed_passes >> 16)};
    rays->stems += evidence_from(d, hits[STEMS], passes[STEMS]);
    rays->tips += evidence_from(d, hits[TIPS], passes[TIPS]);
    rays->hits += hits[STEMS] + hits[TIPS];
    rays->passes += passes[STEMS] + passes[TIPS];
    /* Halving both keeps their ratio, and lets it follow a change. */
    while (rays->hits + rays->passes > MAX_COUNTED_RAYS) {
        rays->hits = (rays->hits + 1) / 2;
        rays->passes /= 2;
    }
}

/* Growth rises from the soil. A plate is thin, and a rack or a table has nothing under it. */
KERNEL bool has_depth(const map_data *d, int x, int y, float soil) {
    const voxel_column *c = column_at(d, x, y);
    float top = layer_of(d, TOP)[cell_index(d, x, y)];
    if (top == 0 || !c->occupied) return false;
    float bottom = voxel_bottom(d, c, lowest_bit(c->occupied));
    return top - bottom > MAX_GROUND_GATE && bottom < soil + MAX_STANDING_GAP;
}

enum { GROWTH_REACH = 3 }; /* Cells that judging looks around. */

/* A ray that ends outside the window is not traced. Where rays through the tips may do so, only the hits would count.
 */
KERNEL bool rays_end_in_window(const map_data *d, int x, int y) {
    const float *origin = d->scratch.placement->origin;
    int cell = cell_index(d, x, y);
    float growth = layer_of(d, GROWTH)[cell];
    float away_x = cell_centre(x) - origin[0];
    float away_y = cell_centre(y) - origin[1];
    float fall = max_float(sensor_height(d) - layer_of(d, SOIL)[cell] - growth, SURFACE_NOISE);
    float share = min_float(growth / fall, MAX_TRACED_CELLS / sqrtf(squared(away_x) + squared(away_y) + 1));
    float end_x = cell_centre(x) + share * away_x;
    float end_y = cell_centre(y) + share * away_y;
    bool is_inside = min_int(x, y) >= GROWTH_REACH && max_int(x, y) < d->model.side - GROWTH_REACH;
    return (is_inside || growth == 0) && min_float(end_x, end_y) >= 0 && max_float(end_x, end_y) < (float)d->model.side;
}

KERNEL void weigh_rays(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    uint32_t passes = *passes_of(d, cell);
    uint32_t lowest_pass = *lowest_pass_of(d, cell);
    *passes_of(d, cell) = 0;
    *lowest_pass_of(d, cell) = 0;
    if (d->frame.sensor.is_camera || !(passes | lowest_pass | d->scratch.sample_lists[cell])) return;
    if (!rays_end_in_window(d, x, y)) return;

    tangent_plane tangent = tangent_plane_at(d, cell, correction_at(d, cell_centre(x), cell_centre(y)));
    float lowest_return = INFINITY;
    for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s))
        lowest_return = min_float(max_float(height_over(tangent, s), 1), lowest_return);
    float before = layer_of(d, SOIL)[cell];
    float soil = updated_soil(before, lowest_return, lowest_pass ? range_of_pixel(lowest_pass) : INFINITY);

    int hits[GROWTH_BANDS] = {0, 0};
    for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s)) {
        float height = height_over(tangent, s);
        bool counts = is_picked(d, s) && height > soil + MAX_GROUND_SPREAD && height < soil + MAX_GROWTH_HEIGHT;
        hits[STEMS] += counts && band_of(height, soil) == STEMS;
        hits[TIPS] += counts && band_of(height, soil) == TIPS;
    }
    growth_rays rays = rays_at(d, cell);
    /* Where the soil turns out to lie lower, some of the earlier rays went over the stems. */
    if (before > soil + MAX_GROUND_SPREAD) rays.stems *= max_float(1 - (before - soil) / STEM_HEIGHT, 0);
    count_rays(d, &rays, hits, passes);
    rays.is_deep = has_depth(d, x, y, soil);
    /* No ray gets down there any more: the ground has risen, or that depth came from a reflection. */
    if (rays.stems <= -MAX_GROWTH_EVIDENCE && lowest_return < INFINITY) soil = lowest_return;
    layer_of(d, SOIL)[cell] = soil < INFINITY ? soil : 0;
    word_layer_of(d, GROWTH_RAYS)[cell] = pack_rays(rays);
}

#endif
