/* Grades a grid of heights by slope and step, on the mapper's scale of cost. */
#include "jobs/planning/elevation_model.h"

#include <stdlib.h>

#include "base/cost.h"
#include "base/error.h"
#include "base/portable.h"
#include "jobs/planning/regrade.h"

#define SLOPE_RADIUS 0.3              /* metres to each side; wide enough that a kerb is not taken for a slope */
enum { MAX_SLOPE_RADIUS_CELLS = 16 }; /* bounds the work for each cell of a very fine grid */

typedef struct height_grader {
    const float *heights;
    int size[2];      /* cells along x and y */
    int slope_radius; /* cells */
    float cell_size;  /* metres */
    float max_gradient;
    float max_step; /* metres over one cell, beyond the slope */
    bool finds_split_steps;
    float max_roughness; /* metres; infinite unless it is given */
} height_grader;

/* Gives the height `offset` cells along an axis from a cell, or NaN outside the grid. */
static inline float height_at(const height_grader *grader, const int cell[2], int axis, int offset) {
    if (cell[axis] + offset < 0 || cell[axis] + offset >= grader->size[axis]) return NAN;
    return grader->heights[(ptrdiff_t)(cell[1] + axis * offset) * grader->size[0] + cell[0] + (1 - axis) * offset];
}

/* The gradient is taken between the furthest cells within the radius, and does not cross an unknown cell. It is NaN if
 * the cell has no known neighbour along this axis. */
static inline float gradient_along(const height_grader *grader, const int cell[2], int axis) {
    int low = 0;
    int high = 0;
    while (low > -grader->slope_radius && !isnan(height_at(grader, cell, axis, low - 1)))
        low--;
    while (high < grader->slope_radius && !isnan(height_at(grader, cell, axis, high + 1)))
        high++;
    if (low == high) return NAN;
    float rise = height_at(grader, cell, axis, high) - height_at(grader, cell, axis, low);
    return rise / ((float)(high - low) * grader->cell_size);
}

/* Gives the greatest rise to a neighbour that the slope does not explain. Only a slope on both sides of the cell
 * counts. Otherwise a step would be explained by the slope that it causes itself. */
static inline float step_along(const height_grader *grader, const int cell[2], int axis) {
    float height = height_at(grader, cell, axis, 0);
    float rise_behind = height - height_at(grader, cell, axis, -1);
    float rise_ahead = height_at(grader, cell, axis, 1) - height;
    if (isnan(rise_behind) || isnan(rise_ahead)) {
        float known_rise = isnan(rise_behind) ? rise_ahead : rise_behind;
        return max_float(fabsf(known_rise) - grader->max_gradient * grader->cell_size, 0);
    }
    if (rise_behind * rise_ahead > 0) return fabsf(rise_ahead - rise_behind);
    return max_float(fabsf(rise_ahead), fabsf(rise_behind));
}

/* A cell that lies across a step holds a blend of both sides, which splits the step in two. So this gives the rise
 * between the two neighbours, less the steeper of the slopes beyond them. */
static inline float split_step_along(const height_grader *grader, const int cell[2], int axis) {
    if (!grader->finds_split_steps) return 0;
    float before = height_at(grader, cell, axis, -1);
    float after = height_at(grader, cell, axis, 1);
    float sign = copysignf(1, after - before);
    float outer_rise =
        fmaxf(sign * (before - height_at(grader, cell, axis, -2)), sign * (height_at(grader, cell, axis, 2) - after));
    return fmaxf(fabsf(after - before) - 2 * max_float(outer_rise, 0), 0);
}

