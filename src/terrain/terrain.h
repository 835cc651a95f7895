/* The grader's view of a grid: heights and a robot's limits go in; slope, step, roughness and cost come out.
 *
 * Each kernel works on one cell and does not branch, so loops over it vectorise. They compile as C and as CUDA.
 * Run them in this order, each over all cells before the next: smooth.h (optional), slope.h, step.h, grade.h,
 * stairs.h (optional; it alone branches), drop.h. grader.h does that on a CPU. */
#ifndef RELIEF_TERRAIN_TERRAIN_H
#define RELIEF_TERRAIN_TERRAIN_H

#include "base/portable.h"
#include "terrain/thresholds.h"

typedef struct terrain_limits {
    float height;         /* Metres of headroom that the robot needs. */
    float step;           /* Metres. */
    float gradient;       /* Rise over run. */
    float roughness;      /* Metres. */
    float grass;          /* Metres of soft growth that it pushes through. */
    float stair_gradient; /* Rise over run of the steepest flight that it climbs, or 0. */
} terrain_limits;

/* A cell's grade is `cost | reason << GRADE_REASON_SHIFT | flags`. Cost and reason hold only with GRADE_KNOWN. */
enum {
    GRADE_REASON_SHIFT = 8,
    GRADE_KNOWN = 1 << 16,
    GRADE_FILLED = 1 << 17, /* The height comes from the cells around. */
};

/* Taps that a kernel reaches from its cell. Every array needs a border of zeros this wide. */
enum { TERRAIN_REACH = 1 << (DROP_RINGS - 1) };

/* Cell (x, y) is element `y * stride + x` of every array. Heights are positive metres, and 0 means that there is none.
 */
typedef struct terrain_grid {
    int stride;
    int spacing;          /* Cells from one tap to the next, in the stencils for slope and drops. */
    float resolution;     /* Metres a cell. */
    float typical_height; /* Sums are taken about this height, so that they keep their precision. */
    terrain_limits limits;

    /* Inputs. */
    const float *ground;  /* The ground, where it was measured. */
    const float *weight;  /* The inverse of its variance. Only smoothing reads it. */
    const float *top;     /* The top of what stands on it. */
    const float *growth;  /* Metres of soft growth over the ground. */
    const float *ceiling; /* The lowest thing that hangs over it. */
    const float *floor;   /* Roughly where the ground lies under those two, if there is no surface. */
    const float *bound;   /* A height that the ground is known to lie under, where it was not measured. */

    /* Smoothing writes these. A caller who does not smooth gives the surface as an input. */
    float *surface;
    float *variance;

    /* Partial sums of the plane fit. */
    uint32_t *row_counts;
    float *row_heights;
    float *row_moments;

    /* Outputs. */
    float *slope_x, *slope_y; /* The gradient of the fitted plane. */
    float *plane_height;      /* Its height at the cell, where it has enough cells. */
    float *tread_x, *tread_y; /* The gradient with steps left out. */
    float *step;              /* Metres. */
    float *roughness;         /* Metres. */
    uint32_t *grade;
} terrain_grid;

/* For numbers that are not negative. Against a constant, min_float takes a comparison and a blend, and this one step.
 */
PORTABLE float capped(float value, float most) {
    return float_from_bits((uint32_t)min_int((int)float_bits(value), (int)float_bits(most)));
}

/* A ray that passes a cell, or one beside it, lower than this has gone under ground at `height`. The ray may have run
 * a little to the side, which matters on a slope. */
PORTABLE float sunken_height(const terrain_grid *grid, int cell, float height) {
    return height - HOLE_MAX_DEPTH - grid->resolution * (fabsf(grid->tread_x[cell]) + fabsf(grid->tread_y[cell]));
}

PORTABLE bool is_bounded_under(const terrain_grid *grid, int cell, float height) {
    return (grid->bound[cell] > 0) & (grid->bound[cell] < height);
}

/* The cells from one tap to the next. The small term keeps a whole quotient from being rounded down. */
PORTABLE int terrain_spacing(double resolution, int most) {
    return clamp_int((int)(STENCIL_SCALE / resolution + 1e-6), 1, most);
}

/* For an offset that is known when compiling. It then costs no multiplication by 0. */
PORTABLE float rise_over(int dx, int dy, float rise_x, float rise_y) {
    if (!dx) return (float)dy * rise_y;
    if (!dy) return (float)dx * rise_x;
    return (float)dx * rise_x + (float)dy * rise_y;
}

#endif
