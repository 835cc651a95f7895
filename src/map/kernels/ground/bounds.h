/* Bounds the ground from above wherever a ray has passed over it, and removes ground that rays go through.
 * No ray is marched. A sweep carries each bearing's steepest ray back towards the sensor through the table that
 * reduce/rays.h has filled, and each cell then looks up the lowest ray over it. */
#ifndef RELIEF_KERNELS_GROUND_BOUNDS_H
#define RELIEF_KERNELS_GROUND_BOUNDS_H

#include "map/kernels/align/residuals.h"
#include "map/kernels/ground/kalman.h"
#include "map/kernels/occupancy/passes.h"
#include "map/kernels/reduce/rays.h"

KERNEL int bearing_spans(const map_data *d) {
    (void)d;
    return RAY_BEARINGS / RETURN_SPAN;
}

KERNEL void sweep_rays(const map_data *d, int item) {
    for (int ring = d->frame.ray_rings - 2; ring >= 0; ring--) {
        uint32_t *inner = d->scratch.ray_slopes + ring * RAY_BEARINGS + item * RETURN_SPAN;
        const uint32_t *outer = inner + RAY_BEARINGS;
        VECTORISED for (int i = 0; i < RETURN_SPAN; i++) inner[i] = max_uint32(inner[i], outer[i]);
    }
}

KERNEL int all_rings(const map_data *d) { return d->frame.ray_rings; }

/* A stray reflection is a single ray. So a ray counts only as far as one in the next bearing bears it out. */
KERNEL void confirm_rays(const map_data *d, int ring) {
    uint32_t *descents = d->scratch.ray_slopes + ring * RAY_BEARINGS;
    uint32_t round[RAY_BEARINGS + 2];
    for (int i = 0; i < RAY_BEARINGS; i++)
        round[i + 1] = descents[i];
    round[0] = descents[RAY_BEARINGS - 1];
    round[RAY_BEARINGS + 1] = descents[0];
    VECTORISED for (int i = 0; i < RAY_BEARINGS; i++) {
        descents[i] = min_uint32(round[i + 1], max_uint32(round[i], round[i + 2]));
    }
}

/* Bearings that are looked along together: a vector of them on a CPU, and one on a GPU. */
enum { BEARING_GROUP = (RETURN_SPAN + 7) / 8 };

KERNEL int bearing_groups(const map_data *d) {
    (void)d;
    return RAY_BEARINGS / BEARING_GROUP;
}

/* The steepest descent that the ground allows a ray, `ring` cells along a direction. Where none is known, it is any. */
KERNEL uint32_t steepest_allowed(const map_data *d, float along_x, float along_y, int ring) {
    const float *origin = d->scratch.placement->origin;
    float x = origin[0] + along_x * (float)ring;
    float y = origin[1] + along_y * (float)ring;
    bool is_inside = (min_float(x, y) >= 0) & (max_float(x, y) < (float)d->model.side);
    float ground = layer_of(d, GROUND)[cell_index(d, (int)blend(is_inside, x, 0), (int)blend(is_inside, y, 0))];
    float run = (float)ring * d->model.resolution;
    float fall = origin[2] - correction_at(d, x, y) - ground;
    uint32_t limit = float_bits(max_float((fall + MAX_GROUND_GATE) / run + DESCENT_OFFSET, 0));
    return blend_bits(is_inside & (ground != 0), limit, UINT32_MAX);
}

/* Nearer to the sensor, the rings that hold a steeper ray keep it. */
KERNEL void flatten_ray(const map_data *d, int column, uint32_t descent, uint32_t limit) {
    uint32_t *descents = d->scratch.ray_slopes + column;
    for (int ring = 0; ring < d->frame.ray_rings && descents[ring * RAY_BEARINGS] > limit; ring++)
        if (descents[ring * RAY_BEARINGS] <= descent) descents[ring * RAY_BEARINGS] = limit;
}

/* A surface that was measured outranks a ray that claims to have passed under it, as a puddle's reflection does.
 * The ray then counts only as far as to put that surface in doubt, and proves no drop. */
KERNEL void limit_rays(const map_data *d, int group) {
    enum { STRIDE = 4 }; /* Rings from one look at the ground to the next. */
    int first = group * BEARING_GROUP;
    float along_x[BEARING_GROUP];
    float along_y[BEARING_GROUP];
    ACROSS_TILE for (int i = 0; i < BEARING_GROUP; i++) {
        direction_of_bearing(((float)(first + i) + 0.5f) / RAY_BEARINGS, &along_x[i], &along_y[i]);
    }
    for (int ring = STRIDE + (int)(d->frame.number % STRIDE); ring < d->frame.ray_rings; ring += STRIDE) {
        const uint32_t *descents = d->scratch.ray_slopes + ring * RAY_BEARINGS + first;
        uint32_t limits[BEARING_GROUP];
        uint32_t any_ray = 0;
        uint32_t too_steep = 0;
        ACROSS_TILE for (int i = 0; i < BEARING_GROUP; i++) {
            limits[i] = steepest_allowed(d, along_x[i], along_y[i], ring);
            any_ray |= descents[i];
            too_steep |= descents[i] > limits[i];
        }
        if (!any_ray) return;
        for (int i = 0; too_steep && i < BEARING_GROUP; i++)
            if (descents[i] > limits[i]) flatten_ray(d, first + i, descents[i], limits[i]);
    }
}

