/* Grades a grid in the host's memory, with the processor's vectors and a pool of threads. */
#ifndef RELIEF_TERRAIN_GRADER_H
#define RELIEF_TERRAIN_GRADER_H

#include "terrain/cpu/stages.h"

/* Works out every output in the boxes, which must not overlap. The ground is smoothed first if the grid has weights.
 * Without them its heights count as exact, so on coarse cells the slope comes from the nearest ones alone.
 * Cells outside the boxes are read as they stand, so the boxes should reach TERRAIN_REACH taps beyond the heights. */
relief_status relief_terrain_grade(const terrain_grid *grid, const cell_box *boxes, int count, relief_simd simd,
                                   thread_pool *pool, relief_error *error);

#endif
