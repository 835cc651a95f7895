/* The terrain as a search sees it: one bit a cell for collisions, and patches of cells for costs and the heuristic.
 * Patches are sized by the robot, so a finer map adds none. Stances are in metres from the ground's own corner. */
#ifndef RELIEF_PLAN_GROUND_H
#define RELIEF_PLAN_GROUND_H

#include <relief/plan.h>

#include "plan/budget.h"
#include "plan/curves.h"

enum { CLOSED = 255 }; /* the grade of a patch in which the robot's centre can be nowhere */

typedef struct ground {
    const relief_terrain *terrain;
    const relief_plan_config *config;
    steering steering;
    double step;         /* metres; the longest arc of a route */
    double pose_spacing; /* metres; the most between the poses of a path */
    float most_roll;     /* its sine */
    stance ends[2];      /* the start and the goal */
    bool is_tight[2];    /* whether each has less room than the margin */

    /* The terrain, any unknown ground around it that may be crossed, and a blocked rim. */
    int width, height, words; /* cells, and 64-bit words a row */
    int offset[2];            /* of the terrain's first cell */
    double origin[2], cells_a_metre;
    buffer blocked;

    /* With a rim of closed patches. */
    int patch_cells, across, down;
    double patch_size; /* metres */
    buffer grades;     /* the worst within about half the robot's width */
    buffer steep;      /* a bit for each of x, the rising diagonal, y and the falling one: along it, it rolls too far */
    float rates[256];  /* what a metre counts as at each grade */
    buffer scratch;
} ground;

/* Lays out the ground and marks its blocked cells. That is enough for the checks in sweep.h. */
bool relief_ground_lay(ground *g, const relief_terrain *terrain, const relief_plan_request *request, budget *b);

/* Closes the patches that lie too near blocked cells, given the margin that every pose keeps. */
bool relief_ground_close_patches(ground *g, double margin, budget *b);

/* The place must be on the ground. */
static inline int patch_at(const ground *g, double x, double y) {
    double per_metre = 1 / g->patch_size;
    return ((int)(y * per_metre) + 1) * g->across + (int)(x * per_metre) + 1;
}

static inline bool is_on_ground(const ground *g, double x, double y) {
    return x >= 0 && y >= 0 && x * g->cells_a_metre < g->width && y * g->cells_a_metre < g->height;
}

/* Where a cell of the ground lies in the terrain's grids; -1 outside them. */
static inline ptrdiff_t terrain_index(const ground *g, int column, int row) {
    const relief_grid *grid = &g->terrain->cost;
    column -= g->offset[0], row -= g->offset[1];
    bool inside = column >= 0 && column < grid->width && row >= 0 && row < grid->height;
    return inside ? (ptrdiff_t)row * grid->width + column : -1;
}

#endif