/* The table's last ring stays empty, and stands for everything beyond it. */
KERNEL uint32_t descent_over(const map_data *d, float dx, float dy, float cells) {
    return d->scratch.ray_slopes[min_int((int)cells, RAY_RINGS - 1) * RAY_BEARINGS + bearing_column(dx, dy)];
}

KERNEL void find_swept_tile(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    float away = max_float(fabsf(tile_centre(tile_x) - d->scratch.placement->origin[0]),
                           fabsf(tile_centre(tile_y) - d->scratch.placement->origin[1]));
    if (!update->touched && away > (float)(d->frame.ray_rings + TILE)) return;
    /* A tile without a hole has nothing to bound. Such tiles take turns to be looked at for ground that has gone. */
    if (tile_at(d, tile_x, tile_y)->ground_cells == TILE_CELLS && ((uint32_t)d->frame.number + tile_y) % 3) return;
    uint32_t swept = update->touched != 0;
    for (int corner = 0; corner < 4 && !swept; corner++) {
        float dx = cell_centre(tile_x * TILE + corner % 2 * (TILE - 1)) - d->scratch.placement->origin[0];
        float dy = cell_centre(tile_y * TILE + corner / 2 * (TILE - 1)) - d->scratch.placement->origin[1];
        swept = descent_over(d, dx, dy, sqrtf(dx * dx + dy * dy));
    }
    if (!swept) return;
    update->swept = true;
    update->changes |= CHANGED;
}

KERNEL void bound_cell(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    sight_line line = sight_line_to(d, cell_centre(x), cell_centre(y));
    uint32_t descent = descent_over(d, line.x, line.y, line.run * (1 / d->model.resolution));
    float fall = (float_from_bits(descent) - DESCENT_OFFSET) * line.run;
    /* Range noise does not move a ray, but the errors of poses do. */
    float margin = sqrtf(height_variance(d, line.x, line.y, -fall, 0, 0));
    float ray = blend(descent != 0, max_float(line.level - fall + margin, 1), INFINITY);
    float bound = layer_of(d, BOUND)[cell];
    bound = min_float(blend(bound > 0, bound, INFINITY), ray);
    layer_of(d, BOUND)[cell] = blend((layer_of(d, GROUND)[cell] > 0) | (bound == INFINITY), 0, bound);
    bool is_undercut = (ray < layer_of(d, GROUND)[cell] - MAX_GROUND_SPREAD) & (d->scratch.sample_lists[cell] == 0);
    d->scratch.measured_count[cell] = blend(is_undercut, IN_DOUBT, d->scratch.measured_count[cell]);
}

/* The cells whose ground had no return although it should have: rays went under it, or a camera saw all around it. */
KERNEL uint64_t cells_in_doubt(const map_data *d, int tile_x, int tile_y) {
    return update_at(d, tile_x, tile_y)->in_doubt;
}

KERNEL void find_cells_in_doubt(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    if (!update->swept && !update->touched) return;
    update->in_doubt = marked_cells(d, (const uint32_t *)d->scratch.measured_count, tile_x, tile_y);
    if (d->frame.sensor.is_camera && update->touched) update->in_doubt |= ~update->touched;
}

/* Ground is gone once rays go through its surface and end well under it. It may have been the roof of a car that has
 * left, or the rims of a trench that range noise had smeared together. */
KERNEL void look_through_ground(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    d->scratch.measured_count[cell] = 0;
    float surface = layer_of(d, SURFACE)[cell];
    if (surface == 0) return;
    sight_line line = sight_line_to(d, cell_centre(x), cell_centre(y));
    float gradient_x = layer_of(d, TREAD_X)[cell];
    float gradient_y = layer_of(d, TREAD_Y)[cell];
    float fall = fabsf(line.level - surface + gradient_x * line.x + gradient_y * line.y) + MIN_HALF_EXTENT;
    float noise = height_variance(d, line.x, line.y, surface - line.level, gradient_x, gradient_y);
    float depth = SURFACE_NOISE + GATE_SIGMAS * sqrtf(noise);
    float half = 0.5f * d->model.resolution * fall / line.run;
    target t = {surface - half, surface + half, depth * line.run / fall, 0};
    /* Ground that sticks out of its tile stops rays from the side too. */
    const tile *around = tile_at(d, tile_of(x), tile_of(y));
    float expected = layer_of(d, EXPECTED)[cell];
    float foot = (expected > 0 ? expected : around->level) + depth;
    if (foot < t.low) {
        t.low = foot;
        t.overshoot = d->model.resolution;
    }
    if (rays_through(d, line, t) == 0) return;
    layer_of(d, WEIGHT)[cell] *= PIERCED_FADING;
    mark_changed(d, x, y, CHANGED);
    if (layer_of(d, WEIGHT)[cell] * squared(MAX_GROUND_SPREAD) > 1) return;
    forget_ground(d, cell);
    layer_of(d, BOUND)[cell] = surface - SURFACE_NOISE;
}

KERNEL int ray_spans(const map_data *d) { return d->frame.ray_rings * RAY_BEARINGS / RETURN_SPAN; }

KERNEL void clear_ray_table(const map_data *d, int item) {
    memset(d->scratch.ray_slopes + item * RETURN_SPAN, 0, RETURN_SPAN * sizeof(uint32_t));
}

#endif
