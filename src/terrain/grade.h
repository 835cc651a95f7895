/* Judges a cell by the robot's limits, which gives its cost and the reason for that. */
#ifndef RELIEF_TERRAIN_GRADE_H
#define RELIEF_TERRAIN_GRADE_H

#include <relief/map.h>

#include "base/cost.h"
#include "terrain/terrain.h"

/* The lowest ceiling of a cell and the four beside it, or 0. Like a thing that stands, one that hangs blocks its
 * neighbours too. Otherwise a chain that runs aslant the grid would leave gaps at the corners of its cells. */
PORTABLE float lowest_ceiling_around(const terrain_grid *grid, int cell) {
    const float *ceiling = grid->ceiling + cell;
    /* Positive floats sort like their bits. Negating those turns the order round, and leaves "none" at zero. */
    uint32_t lowest = 0 - float_bits(ceiling[0]);
    lowest = max_uint32(max_uint32(0 - float_bits(ceiling[1]), 0 - float_bits(ceiling[-1])), lowest);
    lowest =
        max_uint32(max_uint32(0 - float_bits(ceiling[grid->stride]), 0 - float_bits(ceiling[-grid->stride])), lowest);
    return float_from_bits(0 - lowest);
}

PORTABLE void terrain_grade(const terrain_grid *grid, int cell) {
    const terrain_limits *limits = &grid->limits;
    /* Each of these loads is the square of a measure's share of its limit. From 1 on it is lethal. */
    float slope = (squared(grid->slope_x[cell]) + squared(grid->slope_y[cell])) * (1 / squared(limits->gradient));
    float step = squared(grid->step[cell] * (1 / (STEP_MARGIN * limits->step)));
    float roughness = squared(grid->roughness[cell] * (1 / limits->roughness));
    float worst = max_float(max_float(slope, step), roughness);
    float ease = squared(1 - min_float(step, 1)) * (1 - min_float(slope, 1)) * (1 - min_float(roughness, 1));

    float surface = grid->surface[cell];
    float top = grid->top[cell];
    float ceiling = lowest_ceiling_around(grid, cell);
    float elevation = max_float(surface, top);
    float floor = grid->floor[cell];
    bool obstacle = blend(surface > 0, top - surface, top - floor + FLOOR_ERROR) >= STEP_MARGIN * limits->step;
    obstacle &= top > 0;
    bool overhang = (ceiling > 0) & (ceiling - blend(elevation > 0, elevation, floor) < limits->height);

    /* A later reason outranks an earlier one. */
    uint32_t reason = blend_bits(worst == slope, RELIEF_REASON_SLOPE, RELIEF_REASON_ROUGHNESS);
    reason = blend_bits(worst == step, RELIEF_REASON_STEP, reason);
    reason = blend_bits(worst < OPEN_GROUND_LOAD, RELIEF_REASON_OPEN, reason);
    reason = blend_bits(overhang, RELIEF_REASON_OVERHANG, reason);
    reason = blend_bits(obstacle, RELIEF_REASON_OBSTACLE, reason);
    uint32_t cost = (uint32_t)(int)(RELIEF_COST_MAX_GRADED * (1 - ease) + 0.5f);
    cost = blend_bits((worst >= 1) | obstacle | overhang, RELIEF_COST_LETHAL, cost);

    bool measured = (grid->ground[cell] > 0) | (top != 0) | (elevation == 0);
    uint32_t flags = GRADE_KNOWN | blend_bits(measured, 0, GRADE_FILLED);
    grid->grade[cell] = blend_bits((elevation > 0) | overhang, cost | reason << GRADE_REASON_SHIFT | flags, 0);
}

#endif
