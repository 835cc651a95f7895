/* Marks the unseen cells whose upper bound proves that they lie too far down: ditches, and the foot of cliffs. */
#ifndef RELIEF_TERRAIN_DROP_H
#define RELIEF_TERRAIN_DROP_H

#include <relief/map.h>

#include "terrain/terrain.h"

/* No bound proves a drop unless it lies at least this far under known ground. */
PORTABLE float terrain_least_drop(const terrain_limits *limits) { return DROP_STEP_SHARE * limits->step; }

/* The ground's height, where a robot could stand on it and fall from it. The foot of a wall is no rim. */
PORTABLE float rim_at(const terrain_grid *grid, int cell) {
    return blend((grid->step[cell] < grid->limits.step) & (grid->top[cell] == 0), grid->surface[cell], 0);
}

/* The highest rim of the four cells that lie at two offsets and their opposites. */
PORTABLE float highest_rim(const terrain_grid *grid, int cell, int one, int other) {
    return max_float(max_float(rim_at(grid, cell + one), rim_at(grid, cell - one)),
                     max_float(rim_at(grid, cell + other), rim_at(grid, cell - other)));
}

/* Whether known ground nearby lies so far over the cell's bound that no step and slope within the limits lead down. */
PORTABLE bool is_proven_drop(const terrain_grid *grid, int cell) {
    const float diagonal_length = 1.4142f;
    float step = terrain_least_drop(&grid->limits);
    float lowest_reachable = 0;
    UNROLLED for (int ring = 0; ring < DROP_RINGS; ring++) {
        int across = grid->spacing << ring;
        int up = across * grid->stride;
        float straight = highest_rim(grid, cell, across, up);
        float diagonal = highest_rim(grid, cell, up + across, up - across);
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
