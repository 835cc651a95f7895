/* stages.c is built once for each vector instruction set, and each build exports one of these tables. */
#ifndef RELIEF_MAP_CPU_STAGES_H
#define RELIEF_MAP_CPU_STAGES_H

#include "base/pool.h"
#include "base/simd.h"
#include "map/kernels/output/readout.h"

typedef struct cpu_stages {
    void (*run_frame)(thread_pool *pool, const map_data *d);
    void (*run_stage)(thread_pool *pool, const map_data *d, int stage);
    void (*read_out)(thread_pool *pool, const map_data *d, const readout *request);
} cpu_stages;

extern const cpu_stages SIMD_BUILDS(relief_stages);

#endif
