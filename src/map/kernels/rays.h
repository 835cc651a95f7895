/* Bounds the ground from above, wherever a ray has passed over it.
 * No ray is marched: each notes its descent in a polar table, one sweep carries the steepest back towards the sensor,
 * and each cell then looks up the lowest ray over it. */
#ifndef RELIEF_KERNELS_RAYS_H
#define RELIEF_KERNELS_RAYS_H

#include "map/kernels/noise.h"
#include "map/kernels/returns.h"
#include "map/kernels/sight.h"

#define STEEPEST_RAY 8.0f   /* added to a descent to make it positive */
#define SHARP_RINGS 50.0f   /* within these a bearing is about a cell wide */
#define SEEN_UNDER 0.025f   /* metres under the ground that a pixel must end, to count against it */
#define LEAST_WEIGHT 400.0f /* ground that rays have worn down to this is gone */

KERNEL void forget_ground(const frame *f, int cell) {
    plane(f, GROUND)[cell] = plane(f, WEIGHT)[cell] = plane(f, RIVAL)[cell] = plane(f, RIVAL_WEIGHT)[cell] = 0;
}

/* A ray that ended in cell (x, y), no higher than `height`. */
KERNEL void cast_ray(const frame *f, int x, int y, float height) {
    float dx = cell_centre(x) - f->placed->eye[0], dy = cell_centre(y) - f->placed->eye[1];
    float cells = sqrtf(dx * dx + dy * dy), metres = cells * f->resolution;
    int ring = min_int((int)(cells - 1.5f - 2 * range_sigma(&f->sensor, metres) / f->resolution), f->rings - 1);
    float descent = (eye_height(f) - height) / metres + STEEPEST_RAY;
    if (ring < 1 || descent <= 0) return;
    float bearing = (bearing_of(dx, dy) + 1) * RAY_BEARINGS,
          half_width = (float)(0.3 * RAY_BEARINGS / (2 * PI)) / cells;
    for (int k = (int)(bearing - half_width); k <= (int)(bearing + half_width); k++)
        shared_max(f, f->descent + ring * RAY_BEARINGS + (k & (RAY_BEARINGS - 1)), float_bits(descent));
}

/* Among ground that a camera sees densely, a cell without a return needs explaining. */
KERNEL uint64_t cells_in_doubt(const frame *f, int tile_x, int tile_y) {
    const tile_note *note = note_at(f, tile_x, tile_y);
    return f->sensor.is_camera && note->touched ? ~note->touched : 0;
}

/* From afar, range noise smears the rims of a trench over it. Close by, the camera sees through that false ground. */
KERNEL void look_through_ground(const frame *f, int x, int y) {
    int cell = cell_index(f, x, y);
    float surface = plane(f, SURFACE)[cell];
    if (surface == 0) return;
    float east = from_eye(f, 0, cell_centre(x)), north = from_eye(f, 1, cell_centre(y));
    float rise = surface - f->placed->eye[2] + height_on(f->placed->correction, east, north);
    sighting s;
    if (!sight_from_eye(f, east, north, rise, &s)) return;
    uint32_t pixel = f->sight[(int)s.row * f->sensor.sight_width + (int)s.column];
    if (!pixel) return;
    float beyond = float_from_bits(~pixel) - 3 * range_sigma(&f->sensor, s.range) - s.range;
    float drop = plane(f, TREAD_X)[cell] * east + plane(f, TREAD_Y)[cell] * north - rise,
          depth = drop * beyond / s.range;
    if (beyond <= 0 || depth < SEEN_UNDER) return;
    plane(f, WEIGHT)[cell] *= 0.1f;
    if (plane(f, WEIGHT)[cell] < LEAST_WEIGHT) forget_ground(f, cell), plane(f, BOUND)[cell] = surface - SEEN_UNDER;
}

KERNEL int bearing_spans(const frame *f) {
    (void)f;
    return RAY_BEARINGS / RETURN_SPAN;
}

KERNEL void sweep_rays(const frame *f, int item) {
    for (int ring = f->rings - 2; ring >= 0; ring--) {
        uint32_t *inner = f->descent + ring * RAY_BEARINGS + item * RETURN_SPAN, *outer = inner + RAY_BEARINGS;
        VECTORISED for (int i = 0; i < RETURN_SPAN; i++) inner[i] = max_uint32(inner[i], outer[i]);
    }
}

/* The table's last ring stays empty, and stands for everything beyond it. */
KERNEL uint32_t descent_over(const frame *f, float dx, float dy, float cells) {
    int bearing = (int)(bearing_of(dx, dy) * RAY_BEARINGS) & (RAY_BEARINGS - 1);
    return f->descent[min_int((int)cells, RAY_RINGS - 1) * RAY_BEARINGS + bearing];
}

KERNEL void find_swept_tile(const frame *f, int tile_x, int tile_y) {
    tile_note *note = note_at(f, tile_x, tile_y);
    /* A tile without a hole has nothing to bound. It is looked at now and then, for ground that has gone. */
    if (tile_at(f, tile_x, tile_y)->ground_cells == TILE_CELLS && ((uint32_t)f->turn + tile_y) % 3) return;
    uint32_t swept = note->touched != 0;
    for (int corner = 0; corner < 4 && !swept; corner++) {
        float dx = cell_centre(tile_x * TILE + corner % 2 * (TILE - 1)) - f->placed->eye[0];
        float dy = cell_centre(tile_y * TILE + corner / 2 * (TILE - 1)) - f->placed->eye[1];
        swept = descent_over(f, dx, dy, sqrtf(dx * dx + dy * dy));
    }
    if (swept) note->swept = true, note->changes |= CHANGED;
}

/* Ground that rays pass well under is no longer there. If it had no neighbour, it never was. */
KERNEL void bound_cell(const frame *f, int x, int y) {
    int cell = cell_index(f, x, y);
    float dx = cell_centre(x) - f->placed->eye[0], dy = cell_centre(y) - f->placed->eye[1],
          cells = sqrtf(dx * dx + dy * dy);
    uint32_t descent = descent_over(f, dx, dy, cells);
    float ray = eye_height(f) - (float_from_bits(descent) - STEEPEST_RAY) * cells * f->resolution;
    ray = blend(descent != 0, max_float(ray, 1), INFINITY);

    float ground = plane(f, GROUND)[cell], weight = plane(f, WEIGHT)[cell], bound = plane(f, BOUND)[cell];
    bool undercut = (ray < ground - thing_height(f)) & (cells < SHARP_RINGS);
    weight *= blend(undercut, blend(plane(f, EXPECTED)[cell] > 0, 0.25f, 0), 1);
    bool gone = undercut & (weight < LEAST_WEIGHT);
    ground = blend(gone, 0, ground);
    bound = min_float(blend(bound > 0, bound, INFINITY), ray);
    plane(f, GROUND)[cell] = ground;
    plane(f, WEIGHT)[cell] = blend(gone, 0, weight);
    plane(f, BOUND)[cell] = blend((ground > 0) | (bound == INFINITY), 0, bound);
}

KERNEL int ray_spans(const frame *f) { return f->rings * RAY_BEARINGS / RETURN_SPAN; }
KERNEL void wipe_rays(const frame *f, int item) {
    memset(f->descent + item * RETURN_SPAN, 0, RETURN_SPAN * sizeof(uint32_t));
}

#endif
