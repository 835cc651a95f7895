/* attribute_stages.c is built once for each vector instruction set, and each build exports one of these tables. */
#ifndef RELIEF_MAP_CPU_ATTRIBUTE_STAGES_H
#define RELIEF_MAP_CPU_ATTRIBUTE_STAGES_H

#include "base/pool.h"
#include "base/simd.h"
#include "map/kernels/attributes/job.h"

typedef struct cpu_attribute_stages {
    void (*run)(thread_pool *pool, const map_data *d, const attribute_job *job);
} cpu_attribute_stages;

extern const cpu_attribute_stages SIMD_BUILDS(relief_attribute_stages);

#endif
