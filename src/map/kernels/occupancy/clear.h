/* Wears away the voxels that the sensor now sees through, and sums up each column for the cost. */
#ifndef RELIEF_KERNELS_OCCUPANCY_CLEAR_H
#define RELIEF_KERNELS_OCCUPANCY_CLEAR_H

#include "map/kernels/ground/footprint.h"
#include "map/kernels/occupancy/voxels.h"

enum {
    MOST_WEAR = 4 * ONE_RAY,
    SIGHT_TAPS = 4,
    TALL_VOXELS = 4,
    BRIEF_MS = 600,
    LINGER_MS = 700,
    SETTLED_MS = 1000,
    TRAIL_HASTE = 8
};
#define LOW_VOXEL 0.45f    /* metres over the column's base */
#define SILENCE_RANGE 8.0f /* metres */
#define STANDING_GAP 0.45f /* metres; what starts lower than this stands on the ground */

enum { HIDDEN = -1, SILENT = -2 }; /* in place of a count of rays */

/* Above the horizon an all-round lidar gets nothing back from open air. So where it has rays, silence clears too. */
KERNEL bool is_open_air(const map_data *d, const projection *s, float rise) {
    if (d->frame.sensor.is_camera || s->range > SILENCE_RANGE || rise < -0.15f * s->range) return false;
    int sector = (int)s->column / (LIDAR_IMAGE_SIZE / LIDAR_SECTORS), row = min_int((int)s->row, LIDAR_IMAGE_SIZE - 1);
    const uint32_t *sectors = lidar_sectors_sampled(d);
    return d->frame.sensor.rows_sampled[row] && sectors[sector % LIDAR_SECTORS] &&
           sectors[(sector + LIDAR_SECTORS / 2) % LIDAR_SECTORS];
}

/* Eighths of a ray that pass through the voxel at (x, y, z) metres from the eye, or HIDDEN if any stops at it or short,
 * or SILENT if a camera has no reading there. */
KERNEL int rays_through(const map_data *d, float x, float y, float z) {
    const sensor_model *sensor = &d->frame.sensor;
    projection s;
    if (!project_from_sensor(d, x, y, z, &s)) return 0;

    float width = d->model.resolution * s.columns_per_metre, height = d->model.voxel_height * s.rows_per_metre;
    int columns = min_int((int)(width + 1.2f), SIGHT_TAPS), rows = min_int((int)(height + 1.2f), SIGHT_TAPS), rays = 0;
    float across = max_float(width / (float)columns, 1), down = max_float(height / (float)rows, 1);
    float left = s.column - 0.5f * across * (float)(columns - 1), first = s.row - 0.5f * down * (float)(rows - 1);
    uint32_t nearest = 0;
    for (int j = 0; j < rows; j++) {
        const uint32_t *pixels =
            d->scratch.range_image +
            clamp_int((int)(first + down * (float)j), 0, sensor->image_rows - 1) * sensor->image_columns;
        for (int i = 0; i < columns; i++) {
            uint32_t pixel = pixels[clamp_int((int)(left + across * (float)i), 0, sensor->image_columns - 1)];
            nearest = max_uint32(pixel, nearest), rays += pixel != 0;
        }
    }
    if (nearest > inverse_order_of(s.range + 0.8f * d->model.resolution + 2 * range_sigma(sensor, s.range)))
        return HIDDEN;

    if (!rays && sensor->is_camera) return SILENT;

    /* Far off, the pixels cover more than the voxel, and only a share of their rays pass through it. */
    float covered = min_float(width * height / (float)(columns * rows), 1);
    float eighths = ONE_RAY * covered * (float)rays;
    return (int)(is_open_air(d, &s, z) ? max_float(eighths, ONE_RAY * min_float(0.3f * width * height, 2)) : eighths);
}

KERNEL void wear_voxel(voxel_column *c, int k, int wear) {
    int left = c->evidence[k] - min_int(wear, MOST_WEAR);
    c->evidence[k] = (uint8_t)max_int(left, 0);
    if (left <= 0) c->occupied &= ~(1u << k), c->solid &= ~(1u << k);
}

