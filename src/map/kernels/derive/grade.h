/* Step, roughness and cost. */
#ifndef RELIEF_KERNELS_DERIVE_GRADE_H
#define RELIEF_KERNELS_DERIVE_GRADE_H

#include "base/cost.h"
#include "map/kernels/data.h"

#define NOTICEABLE 0.04f /* the share of the cost's range below which a cell counts as open ground */

/* The rise from cell to cell along an axis, with steps left out: the gentlest of the plane's and the two just outside
 * the 3 x 3 cells that the step is measured in. */
KERNEL float tread_rise(const float *surface, int along, float fitted) {
    UNROLLED for (int side = -1; side <= 1; side += 2) {
        float inner = surface[side * along], outer = surface[2 * side * along], rise = (float)side * (outer - inner);
        fitted = (min_float(inner, outer) > 0) & (fabsf(rise) < fabsf(fitted)) ? rise : fitted;
    }
    return fitted;
}

/* Across cells of a metre, slopes rise by more than a step, and so does what the gentlest leaves of them. The median of
 * the three has no such bias, and still leaves a lone step out. */
KERNEL float median_rise(const float *surface, int along, float fitted) {
    float before = min_float(surface[-along], surface[-2 * along]) > 0 ? surface[-along] - surface[-2 * along] : fitted;
    float after = min_float(surface[along], surface[2 * along]) > 0 ? surface[2 * along] - surface[along] : fitted;
    return clamp_float(fitted, min_float(before, after), max_float(before, after));
}

typedef float rise_rule(const float *surface, int along, float fitted);

/* Step is the range of the 3 x 3 cells' heights about the tread, and roughness their scatter. */
KERNEL void measure_about(const map_data *d, rise_rule *rise, int x, int y) {
    int cell = cell_index(d, x, y);
    const float *surface = layer_of(d, SURFACE) + cell, *tops = layer_of(d, TOP) + cell;
    float rise_x = rise(surface, 1, layer_of(d, SLOPE_X)[cell] * d->model.resolution);
    float rise_y = rise(surface, d->model.stride, layer_of(d, SLOPE_Y)[cell] * d->model.resolution);
    float own = surface[0] > 0 ? surface[0] : tops[0], low = 0, high = 0, top = tops[0], sum = 0, sum2 = 0;
    int count = 1;
    UNROLLED for (int k = 0; k < 9; k++) {
        if (k == 4) continue;
        int dx = k % 3 - 1, dy = k / 3 - 1, to = cell_index(d, dx, dy);
        float off = blend(surface[to] > 0, surface[to] - own - rise_over(dx, dy, rise_x, rise_y), 0);
        low = min_float(off, low), high = max_float(off, high), top = max_float(tops[to], top);
        sum += off, sum2 += off * off, count += surface[to] > 0;
    }
    /* A rival that many returns back is a step within the cell. */
    float within = fabsf(layer_of(d, RIVAL)[cell] - own), each = 1 / (float)count;
    within = layer_of(d, RIVAL_WEIGHT)[cell] > 0.3f * layer_of(d, WEIGHT)[cell] ? within : 0;

    layer_of(d, STEP)[cell] = own > 0 ? max_float(max_float(high, top - own) - low, within) : 0;
    layer_of(d, ROUGHNESS)[cell] = own > 0 ? sqrtf(max_float(sum2 * each - squared(sum * each), 0)) : 0;
    layer_of(d, TREAD_X)[cell] = rise_x * (1 / d->model.resolution),
                layer_of(d, TREAD_Y)[cell] = rise_y * (1 / d->model.resolution);
}

KERNEL void measure_step(const map_data *d, int x, int y) { measure_about(d, tread_rise, x, y); }
KERNEL void measure_coarse_step(const map_data *d, int x, int y) { measure_about(d, median_rise, x, y); }

KERNEL void grade_cell(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    const terrain_limits *limits = &d->model.limits;
    float surface = layer_of(d, SURFACE)[cell], top = layer_of(d, TOP)[cell], ceiling = layer_of(d, CEILING)[cell];
    float step_height = layer_of(d, STEP)[cell];
    /* Each is the square of its share of the limit. */
    float slope =
        (squared(layer_of(d, SLOPE_X)[cell]) + squared(layer_of(d, SLOPE_Y)[cell])) * (1 / squared(limits->gradient));
    float step = squared(step_height * (1 / (STEP_MARGIN * limits->step)));
    float roughness = squared(layer_of(d, ROUGHNESS)[cell] * (1 / limits->roughness));
    float worst = max_float(max_float(slope, step), roughness);
    float ease = squared(1 - min_float(step, 1)) * (1 - min_float(slope, 1)) * (1 - min_float(roughness, 1));

    uint32_t reason = blend_bits(worst == slope, RELIEF_REASON_SLOPE, RELIEF_REASON_ROUGHNESS);
    reason = blend_bits(worst == step, RELIEF_REASON_STEP, reason);
    reason = blend_bits(worst < NOTICEABLE, RELIEF_REASON_OPEN, reason);
    bool has_height = max_float(surface, top) > 0;
    bool obstacle = top - surface >= STEP_MARGIN * limits->step;
    bool overhang = (ceiling > 0) & (ceiling - max_float(surface, top) < limits->height);
    reason = blend_bits(overhang, RELIEF_REASON_OVERHANG, reason);
    reason = blend_bits(obstacle, RELIEF_REASON_OBSTACLE, reason);
    uint32_t cost = (uint32_t)(int)(RELIEF_COST_MAX_GRADED * (1 - ease) + 0.5f);
    cost = blend_bits((worst >= 1) | obstacle | overhang, RELIEF_COST_LETHAL, cost);

    bool measured = layer_of(d, GROUND)[cell] > 0;
    uint32_t flags = GRADE_KNOWN | blend_bits(has_height & !measured & (top == 0), GRADE_FILLED, 0);
    word_layer_of(d, GRADE)[cell] = blend_bits(has_height, cost | reason << 8 | flags, 0);
}

#endif
