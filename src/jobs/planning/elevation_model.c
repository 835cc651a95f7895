/* Grades a grid of heights by slope and step, on the mapper's scale of cost. */
#include <stdlib.h>

#include "base/cost.h"
#include "base/portable.h"
#include "jobs/planning/elevation_model.h"

#define SLOPE_REACH 0.3 /* metres to each side; wide enough that a kerb is not taken for a slope */

typedef struct grading {
    const float *heights;
    int size[2], reach;
    float cell, most_gradient;
    float most_step; /* over one cell, beyond the slope. A coarse cell may bend by as much as it may rise */
    bool is_fine;    /* the steepest slope rises by less than a step in a cell */
} grading;

/* NaN outside the grid. */
static inline float height_beside(const grading *g, const int at[2], int axis, int cells) {
    if (at[axis] + cells < 0 || at[axis] + cells >= g->size[axis]) return NAN;
    return g->heights[(ptrdiff_t)(at[1] + axis * cells) * g->size[0] + at[0] + (1 - axis) * cells];
}

/* Between the furthest cells within reach that no gap cuts off. NaN if the cell stands alone along this axis. */
static inline float gradient_along(const grading *g, const int at[2], int axis) {
    int low = 0, high = 0;
    while (low > -g->reach && !isnan(height_beside(g, at, axis, low - 1)))
        low--;
    while (high < g->reach && !isnan(height_beside(g, at, axis, high + 1)))
        high++;
    if (low == high) return NAN;
    return (height_beside(g, at, axis, high) - height_beside(g, at, axis, low)) / ((float)(high - low) * g->cell);
}

/* The greatest rise to a neighbour that the slope does not explain. The slope counts only as far as both sides of the
 * cell bear it out, or a step would hide in the slope that it causes. */
static inline float step_along(const grading *g, const int at[2], int axis) {
    float own = height_beside(g, at, axis, 0);
    float behind = own - height_beside(g, at, axis, -1), ahead = height_beside(g, at, axis, 1) - own;
    if (isnan(behind) || isnan(ahead))
        return max_float(fabsf(isnan(behind) ? ahead : behind) - g->most_gradient * g->cell, 0);
    return behind * ahead > 0 ? fabsf(ahead - behind) : max_float(fabsf(ahead), fabsf(behind));
}

/* A cell that straddles a step holds a blend of both sides, which splits the step in two. So this is the rise across
 * the cell that the steeper of the slopes beyond its neighbours does not explain. A coarse cell's is left to the slope.
 */
static inline float split_step_along(const grading *g, const int at[2], int axis) {
    if (!g->is_fine) return 0;
    float before = height_beside(g, at, axis, -1), after = height_beside(g, at, axis, 1),
          up = copysignf(1, after - before);
    float beyond = fmaxf(up * (before - height_beside(g, at, axis, -2)), up * (height_beside(g, at, axis, 2) - after));
    return fmaxf(fabsf(after - before) - 2 * max_float(beyond, 0), 0);
}

static uint8_t grade(const grading *g, const int at[2], float *normal_x, float *normal_y) {
    float x = gradient_along(g, at, 0), y = gradient_along(g, at, 1), steepness = x * x + y * y;
    if (isnan(steepness + height_beside(g, at, 0, 0))) return *normal_x = *normal_y = NAN, RELIEF_COST_UNKNOWN;
    float scale = -1 / sqrtf(1 + steepness);
    *normal_x = x * scale, *normal_y = y * scale;
    float slope = steepness / squared(g->most_gradient);
    float step = 0;
    for (int axis = 0; axis < 2; axis++)
        step = max_float(max_float(step_along(g, at, axis), split_step_along(g, at, axis)), step);
    step = squared(step / g->most_step);
    if (!(slope < 1 && step < 1)) return RELIEF_COST_LETHAL;
    return (uint8_t)(RELIEF_COST_MAX_GRADED * (1 - squared(1 - step) * (1 - slope)) + 0.5f);
}

relief_status relief_grade_heights(const relief_grid *heights, const relief_terrain_options *options,
                                   relief_terrain *terrain, relief_error *error) {
    size_t count = (size_t)heights->width * heights->height, i = 0;
    uint8_t *costs = malloc(count);
    float *normal_x = malloc(sizeof(float) * count), *normal_y = malloc(sizeof(float) * count);
    *terrain = (relief_terrain){*heights, normal_x, normal_y};
    terrain->cost.values = costs;
    if (!costs || !normal_x || !normal_y) return OUT_OF_MEMORY(error);

    double cell = heights->resolution, most_gradient = tan(options->robot.max_slope_deg * DEGREE);
    grading g = {.heights = heights->values,
                 .size = {heights->width, heights->height},
                 .reach = clamp_int((int)lround(SLOPE_REACH / cell), 1, 16),
                 .cell = (float)cell,
                 .most_gradient = (float)most_gradient,
                 .most_step = (float)max_double(STEP_MARGIN * options->robot.max_step, most_gradient * cell),
                 .is_fine = most_gradient * cell < options->robot.max_step};
    for (int row = 0; row < heights->height; row++)
        for (int column = 0; column < heights->width; column++, i++)
            costs[i] = grade(&g, (int[]){column, row}, &normal_x[i], &normal_y[i]);
    return RELIEF_OK;
}
