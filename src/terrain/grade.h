/* Judges a cell by the robot's limits, which gives its cost and the reason for that. */
#ifndef RELIEF_TERRAIN_GRADE_H
#define RELIEF_TERRAIN_GRADE_H

#include <float.h>
#include <relief/map.h>

#include "base/cost.h"
#include "terrain/terrain.h"

/* The cell's ceiling, or 0. A gap between two ceilings counts as closed, at the higher of them. Otherwise a chain would
 * leave ways open where it missed a cell, or runs aslant the grid. */
PORTABLE float closed_ceiling(const terrain_grid *grid, int cell) {
    const float *ceiling = grid->ceiling + cell;
    /* Positive floats sort like their bits. Negating those turns the order round, and leaves "none" at zero. */
    uint32_t east = 0 - float_bits(ceiling[1]);
    uint32_t west = 0 - float_bits(ceiling[-1]);
    uint32_t north = 0 - float_bits(ceiling[grid->stride]);
    uint32_t south = 0 - float_bits(ceiling[-grid->stride]);
    uint32_t across = max_uint32(min_uint32(east, west), min_uint32(north, south));
    uint32_t corner = min_uint32(max_uint32(east, west), max_uint32(north, south));
    return float_from_bits(0 - max_uint32(max_uint32(across, corner), 0 - float_bits(ceiling[0])));
}

/* One return in a corner gives a whole cell its ground. That would bridge a narrow trench, where the cell has holes on
 * two sides that rays have crossed, and one has gone down into either. */
PORTABLE bool is_between_holes(const terrain_grid *grid, int cell) {
    float sunken = sunken_height(grid, cell, grid->surface[cell]);
    int holes = 0;
    bool is_real = false;
    UNROLLED for (int side = 0; side < 4; side++) {
        int beside = cell + (side & 1 ? 1 : -1) * (side & 2 ? grid->stride : 1);
        holes += (grid->surface[beside] == 0) & (grid->bound[beside] > 0);
        is_real |= (grid->surface[beside] == 0) & is_bounded_under(grid, beside, sunken);
    }
    return is_real & (holes >= 2);
}

/* What is judged of a cell. */
typedef struct terrain_measures {
    float gradient2; /* The square of the slope's gradient. */
    float step;      /* Metres. */
    float roughness; /* Metres. */
    float obstacle;  /* Metres that a thing in the cell stands over the ground, or 0. */
    float growth;    /* Metres of soft growth. */
    float headroom;  /* Metres. It is infinite under open sky. */
} terrain_measures;

/* Gives `cost | reason << GRADE_REASON_SHIFT`. */
PORTABLE uint32_t terrain_judge(const terrain_limits *limits, terrain_measures measures) {
    /* Each of these loads is the square of a measure's share of its limit. From 1 on it is lethal. */
    float slope = measures.gradient2 * (1 / squared(limits->gradient));
    float step = squared(measures.step * (1 / (STEP_MARGIN * limits->step)));
    float roughness = squared(measures.roughness * (1 / limits->roughness));
    /* Growth that the robot may not push through is a step like any other. */
    float as_step = squared(measures.growth * (1 / (STEP_MARGIN * limits->step)));
    float as_grass = TALLEST_GRASS_LOAD * squared(measures.growth * (1 / max_float(limits->grass, FLT_MIN)));
    float growth = blend(measures.growth <= limits->grass, min_float(as_grass, as_step), as_step);
    float worst = max_float(max_float(slope, max_float(step, growth)), roughness);
    float ease =
        squared(1 - min_float(max_float(step, growth), 1)) * (1 - min_float(slope, 1)) * (1 - min_float(roughness, 1));
    bool obstacle = measures.obstacle >= STEP_MARGIN * limits->step;
    bool overhang = measures.headroom < limits->height;

    /* A later reason outranks an earlier one. */
    uint32_t reason = blend_bits(worst == slope, RELIEF_REASON_SLOPE, RELIEF_REASON_ROUGHNESS);
    reason = blend_bits(worst == step, RELIEF_REASON_STEP, reason);
    reason = blend_bits((worst == growth) | (growth >= 1), RELIEF_REASON_GROWTH, reason);
    reason = blend_bits(worst < OPEN_GROUND_LOAD, RELIEF_REASON_OPEN, reason);
    reason = blend_bits(overhang, RELIEF_REASON_OVERHANG, reason);
    reason = blend_bits(obstacle, RELIEF_REASON_OBSTACLE, reason);
    uint32_t cost = (uint32_t)(int)(RELIEF_COST_MAX_GRADED * (1 - ease) + 0.5f);
    return blend_bits((worst >= 1) | obstacle | overhang, RELIEF_COST_LETHAL, cost) | reason << GRADE_REASON_SHIFT;
}

/* The height that a thing is measured from. */
PORTABLE float terrain_footing(float surface, float floor) { return blend(surface > 0, surface, floor - FLOOR_ERROR); }

PORTABLE void terrain_grade(const terrain_grid *grid, int cell) {
    float surface = grid->surface[cell];
    float top = grid->top[cell];
    float floor = grid->floor[cell];
    float ceiling = closed_ceiling(grid, cell);
    float elevation = max_float(surface, top);
    terrain_measures measures;
    measures.gradient2 = blend(elevation > 0, squared(grid->slope_x[cell]) + squared(grid->slope_y[cell]), 0);
    measures.step = grid->step[cell];
    measures.roughness = grid->roughness[cell];
    measures.obstacle = blend(top > 0, top - terrain_footing(surface, floor), 0);
    measures.growth = grid->growth[cell];
    measures.headroom = blend(ceiling > 0, ceiling - blend(elevation > 0, elevation, floor), INFINITY);

    bool is_filled = (elevation > 0) & (grid->ground[cell] == 0) & (top == 0);
    uint32_t flags = blend_bits(is_filled, GRADE_FILLED, 0);
    uint32_t grade = terrain_judge(&grid->limits, measures);
    bool is_lethal = (grade & 0xFF) == RELIEF_COST_LETHAL;
    bool is_known = is_lethal | ((elevation > 0) & !is_between_holes(grid, cell));
    grid->grade[cell] = blend_bits(is_known, grade | GRADE_KNOWN, 0) | flags;
}

#endif