/* Whether something tall has left the cells nearby since about the time that this one was last hit. */
KERNEL bool is_on_trail(const map_data *d, const voxel_column *c, int x, int y) {
    uint32_t vacated_at = tile_at(d, tile_of(x), tile_of(y))->vacated_at;
    return vacated_at && d->frame.clock - vacated_at < d->frame.clock - c->last_hit + BRIEF_MS;
}

/* The voxels of a stack are one thing. If none was hit, and more are seen through than hidden, the thing has gone:
 * its parts that have no background, or are out of view, go with it. */
KERNEL void clear_stack(const map_data *d, voxel_column *c, uint32_t stack, int x, int y) {
    float east = from_sensor(d, 0, cell_centre(x)), north = from_sensor(d, 1, cell_centre(y));
    float eye = d->scratch.placement->origin[2] - height_on(d->scratch.placement->correction, east, north);
    bool missed = !(stack & c->hit), ground_seen = missed && d->scratch.sample_lists[cell_index(d, x, y)];
    int wear[COLUMN_VOXELS], pooled = 0, balance = 0;
    for (uint32_t left = stack & ~c->hit; left; left &= left - 1) {
        int k = lowest_bit(left);
        float level = voxel_level(d, c, k);
        bool low = level - c->base < LOW_VOXEL;
        /* A ray that just clears a low rock says nothing against it, so aim under its top. */
        int rays = rays_through(d, east, north, level - eye - (low ? 0.7f * d->model.voxel_height : 0));
        if (ground_seen && level - c->base < 2 * d->model.limits.step) rays = max_int(rays, ONE_RAY);
        c->worn |= rays == SILENT;
        wear[k] = max_int(rays, 0), pooled += wear[k], balance += (rays > 0) - (rays == HIDDEN);
    }
    if (!missed || balance <= 0)
        pooled = 0;
    else if (in_the_way(d, stack) && d->frame.clock - c->last_hit > BRIEF_MS && is_on_trail(d, c, x, y))
        pooled *= TRAIL_HASTE;
    for (uint32_t left = stack & ~c->hit; left; left &= left - 1) {
        int k = lowest_bit(left), fading = c->solid >> k & 1 ? 0 : FAINT_EVIDENCE / 4;
        wear_voxel(c, k, max_int(wear[k], pooled) + fading);
    }
}

/* The lowest voxels that no gap of more than two parts. */
KERNEL uint32_t lowest_stack(uint32_t voxels) {
    uint32_t bridged = voxels | voxels << 1 | voxels << 2;
    return voxels & bridged & ~(bridged + (bridged & (0 - bridged)));
}

KERNEL int highest_bit(uint32_t bits) {
    while (bits & (bits - 1))
        bits &= bits - 1;
    return lowest_bit(bits);
}

/* Sets the top of what stands in the cell, and the lowest of what hangs over it. */
KERNEL void sum_up_column(const map_data *d, const voxel_column *c, int x, int y) {
    int cell = cell_index(d, x, y);
    uint32_t hanging = c->solid;
    float top = 0, ground = layer_of(d, GROUND)[cell];
    if (hanging) {
        /* Without ground under it, anything in the robot's way may reach all the way down. */
        float gap = voxel_level(d, c, lowest_bit(hanging)) - (ground > 0 ? ground : c->base);
        if (gap < (ground > 0 ? min_float(STANDING_GAP, d->model.limits.height) : d->model.limits.height)) {
            uint32_t standing = lowest_stack(hanging);
            top = voxel_level(d, c, highest_bit(standing)), hanging &= ~standing;
        }
    }
    float ceiling = hanging ? voxel_level(d, c, lowest_bit(hanging)) : 0;
    if (top == layer_of(d, TOP)[cell] && ceiling == layer_of(d, CEILING)[cell]) return;
    layer_of(d, TOP)[cell] = top, layer_of(d, CEILING)[cell] = ceiling;
    mark_changed(d, x, y, CHANGED);
}

/* Someone who walks out of view leaves a last image that no ray will clear. It is known by three signs together:
 * it stayed only briefly, something tall left the cells nearby, and it came onto open ground or has partly gone. */
