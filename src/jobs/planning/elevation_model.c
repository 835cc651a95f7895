/* Runs the mapper's grader over a grid of heights. It goes block by block, since the grader needs many arrays. */
#include "jobs/planning/elevation_model.h"

#include <stdlib.h>

#include "base/cost.h"
#include "base/error.h"
#include "jobs/planning/regrade.h"
#include "terrain/grader.h"

enum {
    BLOCK_SIDE = 128, /* Cells. */
    MAX_SPACING = 16, /* Cells between the slope's taps. It bounds the border of a very fine grid's blocks. */
    BLOCK_ARRAYS = 13
};

/* The grader's arrays for one block. The heights go in with a border, from which its stencils read. */
typedef struct block_grader {
    terrain_grid grid;
    int border; /* Cells. */
    thread_pool *pool;
} block_grader;

static terrain_limits limits_for(const relief_terrain_limits *given, double cell_size) {
    relief_terrain_limits limits = relief_resolve_limits(given, given);
    double gradient = tan(limits.max_slope_deg * DEGREE);
    /* A coarse cell cannot tell a step from a bend. By default it may bend by as much as it may rise, and the slope's
     * limit covers its steps. A limit that was given always holds. */
    double allowed_bend = isnan(given->max_step) ? gradient * cell_size / STEP_MARGIN : 0;
    return (terrain_limits){.step = (float)max_double(limits.max_step, allowed_bend),
                            .gradient = (float)gradient,
                            .stair_gradient = (float)tan(limits.max_stair_deg * DEGREE),
                            .roughness = isnan(given->max_roughness) ? INFINITY : (float)given->max_roughness};
}

/* A model has no things, growth, ceilings or bounds, so one array of zeros stands for them all. */
static void assign_arrays(terrain_grid *grid, float *memory) {
    size_t cells = (size_t)grid->stride * grid->stride;
    grid->top = memory;
    grid->growth = memory;
    grid->ceiling = memory;
    grid->floor = memory;
    grid->bound = memory;
    float **arrays[] = {&grid->surface,      &grid->row_heights, &grid->row_moments, &grid->slope_x, &grid->slope_y,
                        &grid->plane_height, &grid->tread_x,     &grid->tread_y,     &grid->step,    &grid->roughness};
    _Static_assert(LENGTH(arrays) + 3 == BLOCK_ARRAYS, "the zeros and two arrays of words make up the rest");
    for (int i = 0; i < LENGTH(arrays); i++)
        *arrays[i] = memory + (i + 1) * cells;
    grid->row_counts = (uint32_t *)(memory + (BLOCK_ARRAYS - 2) * cells);
    grid->grade = (uint32_t *)(memory + (BLOCK_ARRAYS - 1) * cells);
    grid->ground = grid->surface;
}

/* The grader takes positive heights, and 0 for none. */
static void load_block(block_grader *grader, const relief_grid *heights, cell_box block) {
    terrain_grid *grid = &grader->grid;
    float lowest = INFINITY;
    for (int y = 0; y < grid->stride; y++) {
        for (int x = 0; x < grid->stride; x++) {
            int column = block.x0 + x - grader->border;
            int row = block.y0 + y - grader->border;
            bool is_inside = column >= 0 && column < heights->width && row >= 0 && row < heights->height;
            float height = is_inside ? ((const float *)heights->values)[(size_t)row * heights->width + column] : NAN;
            grid->surface[y * grid->stride + x] = height;
            if (isfinite(height)) lowest = min_float(height, lowest);
        }
    }
    for (int cell = 0; cell < grid->stride * grid->stride; cell++)
        grid->surface[cell] = isfinite(grid->surface[cell]) ? grid->surface[cell] - lowest + grid->typical_height : 0;
}

/* A cell needs a neighbour along each axis, or else its slope is not known. */
static bool has_slope(const terrain_grid *grid, int cell) {
    const float *surface = grid->surface + cell;
    return surface[0] > 0 && surface[-1] + surface[1] > 0 && surface[-grid->stride] + surface[grid->stride] > 0;
}

static void store_block(const block_grader *grader, cell_box block, const relief_terrain *terrain) {
    const terrain_grid *grid = &grader->grid;
    for (int row = block.y0; row < block.y1; row++) {
        for (int column = block.x0; column < block.x1; column++) {
            int cell = (row - block.y0 + grader->border) * grid->stride + column - block.x0 + grader->border;
            size_t i = (size_t)row * terrain->cost.width + column;
            bool is_known = has_slope(grid, cell);
            float scale = is_known ? -1 / sqrtf(1 + squared(grid->slope_x[cell]) + squared(grid->slope_y[cell])) : NAN;
            ((uint8_t *)terrain->cost.values)[i] = is_known ? (uint8_t)grid->grade[cell] : RELIEF_COST_UNKNOWN;
            ((float *)terrain->normal_x)[i] = grid->slope_x[cell] * scale;
            ((float *)terrain->normal_y)[i] = grid->slope_y[cell] * scale;
        }
    }
}

static relief_status grade_blocks(block_grader *grader, const relief_grid *heights, const relief_terrain *terrain,
                                  relief_error *error) {
    /* The plane fit reads the sums of the rows around the block, so half of the border is graded too. */
    int reach = grader->border / 2;
    cell_box graded = {grader->border, reach, grader->border + BLOCK_SIDE, grader->grid.stride - reach};
    for (int y = 0; y < heights->height; y += BLOCK_SIDE) {
        for (int x = 0; x < heights->width; x += BLOCK_SIDE) {
            cell_box block = {x, y, min_int(x + BLOCK_SIDE, heights->width), min_int(y + BLOCK_SIDE, heights->height)};
            load_block(grader, heights, block);
            TRY(relief_terrain_grade(&grader->grid, &graded, 1, RELIEF_SIMD_AUTO, grader->pool, error));
            store_block(grader, block, terrain);
        }
    }
    return RELIEF_OK;
}

relief_status relief_grade_heights(const relief_grid *heights, const relief_terrain_limits *given,
                                   relief_terrain *terrain, relief_error *error) {
    size_t count = (size_t)heights->width * heights->height;
    *terrain = (relief_terrain){*heights, malloc(sizeof(float) * count), malloc(sizeof(float) * count)};
    terrain->cost.values = malloc(count);
    if (!terrain->cost.values || !terrain->normal_x || !terrain->normal_y) return OUT_OF_MEMORY(error);

    int spacing = terrain_spacing(heights->resolution, MAX_SPACING);
    block_grader grader = {.border = 2 * SLOPE_REACH * spacing};
    grader.grid = (terrain_grid){.stride = BLOCK_SIDE + 2 * grader.border,
                                 .spacing = spacing,
                                 .resolution = (float)heights->resolution,
                                 .typical_height = 1,
                                 .limits = limits_for(given, heights->resolution)};
    float *memory = calloc((size_t)BLOCK_ARRAYS * grader.grid.stride * grader.grid.stride, sizeof *memory);
    if (!memory) return OUT_OF_MEMORY(error);
    assign_arrays(&grader.grid, memory);
    relief_status status = relief_pool_create(1, &grader.pool, error);
    if (status == RELIEF_OK) {
        status = grade_blocks(&grader, heights, terrain, error);
        relief_pool_destroy(grader.pool);
    }
    free(memory);
    return status;
}
