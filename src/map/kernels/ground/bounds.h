/* Bounds the ground from above, wherever a ray has passed over it.
 * No ray is marched: each notes its descent in a polar table, one sweep carries the steepest back towards the sensor,
 * and each cell then looks up the lowest ray over it. */
#ifndef RELIEF_KERNELS_GROUND_BOUNDS_H
#define RELIEF_KERNELS_GROUND_BOUNDS_H

#include "map/kernels/reduce/noise.h"
#include "map/kernels/reduce/range_image.h"
#include "map/kernels/reduce/returns.h"

#define STEEPEST_RAY 8.0f   /* added to a descent to make it positive */
#define SHARP_RINGS 50.0f   /* within these a bearing is about a cell wide */
#define SEEN_UNDER 0.025f   /* metres under the ground that a pixel must end, to count against it */
#define LEAST_WEIGHT 400.0f /* ground that rays have worn down to this is gone */

KERNEL void forget_ground(const map_data *d, int cell) {
    layer_of(d, GROUND)[cell] = layer_of(d, WEIGHT)[cell] = layer_of(d, RIVAL)[cell] = layer_of(d, RIVAL_WEIGHT)[cell] =
        0;
}

/* A ray that ended in cell (x, y), no higher than `height`. */
KERNEL void cast_ray(const map_data *d, int x, int y, float height) {
    float dx = cell_centre(x) - d->scratch.placement->origin[0], dy = cell_centre(y) - d->scratch.placement->origin[1];
    float cells = sqrtf(dx * dx + dy * dy), metres = cells * d->model.resolution;
    int ring = min_int((int)(cells - 1.5f - 2 * range_sigma(&d->frame.sensor, metres) / d->model.resolution),
                       d->frame.ray_rings - 1);
    float descent = (sensor_height(d) - height) / metres + STEEPEST_RAY;
    if (ring < 1 || descent <= 0) return;
    float bearing = (bearing_of(dx, dy) + 1) * RAY_BEARINGS,
          half_width = (float)(0.3 * RAY_BEARINGS / (2 * PI)) / cells;
    for (int k = (int)(bearing - half_width); k <= (int)(bearing + half_width); k++)
        shared_max(d, d->scratch.ray_slopes + ring * RAY_BEARINGS + (k & (RAY_BEARINGS - 1)), float_bits(descent));
}

/* Among ground that a camera sees densely, a cell without a return needs explaining. */
KERNEL uint64_t cells_in_doubt(const map_data *d, int tile_x, int tile_y) {
    const tile_update *update = update_at(d, tile_x, tile_y);
    return d->frame.sensor.is_camera && update->touched ? ~update->touched : 0;
}

/* From afar, range noise smears the rims of a trench over it. Close by, the camera sees through that false ground. */
KERNEL void look_through_ground(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    float surface = layer_of(d, SURFACE)[cell];
    if (surface == 0) return;
    float east = from_sensor(d, 0, cell_centre(x)), north = from_sensor(d, 1, cell_centre(y));
    float rise = surface - d->scratch.placement->origin[2] + height_on(d->scratch.placement->correction, east, north);
    projection s;
    if (!project_from_sensor(d, east, north, rise, &s)) return;
    uint32_t pixel = d->scratch.range_image[(int)s.row * d->frame.sensor.image_columns + (int)s.column];
    if (!pixel) return;
    float beyond = float_from_bits(~pixel) - 3 * range_sigma(&d->frame.sensor, s.range) - s.range;
    float drop = layer_of(d, TREAD_X)[cell] * east + layer_of(d, TREAD_Y)[cell] * north - rise,
          depth = drop * beyond / s.range;
    if (beyond <= 0 || depth < SEEN_UNDER) return;
    layer_of(d, WEIGHT)[cell] *= 0.1f;
    if (layer_of(d, WEIGHT)[cell] < LEAST_WEIGHT)
        forget_ground(d, cell), layer_of(d, BOUND)[cell] = surface - SEEN_UNDER;
}

KERNEL int bearing_spans(const map_data *d) {
    (void)d;
    return RAY_BEARINGS / RETURN_SPAN;
}

KERNEL void sweep_rays(const map_data *d, int item) {
    for (int ring = d->frame.ray_rings - 2; ring >= 0; ring--) {
        uint32_t *inner = d->scratch.ray_slopes + ring * RAY_BEARINGS + item * RETURN_SPAN,
                 *outer = inner + RAY_BEARINGS;
        VECTORISED for (int i = 0; i < RETURN_SPAN; i++) inner[i] = max_uint32(inner[i], outer[i]);
    }
}

/* The table's last ring stays empty, and stands for everything beyond it. */
KERNEL uint32_t descent_over(const map_data *d, float dx, float dy, float cells) {
    int bearing = (int)(bearing_of(dx, dy) * RAY_BEARINGS) & (RAY_BEARINGS - 1);
    return d->scratch.ray_slopes[min_int((int)cells, RAY_RINGS - 1) * RAY_BEARINGS + bearing];
}

KERNEL void find_swept_tile(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    /* A tile without a hole has nothing to bound. It is looked at now and then, for ground that has gone. */
    if (tile_at(d, tile_x, tile_y)->ground_cells == TILE_CELLS && ((uint32_t)d->frame.number + tile_y) % 3) return;
    uint32_t swept = update->touched != 0;
    for (int corner = 0; corner < 4 && !swept; corner++) {
        float dx = cell_centre(tile_x * TILE + corner % 2 * (TILE - 1)) - d->scratch.placement->origin[0];
        float dy = cell_centre(tile_y * TILE + corner / 2 * (TILE - 1)) - d->scratch.placement->origin[1];
        swept = descent_over(d, dx, dy, sqrtf(dx * dx + dy * dy));
    }
    if (swept) update->swept = true, update->changes |= CHANGED;
}

/* Ground that rays pass well under is no longer there. If it had no neighbour, it never was. */
KERNEL void bound_cell(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    float dx = cell_centre(x) - d->scratch.placement->origin[0], dy = cell_centre(y) - d->scratch.placement->origin[1],
          cells = sqrtf(dx * dx + dy * dy);
    uint32_t descent = descent_over(d, dx, dy, cells);
    float ray = sensor_height(d) - (float_from_bits(descent) - STEEPEST_RAY) * cells * d->model.resolution;
    ray = blend(descent != 0, max_float(ray, 1), INFINITY);

    float ground = layer_of(d, GROUND)[cell], weight = layer_of(d, WEIGHT)[cell], bound = layer_of(d, BOUND)[cell];
    bool undercut = (ray < ground - obstacle_height(d)) & (cells < SHARP_RINGS);
    weight *= blend(undercut, blend(layer_of(d, EXPECTED)[cell] > 0, 0.25f, 0), 1);
    bool gone = undercut & (weight < LEAST_WEIGHT);
    ground = blend(gone, 0, ground);
    bound = min_float(blend(bound > 0, bound, INFINITY), ray);
    layer_of(d, GROUND)[cell] = ground;
    layer_of(d, WEIGHT)[cell] = blend(gone, 0, weight);
    layer_of(d, BOUND)[cell] = blend((ground > 0) | (bound == INFINITY), 0, bound);
}

KERNEL int ray_spans(const map_data *d) { return d->frame.ray_rings * RAY_BEARINGS / RETURN_SPAN; }
KERNEL void clear_ray_table(const map_data *d, int item) {
    memset(d->scratch.ray_slopes + item * RETURN_SPAN, 0, RETURN_SPAN * sizeof(uint32_t));
}

#endif
