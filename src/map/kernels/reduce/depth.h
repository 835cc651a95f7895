/* Turns a depth image into points in the camera's frame. Pixels are taken in small blocks. That removes flying pixels
 * and speckle, and leaves an eighth as many points to transform. */
#ifndef RELIEF_KERNELS_REDUCE_DEPTH_H
#define RELIEF_KERNELS_REDUCE_DEPTH_H

#include "map/kernels/reduce/range_image.h"
#include "map/kernels/reduce/returns.h"

enum {
    NO_DEPTH = 65534,
    MAX_TOLERANCE = 8191 /* Depth units. Eight such distances still add up within 16 bits. */
};

/* A depth is the pixel minus one. So 0 and 65535, which are no reading, become NO_DEPTH or more, and are never nearest.
 */
KERNEL uint16_t depth_of(uint16_t pixel) { return (uint16_t)(pixel - 1); }
KERNEL uint16_t min_uint16(uint16_t a, uint16_t b) { return a < b ? a : b; }

/* Gives `count` pixels of a row, from column `first`. Floats become 16-bit in `scratch`, so that one kernel serves
 * both. */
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

/* How far behind a depth the same surface may lie in the next pixels. It is a polynomial of the depth, and the linear
 * and quadratic factors are in 65536ths. */
typedef struct depth_tolerance {
    uint16_t constant, linear, quadratic;
} depth_tolerance;

/* It leaves room for noise, for a wall that is seen at a slant, and for ground that is seen from a metre up. */
KERNEL depth_tolerance tolerance_of(const map_data *d) {
    const sensor_model *sensor = &d->frame.sensor;
    float unit = d->frame.input.depth_scale;
    float per_square_metre = DEPTH_QUADRATIC_SIGMAS * sensor->noise_quadratic + 1 / sensor->fy;
    /* The two factors are capped so that their sum stays under 1, and fits 16 bits. */
    depth_tolerance t = {(uint16_t)min_float(DEPTH_CONSTANT_SIGMAS * sensor->noise_constant / unit + 1, MAX_TOLERANCE),
                         (uint16_t)(65536 * min_float(DEPTH_MAX_SLANT / sensor->fx, 0.3f)),
                         (uint16_t)(65536 * min_float(65536 * per_square_metre * unit, 0.6f))};
    return t;
}

KERNEL uint16_t high_product(uint16_t a, uint16_t b) { return (uint16_t)(((uint32_t)a * b) >> 16); }

KERNEL uint16_t tolerance_at(depth_tolerance t, uint16_t depth) {
    uint16_t grown =
        min_uint16(high_product(depth, (uint16_t)(t.linear + high_product(depth, t.quadratic))), MAX_TOLERANCE);
    return min_uint16(min_uint16((uint16_t)(t.constant + grown), MAX_TOLERANCE), (uint16_t)(NO_DEPTH - 1 - depth));
}

/* Each block's nearest surface, which is the pixels that lie within the tolerance of its nearest one. */
typedef struct block_span {
    uint16_t nearest[RETURN_SPAN];
    uint16_t excess[RETURN_SPAN];     /* The sum of how far those pixels lie behind the nearest. */
    uint16_t kept[RETURN_SPAN];       /* How many they are, or 0 if they are too few. */
    int16_t row_balance[RETURN_SPAN]; /* How many more of them lie in the lower row than in the upper. */
    uint16_t readings;                /* The pixels of the whole span that have a reading. */
    uint16_t agreeing;                /* Those of them that are kept. */
} block_span;

/* All arithmetic stays in 16 bits, which gives the vectors twice as many lanes. */
KERNEL void gather_blocks(const map_data *d, int row, int first, int count, block_span *blocks) {
    uint16_t scratch[BLOCK_HEIGHT][BLOCK_WIDTH * RETURN_SPAN];
    const uint16_t *upper = pixels_at(d, row * BLOCK_HEIGHT, first * BLOCK_WIDTH, count * BLOCK_WIDTH, scratch[0]);
    const uint16_t *lower = pixels_at(d, row * BLOCK_HEIGHT + 1, first * BLOCK_WIDTH, count * BLOCK_WIDTH, scratch[1]);
    depth_tolerance t = tolerance_of(d);
    uint16_t readings = 0;
    uint16_t agreeing = 0;
    /* NOLINTBEGIN(clang-analyzer-core.*): it does not see that pixels_at filled the scratch. */
    VECTORISED for (int i = 0; i < count; i++) {
        uint16_t nearest = UINT16_MAX;
        UNROLLED for (int k = 0; k < BLOCK_WIDTH; k++) {
            nearest = min_uint16(
                nearest, min_uint16(depth_of(upper[BLOCK_WIDTH * i + k]), depth_of(lower[BLOCK_WIDTH * i + k])));
        }
        uint16_t tolerance = tolerance_at(t, nearest);
        uint16_t excess = 0;
        uint16_t in_upper = 0;
        uint16_t in_lower = 0;
        uint16_t with_reading = 0;
        UNROLLED for (int k = 0; k < BLOCK_WIDTH; k++) {
            uint16_t upper_depth = depth_of(upper[BLOCK_WIDTH * i + k]);
            uint16_t lower_depth = depth_of(lower[BLOCK_WIDTH * i + k]);
            uint16_t upper_behind = (uint16_t)(upper_depth - nearest);
            uint16_t lower_behind = (uint16_t)(lower_depth - nearest);
            uint16_t upper_mask = upper_behind <= tolerance ? UINT16_MAX : 0;
            uint16_t lower_mask = lower_behind <= tolerance ? UINT16_MAX : 0;
            excess = (uint16_t)(excess + (upper_behind & upper_mask) + (lower_behind & lower_mask));
            /* A full mask is -1, so subtracting it counts the pixel. */
            in_upper = (uint16_t)(in_upper - upper_mask);
            in_lower = (uint16_t)(in_lower - lower_mask);
            with_reading = (uint16_t)(with_reading + (upper_depth < NO_DEPTH) + (lower_depth < NO_DEPTH));
        }
        uint16_t kept = (uint16_t)(in_upper + in_lower);
        kept = (nearest < NO_DEPTH) & (kept >= BLOCK_MIN_PIXELS) ? kept : 0;
        blocks->nearest[i] = nearest;
        blocks->excess[i] = excess;
        blocks->kept[i] = kept;
        blocks->row_balance[i] = (int16_t)(in_lower - in_upper);
        readings = (uint16_t)(readings + with_reading);
        agreeing = (uint16_t)(agreeing + kept);
    }
    /* NOLINTEND(clang-analyzer-core.*) */
    blocks->readings = readings;
    blocks->agreeing = agreeing;
}

