/* Counts the frame's rays that passed through a range of heights over a cell. No ray is marched: the range is looked
 * up in the range image. A ray that only came close says nothing, so a chain between two beams stays on the map.
 *
 * Open air above the horizon gives no return at all. Such silence counts as passing rays, but only where the sensor has
 * rays, and only if it is answering at that range and bearing in this same frame. */
#ifndef RELIEF_KERNELS_OCCUPANCY_PASSES_H
#define RELIEF_KERNELS_OCCUPANCY_PASSES_H

#include "map/kernels/reduce/noise.h"
#include "map/kernels/reduce/range_image.h"

/* The way from the sensor to a place on the map. */
typedef struct sight_line {
    float x, y, run; /* Metres, in the plane. */
    float level;     /* The sensor's height, as this frame is corrected at the cell. */
    int bearing;     /* Its column in a lidar's range image. */
} sight_line;

/* The place is given in cells. */
KERNEL sight_line sight_line_to(const map_data *d, float x, float y) {
    const sensor_placement *placement = d->scratch.placement;
    sight_line line;
    line.x = from_sensor(d, 0, x);
    line.y = from_sensor(d, 1, y);
    line.run = max_float(sqrtf(line.x * line.x + line.y * line.y), 0.5f * d->model.resolution);
    line.level = placement->origin[2] - height_on(placement->correction, line.x, line.y);
    line.bearing = bearing_column(line.x, line.y);
    return line;
}

/* What the rays are held against. */
typedef struct target {
    float low, high; /* Raw heights. */
    float overshoot; /* Metres that a ray must go on beyond the cell, on top of its noise. */
    float floor;     /* The ground's height there, or 0 if silence is not to count. */
} target;

/* A return beyond this range has passed through a cell at `range`. A camera's rays are dense, so those that end in the
 * cell would have been hits. A lidar's ray may run beside the cell, and must end clearly further away. */
KERNEL float passing_range(const map_data *d, float range, float overshoot) {
    const sensor_model *sensor = &d->frame.sensor;
    return range + overshoot + (sensor->is_camera ? 0 : 0.5f * d->model.resolution + 2 * range_sigma(sensor, range));
}

/* A silent ray that points well down should have met the ground, so the sensor has failed there. */
KERNEL bool points_at_open_air(sight_line line, float height) {
    return height - line.level > -MAX_SILENT_DESCENT * line.run;
}

KERNEL int beam_bins_between(const uint32_t *beams, int first, int last) {
    int count = 0;
    for (int word = first >> 5; word <= last >> 5; word++) {
        uint32_t from_first = UINT32_MAX << max_int(first - 32 * word, 0);
        uint32_t up_to_last = UINT32_MAX >> max_int(32 * word + 31 - last, 0);
        count += count_bits(beams[word] & from_first & up_to_last);
    }
    return count;
}

/* How many rays a lidar sends between two heights, in one whole turn. */
KERNEL float rays_in_a_turn(const map_data *d, sight_line line, float low, float high) {
    const frame_statistics *statistics = d->scratch.statistics;
    const float *up = d->scratch.placement->axes[2];
    float across = up[0] * line.x + up[1] * line.y;
    int one = beam_bin_of((across + up[2] * low) / sqrtf(line.run * line.run + low * low));
    int other = beam_bin_of((across + up[2] * high) / sqrtf(line.run * line.run + high * high));
    int bins = beam_bins_between(experience_of(d)->beams, min_int(one, other), max_int(one, other));
    return (float)bins * (float)statistics->rays / (float)max_uint32(statistics->beam_bins, 1);
}

/* Whether a lidar has a return along the line that lies beyond `limit`, which is a pixel. */
KERNEL bool answers_beyond(const map_data *d, sight_line line, uint32_t limit) {
    uint32_t furthest = furthest_returns(d)[line.bearing];
    return furthest != 0 && furthest < limit;
}

/* False if no ray can count as passing, at any height. */
KERNEL bool may_be_passed(const map_data *d, sight_line line) {
    return d->frame.sensor.is_camera || answers_beyond(d, line, inverse_order_of(passing_range(d, line.run, 0)));
}

