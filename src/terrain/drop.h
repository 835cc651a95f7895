/* Marks the unseen cells whose upper bound proves that they lie too far down: ditches, and the foot of cliffs. */
#ifndef RELIEF_TERRAIN_DROP_H
#define RELIEF_TERRAIN_DROP_H

#include <relief/map.h>

#include "terrain/terrain.h"

/* No bound proves a drop unless it lies at least this far under known ground. */
PORTABLE float terrain_least_drop(const terrain_limits *limits) { return DROP_STEP_SHARE * limits->step; }

/* Whether known ground nearby lies so far over the cell's bound that no step and slope within the limits lead down. */
PORTABLE bool is_proven_drop(const terrain_grid *grid, int cell) {
    const float diagonal_length = 1.4142f;
    const float *surface = grid->surface + cell;
    float step = terrain_least_drop(&grid->limits);
    float lowest_reachable = 0;
    UNROLLED for (int ring = 0; ring < DROP_RINGS; ring++) {
        int across = grid->spacing << ring;
        int up = across * grid->stride;
        float straight = max_float(max_float(surface[across], surface[-across]), max_float(surface[up], surface[-up]));
        float diagonal = max_float(max_float(surface[up + across], surface[up - across]),
                                   max_float(surface[across - up], surface[-up - across]));
        float slope_fall = grid->limits.gradient * grid->resolution * (float)across;
        float straight_fall = max_float(slope_fall + DROP_STEP_ON_SLOPE * step, step);
        float diagonal_fall = max_float(diagonal_length * slope_fall + DROP_STEP_ON_SLOPE * step, step);
        lowest_reachable = max_float(straight - straight_fall, lowest_reachable);
        lowest_reachable = max_float(diagonal - diagonal_fall, lowest_reachable);
    }
    float bound = grid->bound[cell];
    return (bound > 0) & (bound < lowest_reachable);
}

PORTABLE void terrain_mark_drop(const terrain_grid *grid, int cell) {
    uint32_t grade = grid->grade[cell];
    uint32_t drop = GRADE_KNOWN | RELIEF_REASON_DROP << GRADE_REASON_SHIFT | RELIEF_COST_LETHAL;
    grid->grade[cell] = blend_bits((grade == 0) & is_proven_drop(grid, cell), drop, grade);
}

#endif