KERNEL bool agrees_with(uint16_t pixel, uint16_t depth, uint16_t tolerance) {
    uint16_t other = depth_of(pixel);
    return (uint16_t)((other > depth ? other : depth) - min_uint16(other, depth)) <= tolerance;
}

/* A coarse image cannot spare its resolution. A block is then one pixel, which is kept if enough of its four
 * neighbours agree. At the image's edge, the neighbour on the other side counts twice. */
KERNEL void gather_pixels(const map_data *d, int row, int first, int count, block_span *blocks) {
    int width = d->frame.sensor.width;
    int height = d->frame.sensor.height;
    uint16_t scratch[4][RETURN_SPAN];
    uint16_t middle[RETURN_SPAN + 2];
    const uint16_t *above = pixels_at(d, row > 0 ? row - 1 : 1, first, count, scratch[0]);
    const uint16_t *below = pixels_at(d, row + 1 < height ? row + 1 : row - 1, first, count, scratch[1]);
    const uint16_t *own = pixels_at(d, row, first, count, scratch[2]);
    VECTORISED for (int i = 0; i < count; i++) { middle[i + 1] = own[i]; }
    middle[0] = *pixels_at(d, row, first > 0 ? first - 1 : 1, 1, scratch[3]);
    middle[count + 1] = *pixels_at(d, row, first + count < width ? first + count : width - 2, 1, scratch[3]);

    depth_tolerance t = tolerance_of(d);
    uint16_t readings = 0;
    uint16_t agreeing = 0;
    VECTORISED for (int i = 0; i < count; i++) {
        uint16_t depth = depth_of(middle[i + 1]);
        uint16_t tolerance = tolerance_at(t, depth);
        uint16_t agree =
            (uint16_t)(agrees_with(above[i], depth, tolerance) + agrees_with(below[i], depth, tolerance) +
                       agrees_with(middle[i], depth, tolerance) + agrees_with(middle[i + 2], depth, tolerance));
        uint16_t kept = (depth < NO_DEPTH) & (agree >= PIXEL_MIN_NEIGHBOURS);
        blocks->nearest[i] = depth;
        blocks->excess[i] = 0;
        blocks->kept[i] = kept;
        blocks->row_balance[i] = 0;
        readings = (uint16_t)(readings + (depth < NO_DEPTH));
        agreeing = (uint16_t)(agreeing + kept);
    }
    blocks->readings = readings;
    blocks->agreeing = agreeing;
}

/* A block's point is the mean of its kept pixels. The range image gets its nearest pixel. */
KERNEL void deproject_blocks(const map_data *d, int row, int first, int count, const block_span *blocks,
                             return_span *span) {
    uint32_t *range_image = d->scratch.range_image + row * d->frame.sensor.image_columns + first;
    float scale = d->frame.input.depth_scale;
    float half_row = 0.5f / d->frame.sensor.fy;
    VECTORISED for (int i = 0; i < count; i++) {
        int nearest = blocks->nearest[i];
        int kept = blocks->kept[i];
        float front = (float)(nearest + 1) * scale;
        float per_pixel = 1 / max_float((float)kept, 1);
        float z = front + (float)blocks->excess[i] * per_pixel * scale;
        block_ray ray = ray_of_block(&d->frame.sensor, row, first + i);
        span->x[i] = ray.x * z;
        span->y[i] = (ray.y + (float)blocks->row_balance[i] * per_pixel * half_row) * z;
        span->z[i] = z;
        span->status[i] = kept ? status_at_range(&d->frame.sensor, z) : (int)RELIEF_DROP_INVALID;
        range_image[i] = nearest < NO_DEPTH ? inverse_order_of(front) : 0;
    }
}

#endif