/* Gives the standard deviation of the 3 x 3 heights around a cell, with the slope taken out. */
static float roughness_about(const height_grader *grader, const int cell[2], float gradient_x, float gradient_y) {
    float sum = 0;
    float sum_of_squares = 0;
    int count = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1 && cell[1] + dy >= 0 && cell[1] + dy < grader->size[1]; dx++) {
            float rise = height_at(grader, (int[]){cell[0], cell[1] + dy}, 0, dx) - height_at(grader, cell, 0, 0);
            float residual = rise - ((float)dx * gradient_x + (float)dy * gradient_y) * grader->cell_size;
            if (isnan(residual)) continue;
            sum += residual;
            sum_of_squares += squared(residual);
            count++;
        }
    return sqrtf(max_float(sum_of_squares / (float)count - squared(sum / (float)count), 0));
}

static uint8_t grade_cell(const height_grader *grader, const int cell[2], float *normal_x, float *normal_y) {
    float gradient_x = gradient_along(grader, cell, 0);
    float gradient_y = gradient_along(grader, cell, 1);
    float gradient_squared = gradient_x * gradient_x + gradient_y * gradient_y;
    if (isnan(gradient_squared + height_at(grader, cell, 0, 0))) {
        *normal_x = NAN;
        *normal_y = NAN;
        return RELIEF_COST_UNKNOWN;
    }
    float scale = -1 / sqrtf(1 + gradient_squared);
    *normal_x = gradient_x * scale;
    *normal_y = gradient_y * scale;

    float step = 0;
    for (int axis = 0; axis < 2; axis++)
        step = max_float(max_float(step_along(grader, cell, axis), split_step_along(grader, cell, axis)), step);
    /* Each score is 1 at the robot's limit. */
    float slope_score = gradient_squared / squared(grader->max_gradient);
    float step_score = squared(step / grader->max_step);
    if (!(slope_score < 1 && step_score < 1)) return RELIEF_COST_LETHAL;
    if (grader->max_roughness < INFINITY &&
        roughness_about(grader, cell, gradient_x, gradient_y) >= grader->max_roughness)
        return RELIEF_COST_LETHAL;
    return (uint8_t)(RELIEF_COST_MAX_GRADED * (1 - squared(1 - step_score) * (1 - slope_score)) + 0.5f);
}

relief_status relief_grade_heights(const relief_grid *heights, const relief_terrain_limits *given,
                                   relief_terrain *terrain, relief_error *error) {
    size_t count = (size_t)heights->width * heights->height;
    uint8_t *costs = malloc(count);
    float *normal_x = malloc(sizeof(float) * count);
    float *normal_y = malloc(sizeof(float) * count);
    *terrain = (relief_terrain){*heights, normal_x, normal_y};
    terrain->cost.values = costs;
    if (!costs || !normal_x || !normal_y) return OUT_OF_MEMORY(error);

    double cell_size = heights->resolution;
    relief_terrain_limits limits = relief_resolve_limits(given, given);
    double max_gradient = tan(limits.max_slope_deg * DEGREE);
    /* A coarse cell cannot tell a step from a bend. By default it may bend by as much as it may rise, and the slope's
     * limit covers its steps. A limit that was given always holds. */
    double allowed_bend = isnan(given->max_step) ? max_gradient * cell_size : 0;
    height_grader grader = {.heights = heights->values,
                            .size = {heights->width, heights->height},
                            .slope_radius = clamp_int((int)lround(SLOPE_RADIUS / cell_size), 1, MAX_SLOPE_RADIUS_CELLS),
                            .cell_size = (float)cell_size,
                            .max_gradient = (float)max_gradient,
                            .max_step = (float)max_double(STEP_MARGIN * limits.max_step, allowed_bend),
                            .finds_split_steps = allowed_bend < limits.max_step,
                            .max_roughness = isnan(given->max_roughness) ? INFINITY : (float)given->max_roughness};
    for (int row = 0; row < heights->height; row++) {
        for (int column = 0; column < heights->width; column++) {
            size_t i = (size_t)row * heights->width + column;
            costs[i] = grade_cell(&grader, (int[]){column, row}, &normal_x[i], &normal_y[i]);
        }
    }
    return RELIEF_OK;
}
