/* Grading a grid of heights for the planner. */
#ifndef RELIEF_JOBS_PLANNING_ELEVATION_MODEL_H
#define RELIEF_JOBS_PLANNING_ELEVATION_MODEL_H

#include <relief/plan_io.h>

/* Makes the cost and the normals of a grid of heights. The caller frees them, also after a failure. */
relief_status relief_grade_heights(const relief_grid *heights, const relief_terrain_limits *given,
                                   relief_terrain *terrain, relief_error *error);

#endif
