/* From a depth image to screened returns. Pixels are taken in small blocks, which removes flying pixels and strays,
 * and leaves an eighth as many points to transform. */
#ifndef RELIEF_KERNELS_REDUCE_DEPTH_H
#define RELIEF_KERNELS_REDUCE_DEPTH_H

#include "map/kernels/reduce/range_image.h"
#include "map/kernels/reduce/returns.h"

enum { NO_DEPTH = 65534, LEAST_AGREEING_PIXELS = 3, WIDEST_TOLERANCE = 8191 };

/* Less one, so that both 0 and 65535 become NO_DEPTH or more, and lose every comparison for nearest. */
KERNEL uint16_t depth_of(uint16_t pixel) { return (uint16_t)(pixel - 1); }
KERNEL uint16_t nearer(uint16_t a, uint16_t b) { return a < b ? a : b; }

/* `count` pixels of a row, from column `first`. Floats become 16-bit in `scratch`, so that one kernel serves both. */
KERNEL const uint16_t *pixels_at(const map_data *d, int row, int first, int count, uint16_t *scratch) {
    const uint8_t *start = d->frame.input.data + (size_t)row * d->frame.input.stride;
    size_t pixel_bytes = d->frame.input.is_float_image ? sizeof(float) : sizeof(uint16_t);
    if (row + BLOCK_HEIGHT < d->frame.sensor.height)
        prefetch_bytes(start + BLOCK_HEIGHT * d->frame.input.stride + first * pixel_bytes, count * pixel_bytes);
    if (!d->frame.input.is_float_image) return (const uint16_t *)start + first;
    const float *metres = (const float *)start + first;
    float units = 1 / d->frame.input.depth_scale;
    VECTORISED for (int i = 0; i < count; i++) {
        float pixel = min_float(metres[i] * units + 0.5f, NO_DEPTH);
        scratch[i] = (uint16_t)(int)((metres[i] > 0) & (metres[i] < INFINITY) ? pixel : 0);
    }
    return scratch;
}

/* How far behind a depth the same surface may lie in the next pixels. The factors are in 65536ths. */
typedef struct depth_tolerance {
    uint16_t constant, linear, quadratic;
} depth_tolerance;

/* Room for noise, for a wall seen at a slant, and for ground seen from a metre up. */
KERNEL depth_tolerance tolerance_of(const map_data *d) {
    const sensor_model *sensor = &d->frame.sensor;
    float unit = d->frame.input.depth_scale, per_metre = 2 * sensor->noise_quadratic + 1 / sensor->fy;
    depth_tolerance t = {(uint16_t)min_float(4 * sensor->noise_constant / unit + 1, WIDEST_TOLERANCE),
                         (uint16_t)(65536 * min_float(3 / sensor->fx, 0.3f)),
                         (uint16_t)(65536 * min_float(65536 * per_metre * unit, 0.6f))};
    return t;
}

KERNEL uint16_t high_product(uint16_t a, uint16_t b) { return (uint16_t)(((uint32_t)a * b) >> 16); }

KERNEL uint16_t tolerance_at(depth_tolerance t, uint16_t depth) {
    uint16_t grown =
        nearer(high_product(depth, (uint16_t)(t.linear + high_product(depth, t.quadratic))), WIDEST_TOLERANCE);
    return nearer(nearer((uint16_t)(t.constant + grown), WIDEST_TOLERANCE), (uint16_t)(NO_DEPTH - 1 - depth));
}

/* Each block's nearest surface: the pixels that lie within the tolerance of its nearest one. */
typedef struct block_span {
    uint16_t nearest[RETURN_SPAN], excess[RETURN_SPAN]; /* the sum of how far they lie behind the nearest */
    uint16_t kept[RETURN_SPAN];                         /* 0 if too few agree */
    int16_t sag[RETURN_SPAN];                           /* how many more lie in the lower row than in the upper */
    uint16_t readings, agreeing;                        /* over the whole span */
} block_span;