KERNEL float lidar_passes(const map_data *d, sight_line line, target t) {
    const frame_statistics *statistics = d->scratch.statistics;
    float low = t.low - line.level;
    float high = t.high - line.level;
    float low_range = sqrtf(line.run * line.run + low * low);
    float high_range = sqrtf(line.run * line.run + high * high);
    /* Nearer than the lidar has ever answered, the thing could be there and give no return. */
    float nearest = range_of_pixel(max_uint32(experience_of(d)->nearest_return, inverse_order_of(INFINITY)));
    if (min_float(low_range, high_range) < nearest + d->model.resolution) return 0;

    int first = fine_row_of(low / low_range);
    int last = fine_row_of(high / high_range);
    const uint32_t *pixels = lidar_column(d, line.bearing);
    uint32_t limit = inverse_order_of(passing_range(d, max_float(low_range, high_range), t.overshoot));
    /* Rows go a vector at a time, and both counts share a word. Rows past the last lie in the next column. */
    enum { ROWS = 8, PASSED = 1, STOPPED = 1 << 16 };
    uint32_t counts = 0;
    for (int start = first >> 8; start <= last >> 8; start += ROWS) {
        ACROSS_TILE for (int i = 0; i < ROWS; i++) {
            int row = start + i;
            uint32_t pixel = pixels[row];
            int fine_row = row << 8 | (int)(pixel & 255);
            counts += blend_bits((pixel != 0) & (pixel < limit) & (fine_row >= first) & (fine_row <= last), PASSED, 0);
            counts += blend_bits((pixel >= limit) & (row <= last >> 8), STOPPED, 0);
        }
    }
    uint32_t passed = counts % STOPPED;
    uint32_t stopped = counts / STOPPED;
    float turns = d->model.resolution / ((float)(2 * PI) * line.run); /* The cell's width. */
    if (passed) {
        /* Far off, a pixel is wider than the cell, and only a share of its rays goes through it. */
        float rays_a_pixel = (float)statistics->rays / (float)statistics->filled_pixels;
        return (float)passed * min_float(rays_a_pixel * turns * RAY_BEARINGS, 1);
    }
    if (stopped || !answers_beyond(d, line, limit) || t.floor == 0 || !points_at_open_air(line, t.high)) return 0;
    return rays_in_a_turn(d, line, low, high) * turns;
}

/* Whether a camera sees as far as the ground of a cell. */
KERNEL bool sees_floor(const map_data *d, sight_line line, float floor) {
    projection p;
    if (!project_point(d, line.x, line.y, floor - line.level, &p)) return false;
    if (!is_in_image(&d->frame.sensor, p.column, p.row)) return false;
    uint32_t pixel = camera_pixel(d, p.column, p.row);
    return pixel != 0 &&
           range_of_pixel(pixel) + d->model.resolution + 2 * range_sigma(&d->frame.sensor, p.depth) > p.depth;
}

/* A camera's rays are dense, so a few taps across the target stand for them all. None may stop at it or before it. */
KERNEL float camera_passes(const map_data *d, sight_line line, target t) {
    enum { TAPS = 3 };
    const sensor_model *camera = &d->frame.sensor;
    projection low;
    projection high;
    if (!project_point(d, line.x, line.y, t.low - line.level, &low)) return 0;
    if (!project_point(d, line.x, line.y, t.high - line.level, &high)) high = low;
    uint32_t limit = inverse_order_of(passing_range(d, max_float(low.depth, high.depth), t.overshoot));

    /* A quarter of a cell to the side, in the image. A camera may be mounted at any roll. */
    const float(*axes)[3] = d->scratch.placement->axes;
    float half = 0.25f * d->model.resolution / (line.run * low.depth);
    float side_column = (axes[0][1] * line.x - axes[0][0] * line.y) * half * camera->fx / (float)camera->block_width;
    float side_row = (axes[1][1] * line.x - axes[1][0] * line.y) * half * camera->fy / (float)camera->block_height;
    int passed = 0;
    int silent = 0;
    for (int k = 0; k < TAPS; k++) {
        float up = ((float)k + 0.5f) / TAPS;
        float column = low.column + up * (high.column - low.column);
        float row = low.row + up * (high.row - low.row);
        if (!is_in_image(camera, column - side_column, row - side_row)) continue;
        if (!is_in_image(camera, column + side_column, row + side_row)) continue;
        for (int side = -1; side <= 1; side++) {
            uint32_t pixel = camera_pixel(d, column + (float)side * side_column, row + (float)side * side_row);
            if (pixel >= limit) return 0;
            passed += pixel != 0;
            silent += pixel == 0;
        }
    }
    if (passed > silent) return MAX_RAYS_A_FRAME;
    bool is_open_air = silent && t.floor > 0 && points_at_open_air(line, t.high) && sees_floor(d, line, t.floor);
    return is_open_air ? MAX_RAYS_A_FRAME : 0;
}

/* A frame's rays share its errors, so they count as only a few. */
KERNEL float rays_through(const map_data *d, sight_line line, target t) {
    float rays = d->frame.sensor.is_camera ? camera_passes(d, line, t) : lidar_passes(d, line, t);
    return min_float(rays, MAX_RAYS_A_FRAME);
}

#endif
