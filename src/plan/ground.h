/* The terrain as a search sees it: one bit a cell for collisions, and patches of cells for costs and the heuristic.
 * Patches are sized by the robot, so a finer map adds none. Stances are in metres from the ground's own corner. */
#ifndef RELIEF_PLAN_GROUND_H
#define RELIEF_PLAN_GROUND_H

#include <relief/plan.h>

#include "plan/budget.h"
#include "plan/curves.h"

enum { CLOSED = 255 }; /* the grade of a patch in which the robot's centre can be nowhere */

enum { EAST = 1, SOUTH = 2, WEST = 4, NORTH = 8, NORTH_EAST = 16, SOUTH_WEST = 32, NORTH_WEST = 64, SOUTH_EAST = 128 };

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
    double patch_size, patches_a_metre;
    buffer grades;    /* the worst within about half the robot's width */
    buffer steep;     /* a bit for each of x, the rising diagonal, y and the falling one: along it, it rolls too far */
    buffer exits;     /* a bit for each neighbour that the robot may pass to */
    float rates[256]; /* what a metre counts as at each grade */
    buffer scratch;
} ground;

/* Lays out the ground and marks its blocked cells. That is enough for the checks in sweep.h. */
bool relief_ground_lay(ground *g, const relief_terrain *terrain, const relief_plan_request *request, budget *b);

/* Closes the patches that lie too near blocked cells and sets the exits, given the margin that every pose keeps. */
void relief_ground_find_passages(ground *g, double margin, budget *b);

/* The robot covers this disc at any yaw. */
static inline double inner_radius(const ground *g) {
    return 0.5 * min_double(g->config->robot.footprint[0], g->config->robot.footprint[1]);
}

/* Whether any of `count` bits differs from those of `expected`. It reads up to seven bytes past them. */
static inline bool any_differs(const uint8_t *bits, unsigned first, unsigned count, uint64_t expected) {
    enum { BITS_A_READ = 56 };
    for (uint64_t word;; first += BITS_A_READ, count -= BITS_A_READ) {
        memcpy(&word, bits + first / 8, sizeof word);
        word = (word ^ expected) >> first % 8;
        if (count <= BITS_A_READ) return word & (((uint64_t)1 << count) - 1);
        if (word) return true;
    }
}

/* The place must be on the ground. */
static inline int patch_at(const ground *g, double x, double y) {
    return ((int)(y * g->patches_a_metre) + 1) * g->across + (int)(x * g->patches_a_metre) + 1;
}

static inline bool is_on_ground(const ground *g, double x, double y) {
    return x >= 0 && y >= 0 && x * g->cells_a_metre < g->width && y * g->cells_a_metre < g->height;
}

/* What a metre counts as at a place: infinite where the robot's centre cannot be. */
static inline float rate_at(const ground *g, double x, double y) {
    return is_on_ground(g, x, y) ? g->rates[((const uint8_t *)g->grades.data)[patch_at(g, x, y)]] : INFINITY;
}

/* Where a cell of the ground lies in the terrain's grids; -1 outside them. */
static inline ptrdiff_t terrain_index(const ground *g, int column, int row) {
    const relief_grid *grid = &g->terrain->cost;
    column -= g->offset[0], row -= g->offset[1];
    bool inside = column >= 0 && column < grid->width && row >= 0 && row < grid->height;
    return inside ? (ptrdiff_t)row * grid->width + column : -1;
}

#endif