KERNEL void gather_blocks(const map_data *d, int row, int first, int count, block_span *blocks) {
    uint16_t scratch[BLOCK_HEIGHT][BLOCK_WIDTH * RETURN_SPAN];
    const uint16_t *upper = pixels_at(d, row * BLOCK_HEIGHT, first * BLOCK_WIDTH, count * BLOCK_WIDTH, scratch[0]);
    const uint16_t *lower = pixels_at(d, row * BLOCK_HEIGHT + 1, first * BLOCK_WIDTH, count * BLOCK_WIDTH, scratch[1]);
    depth_tolerance t = tolerance_of(d);
    uint16_t readings = 0, agreeing = 0;
    /* NOLINTBEGIN(clang-analyzer-core.*): it does not follow that pixels_at filled the scratch */
    VECTORISED for (int i = 0; i < count; i++) {
        uint16_t nearest = UINT16_MAX, excess = 0, in_upper = 0, in_lower = 0, read = 0;
        UNROLLED for (int k = 0; k < BLOCK_WIDTH; k++) nearest =
            nearer(nearest, nearer(depth_of(upper[BLOCK_WIDTH * i + k]), depth_of(lower[BLOCK_WIDTH * i + k])));
        uint16_t tolerance = tolerance_at(t, nearest);
        UNROLLED for (int k = 0; k < BLOCK_WIDTH; k++) {
            uint16_t a = depth_of(upper[BLOCK_WIDTH * i + k]), b = depth_of(lower[BLOCK_WIDTH * i + k]);
            uint16_t a_behind = (uint16_t)(a - nearest), b_behind = (uint16_t)(b - nearest);
            uint16_t a_in = a_behind <= tolerance ? UINT16_MAX : 0, b_in = b_behind <= tolerance ? UINT16_MAX : 0;
            excess = (uint16_t)(excess + (a_behind & a_in) + (b_behind & b_in));
            in_upper = (uint16_t)(in_upper - a_in), in_lower = (uint16_t)(in_lower - b_in);
            read = (uint16_t)(read + (a < NO_DEPTH) + (b < NO_DEPTH));
        }
        uint16_t kept = (uint16_t)(in_upper + in_lower);
        kept = (nearest < NO_DEPTH) & (kept >= LEAST_AGREEING_PIXELS) ? kept : 0;
        blocks->nearest[i] = nearest, blocks->excess[i] = excess, blocks->kept[i] = kept;
        blocks->sag[i] = (int16_t)(in_lower - in_upper);
        readings = (uint16_t)(readings + read), agreeing = (uint16_t)(agreeing + kept);
    }
    /* NOLINTEND(clang-analyzer-core.*) */
    blocks->readings = readings, blocks->agreeing = agreeing;
}

KERNEL bool is_near(uint16_t pixel, uint16_t depth, uint16_t tolerance) {
    uint16_t other = depth_of(pixel);
    return (uint16_t)((other > depth ? other : depth) - nearer(other, depth)) <= tolerance;
}

/* A coarse image cannot spare its resolution. A block is then one pixel, kept if two of its four neighbours agree. */
KERNEL void gather_pixels(const map_data *d, int row, int first, int count, block_span *blocks) {
    int width = d->frame.sensor.width, height = d->frame.sensor.height;
    uint16_t scratch[4][RETURN_SPAN], middle[RETURN_SPAN + 2];
    const uint16_t *above = pixels_at(d, row > 0 ? row - 1 : 1, first, count, scratch[0]);
    const uint16_t *below = pixels_at(d, row + 1 < height ? row + 1 : row - 1, first, count, scratch[1]);
    const uint16_t *own = pixels_at(d, row, first, count, scratch[2]);
    VECTORISED for (int i = 0; i < count; i++) middle[i + 1] = own[i];
    middle[0] = *pixels_at(d, row, first > 0 ? first - 1 : 1, 1, scratch[3]);
    middle[count + 1] = *pixels_at(d, row, first + count < width ? first + count : width - 2, 1, scratch[3]);

    depth_tolerance t = tolerance_of(d);
    uint16_t readings = 0, agreeing = 0;
    VECTORISED for (int i = 0; i < count; i++) {
        uint16_t depth = depth_of(middle[i + 1]), tolerance = tolerance_at(t, depth);
        uint16_t agree = (uint16_t)(is_near(above[i], depth, tolerance) + is_near(below[i], depth, tolerance) +
                                    is_near(middle[i], depth, tolerance) + is_near(middle[i + 2], depth, tolerance));
        uint16_t kept = (depth < NO_DEPTH) & (agree >= 2);
        blocks->nearest[i] = depth, blocks->excess[i] = 0, blocks->kept[i] = kept, blocks->sag[i] = 0;
        readings = (uint16_t)(readings + (depth < NO_DEPTH)), agreeing = (uint16_t)(agreeing + kept);
    }
    blocks->readings = readings, blocks->agreeing = agreeing;
}

KERNEL void deproject_blocks(const map_data *d, int row, int first, int count, const block_span *blocks,
                             return_span *span) {
    int start = row * d->frame.sensor.image_columns + first;
    const float *ray_x = d->frame.sensor.ray_x + start, *ray_y = d->frame.sensor.ray_y + start;
    uint32_t *sight = d->scratch.range_image + start;
    float scale = d->frame.input.depth_scale, half_row = 0.5f / d->frame.sensor.fy;
    VECTORISED for (int i = 0; i < count; i++) {
        int nearest = blocks->nearest[i], kept = blocks->kept[i];
        float front = (float)(nearest + 1) * scale, each = 1 / max_float((float)kept, 1);
        float z = front + (float)blocks->excess[i] * each * scale;
        span->x[i] = ray_x[i] * z;
        span->y[i] = (ray_y[i] + (float)blocks->sag[i] * each * half_row) * z;
        span->z[i] = z;
        span->status[i] = kept ? status_at_range(&d->frame.sensor, z) : (int)RELIEF_DROP_INVALID;
        sight[i] = nearest < NO_DEPTH ? inverse_order_of(front) : 0;
    }
}

#endif
