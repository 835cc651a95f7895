/* The grader's loops. stages.c is built once for each vector instruction set, and each build exports one table. */
#ifndef RELIEF_TERRAIN_CPU_STAGES_H
#define RELIEF_TERRAIN_CPU_STAGES_H

#include "base/pool.h"
#include "base/simd.h"
#include "terrain/terrain.h"

typedef struct cell_box {
    int x0, y0, x1, y1; /* The ends x1 and y1 are excluded. */
} cell_box;

typedef struct terrain_work {
    terrain_grid grid;
    const cell_box *boxes;
    int box_count;
} terrain_work;

typedef struct terrain_stages {
    void (*grade)(thread_pool *pool, const terrain_work *work);
} terrain_stages;

extern const terrain_stages SIMD_BUILDS(relief_terrain_stages);

#endif
