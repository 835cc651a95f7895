/* The controller's loops that gain from wide vectors. */
#include "control/cpu/stages.h"

#define LANES GROUP_SIZE
#include "control/cpu/loops.h"
#include "control/kernels/rollout.h"
#include "control/kernels/tables.h"

static void roll_out_group(const mppi_problem *restrict p, int first, float *restrict costs) {
    roll_out(p, p->nominal[nominal_of(first)], first, costs);
}

static void fill_tables(terrain_window *window, const table_job *job) { run_table_job(window, job); }

const control_stages SIMD_NAME(relief_control_stages) = {roll_out_group, fill_tables};
