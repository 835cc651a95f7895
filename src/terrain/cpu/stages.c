#include "terrain/cpu/stages.h"

#include "terrain/drop.h"
#include "terrain/grade.h"
#include "terrain/slope.h"
#include "terrain/smooth.h"
#include "terrain/stairs.h"
#include "terrain/step.h"

typedef void cell_kernel(const terrain_grid *grid, int cell);
typedef bool row_choice(const terrain_grid *grid, int first, int end);

/* A job works on its own copy of the grid, which tells the compiler that no store changes it. */
PORTABLE void over_boxes(const terrain_work *work, int part, int parts, cell_kernel *kernel, row_choice *has_work) {
    const terrain_grid grid = work->grid;
    for (int i = work->box_count * part / parts; i < work->box_count * (part + 1) / parts; i++) {
        cell_box box = work->boxes[i];
        for (int y = box.y0; y < box.y1; y++) {
            int first = y * grid.stride + box.x0;
            int end = y * grid.stride + box.x1;
            if (!has_work(&grid, first, end)) continue;
            VECTORISED for (int cell = first; cell < end; cell++) { kernel(&grid, cell); }
        }
    }
}

PORTABLE bool every_row(const terrain_grid *grid, int first, int end) {
    (void)grid;
    return first < end;
}

PORTABLE bool has_bounds(const terrain_grid *grid, int first, int end) {
    uint32_t any = 0;
    for (int cell = first; cell < end; cell++)
        any |= float_bits(grid->bound[cell]);
    return any;
}

PORTABLE void measure_fine_step(const terrain_grid *grid, int cell) {
    terrain_measure_step(grid, cell, gentlest_rise, 0);
}
PORTABLE void measure_coarse_step(const terrain_grid *grid, int cell) {
    terrain_measure_step(grid, cell, median_rise, 0);
}
PORTABLE void measure_local_step(const terrain_grid *grid, int cell) {
    terrain_measure_step(grid, cell, supported_rise, 0);
}
PORTABLE void grade_cell(const terrain_grid *grid, int cell) { terrain_grade(grid, cell); }

#define DEFINE_JOB(job, kernel, has_work)                                                                              \
    static void job(const void *work, int part, int parts) { over_boxes(work, part, parts, kernel, has_work); }

DEFINE_JOB(smooth_job, terrain_smooth, every_row)
DEFINE_JOB(sum_row_job, terrain_sum_row, every_row)
DEFINE_JOB(fit_slope_job, terrain_fit_slope, every_row)
DEFINE_JOB(fine_step_job, measure_fine_step, every_row)
DEFINE_JOB(coarse_step_job, measure_coarse_step, every_row)
DEFINE_JOB(local_slope_job, terrain_local_slope, every_row)
DEFINE_JOB(local_step_job, measure_local_step, every_row)
DEFINE_JOB(grade_job, grade_cell, every_row)
DEFINE_JOB(mark_drop_job, terrain_mark_drop, has_bounds)

/* This kernel branches, so its loop is a plain one. */
static void grade_stairs_job(const void *context, int part, int parts) {
    const terrain_work *work = context;
    for (int i = work->box_count * part / parts; i < work->box_count * (part + 1) / parts; i++)
        for (int y = work->boxes[i].y0; y < work->boxes[i].y1; y++)
            for (int x = work->boxes[i].x0; x < work->boxes[i].x1; x++)
                terrain_grade_stairs(&work->grid, y * work->grid.stride + x);
}

static void grade(thread_pool *pool, const terrain_work *work) {
    bool is_coarse = work->grid.resolution > MAX_FINE_CELL;
    if (work->grid.weight) relief_pool_run(pool, smooth_job, work);
    if (is_coarse && !work->grid.weight) {
        relief_pool_run(pool, local_slope_job, work);
        relief_pool_run(pool, local_step_job, work);
    } else {
        relief_pool_run(pool, sum_row_job, work);
        relief_pool_run(pool, fit_slope_job, work);
        relief_pool_run(pool, is_coarse ? coarse_step_job : fine_step_job, work);
    }
    relief_pool_run(pool, grade_job, work);
    if (work->grid.limits.stair_gradient > 0) relief_pool_run(pool, grade_stairs_job, work);
    relief_pool_run(pool, mark_drop_job, work);
}

const terrain_stages SIMD_NAME(relief_terrain_stages) = {grade};
