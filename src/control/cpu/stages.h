/* stages.c is built once for each vector instruction set, and each build exports one of these tables. */
#ifndef RELIEF_CONTROL_CPU_STAGES_H
#define RELIEF_CONTROL_CPU_STAGES_H

#include "base/simd.h"
#include "control/window.h"

typedef struct control_stages {
    void (*roll_out_group)(const mppi_problem *p, int first, float *costs);
    void (*fill_tables)(terrain_window *window, const table_job *job);
} control_stages;

extern const control_stages SIMD_BUILDS(relief_control_stages);

static inline const control_stages *control_stages_for(simd_choice choice) {
    return (const control_stages *const[]){SIMD_BUILDS(&relief_control_stages)}[choice.build];
}

#endif
