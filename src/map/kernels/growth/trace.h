/* Counts the rays that end in what stands in a cell, and those that pass through it. Each return is followed back
 * towards the lidar, a cell's width at a time, until its ray has left the growth. */
#ifndef RELIEF_KERNELS_GROWTH_TRACE_H
#define RELIEF_KERNELS_GROWTH_TRACE_H

#include "map/kernels/growth/rays.h"
#include "map/kernels/reduce/noise.h"
#include "map/kernels/reduce/range_image.h"
#include "map/kernels/reduce/returns.h"

/* Fusing is over, so its arrays are free. This has 16 bits of passes for each band. */
KERNEL uint32_t *passes_of(const map_data *d, int cell) { return (uint32_t *)d->scratch.measured_count + cell; }

/* The lowest ray that passed, as a number that grows as the ray sinks. */
KERNEL uint32_t *lowest_pass_of(const map_data *d, int cell) { return (uint32_t *)d->scratch.measured_spread + cell; }

KERNEL float tips_of(const map_data *d, int cell) {
    return max_float(layer_of(d, TOP)[cell], layer_of(d, GROUND)[cell]);
}

KERNEL int band_of(float height, float soil) { return height < soil + STEM_HEIGHT ? STEMS : TIPS; }

/* A dense scan has rays to spare. Its returns are picked by the last bits of their place, which are as good as random.
 * Hits and passes come from the same picks, so their ratio holds. */
KERNEL bool is_picked(const map_data *d, const sample *s) {
    uint32_t chance = (uint32_t)(s->x & 15) << 4 | (s->y & 15);
    return (uint64_t)chance * d->scratch.statistics->rays < 256 * MAX_TRACED_RAYS;
}

KERNEL uint64_t cells_to_trace(const map_data *d, int tile_x, int tile_y) {
    const tile_update *update = update_at(d, tile_x, tile_y);
    return update->cover != BARE && !d->frame.sensor.is_camera ? update->touched : 0;
}

/* Notes a ray at a place in the window. */
KERNEL void pass_through(const map_data *d, float x, float y, float height) {
    int cell = cell_index(d, (int)x, (int)y);
    float soil = layer_of(d, SOIL)[cell];
    float tips = tips_of(d, cell);
    if (soil == 0 || height < soil) {
        sample place = {height, 0, 0, (uint8_t)(int)(256 * x), (uint8_t)(int)(256 * y)};
        float at_centre = max_float(height_over(tangent_plane_at(d, cell, 0), &place), 1);
        shared_max(d, lowest_pass_of(d, cell), inverse_order_of(at_centre));
    }
    if (height < tips) shared_add(d, passes_of(d, cell), 1u << 16 * band_of(height, soil));
}

KERNEL void trace_ray(const map_data *d, int x, int y, const sample *s, float lift) {
    const float *origin = d->scratch.placement->origin;
    float end_x = (float)x + ((float)s->x + 0.5f) / 256;
    float end_y = (float)y + ((float)s->y + 0.5f) / 256;
    float end_z = s->z - lift;
    float cells = sqrtf(squared(origin[0] - end_x) + squared(origin[1] - end_y));
    float per_cell = 1 / max_float(cells, 1);
    float along_x = (origin[0] - end_x) * per_cell;
    float along_y = (origin[1] - end_y) * per_cell;
    float rise = (sensor_height(d) - end_z) * per_cell;
    int steps = min_int((int)cells, MAX_TRACED_CELLS);
    bool is_near_growth = update_at(d, tile_of(x), tile_of(y))->cover == GROWN;
    int in_open_air = 0;
    for (int step = 1; step <= steps && in_open_air < MAX_GROWTH_GAP; step++) {
        float at_x = end_x + (float)step * along_x;
        float at_y = end_y + (float)step * along_y;
        if (min_float(at_x, at_y) < 0 || max_float(at_x, at_y) >= (float)d->model.side) return;
        if (update_at(d, tile_of((int)at_x), tile_of((int)at_y))->cover == BARE) return;
        if ((int)at_x == x && (int)at_y == y) continue;
        float height = end_z + (float)step * rise;
        int cell = cell_index(d, (int)at_x, (int)at_y);
        pass_through(d, at_x, at_y, height);
        float tips = tips_of(d, cell);
        /* Near known growth, a low ray over bare ground may have come out of it. */
        if (is_near_growth && layer_of(d, TOP)[cell] == 0) tips = max_float(tips, end_z) + MAX_GROWTH_HEIGHT;
        in_open_air = tips > 0 && height > tips ? in_open_air + 1 : 0;
    }
}

KERNEL void trace_rays(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    float lift = correction_at(d, cell_centre(x), cell_centre(y));
    float highest = max_float(layer_of(d, GROUND)[cell], layer_of(d, FLOOR)[cell]) + MAX_GROWTH_HEIGHT;
    for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s))
        if (is_picked(d, s) && s->z - lift < highest) trace_ray(d, x, y, s, lift);
}

#endif
