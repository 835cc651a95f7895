/* The controller's loops that gain from wide vectors. */
#include "control/cpu/stages.h"

#define LANES GROUP
#include "control/cpu/fill.h"
#include "control/kernels/rollout.h"

static void roll_out_group(const problem *restrict p, int first, float *restrict costs) {
    roll_out(p, p->bases[family_of(first)], first, costs);
}

const control_stages SIMD_NAME(relief_control_stages) = {roll_out_group, fill_window, mark_near};