KERNEL bool has_passed_by(const map_data *d, const voxel_column *c, int x, int y) {
    uint32_t unseen = d->frame.clock - c->last_hit;
    return unseen > LINGER_MS && unseen < 3 * LINGER_MS && c->dwell < BRIEF_MS && (c->arrived || c->worn) &&
           is_on_trail(d, c, x, y);
}

/* No ray passes through the robot. But a speck that was glimpsed in mid-air, where the robot now is, was dust. */
KERNEL bool was_dust(const map_data *d, const voxel_column *c, int x, int y) {
    return d->model.robot.footprint[0] > 0 && c->dwell < BRIEF_MS && !c->hit &&
           count_bits(in_the_way(d, c->solid)) <= 2 && layer_of(d, TOP)[cell_index(d, x, y)] == 0 &&
           layer_of(d, CEILING)[cell_index(d, x, y)] > 0 &&
           is_in_footprint(d, from_base(d, x, y), 0.5 * d->model.resolution);
}

/* Ground that was first seen under a thing may have been the thing's foot. */
KERNEL bool stands_proud(const map_data *d, int cell) {
    const float *surface = layer_of(d, SURFACE) + cell;
    float lowest = INFINITY;
    for (int k = 0; k < 25; k++) {
        int dx = k % 5 - 2, dy = k / 5 - 2;
        float height = surface[cell_index(d, dx, dy)],
              rise = rise_over(dx, dy, layer_of(d, TREAD_X)[cell], layer_of(d, TREAD_Y)[cell]);
        lowest = min_float(height > 0 ? height - rise * d->model.resolution : INFINITY, lowest);
    }
    return layer_of(d, GROUND)[cell] > lowest + 0.25f * d->model.limits.step &&
           layer_of(d, WEIGHT)[cell] < 20 * WELL_KNOWN;
}

KERNEL void clear_column(const map_data *d, int x, int y) {
    voxel_column *c = column_at(d, x, y);
    /* What the robot fits under is in no hurry, nor is a thing that is still there; so such cells take turns. */
    bool has_turn = ((uint32_t)d->frame.number + x + 2 * y) % 4 == 0;
    bool is_settled = c->dwell > SETTLED_MS && ((uint32_t)d->frame.number + x) % 2 && !is_on_trail(d, c, x, y);
    if (!(has_turn || c->hit || (in_the_way(d, c->occupied) && !is_settled))) return;

    float ground = layer_of(d, GROUND)[cell_index(d, x, y)];
    /* What was taken for a thing may since have turned out to be the ground. */
    while (c->occupied && voxel_level(d, c, lowest_bit(c->occupied)) < ground + 0.8f * obstacle_height(d))
        c->occupied &= c->occupied - 1;
    c->solid &= c->occupied;

    uint32_t blocking = in_the_way(d, c->solid);
    for (uint32_t left = c->occupied, stack; has_turn ? left : in_the_way(d, left); left &= ~stack) {
        stack = lowest_stack(left);
        if (stack & ~c->hit && (has_turn || !(stack & c->hit))) clear_stack(d, c, stack, x, y);
    }
    if (blocking & ~c->solid & ~widened(c->hit)) c->worn = true;
    if (count_bits(blocking) >= TALL_VOXELS && !in_the_way(d, c->solid)) mark_changed(d, x, y, VACATED);
    if (blocking && has_passed_by(d, c, x, y)) {
        while (in_the_way(d, c->occupied))
            c->occupied &= ~lowest_stack(c->occupied);
        c->solid &= c->occupied;
    }
    if (blocking && was_dust(d, c, x, y)) c->occupied &= ~blocking, c->solid &= ~blocking;
    if (blocking && !in_the_way(d, c->solid) && stands_proud(d, cell_index(d, x, y)))
        forget_ground(d, cell_index(d, x, y));
    c->hit = 0;
    sum_up_column(d, c, x, y);
    if (!c->occupied) shared_clear_bits(d, &tile_at(d, tile_of(x), tile_of(y))->columns, bit_in_tile(x, y));
}

#endif
