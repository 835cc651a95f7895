/* The CPU back end: a pool of threads shares the groups of rollouts. */
#include "control/backend.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/pool.h"
#include "control/cpu/stages.h"

typedef struct cpu_rollouts {
    rollout_backend base;
    const control_stages *stages;
    thread_pool *pool;
    const mppi_problem *problem;
    float *costs;
} cpu_rollouts;

static void roll_out_part(const void *context, int part, int parts) {
    const cpu_rollouts *cpu = context;
    for (int first = part * GROUP_SIZE; first < cpu->problem->rollouts; first += parts * GROUP_SIZE)
        cpu->stages->roll_out_group(cpu->problem, first, cpu->costs + first);
}

static relief_status run(rollout_backend *self, const mppi_problem *p, bool terrain_changed, const float **costs,
                         relief_error *error) {
    (void)terrain_changed;
    (void)error;
    cpu_rollouts *cpu = (cpu_rollouts *)self;
    cpu->problem = p;
    *costs = cpu->costs;
    relief_pool_run(cpu->pool, roll_out_part, cpu);
    return RELIEF_OK;
}

static void destroy(rollout_backend *self) {
    cpu_rollouts *cpu = (cpu_rollouts *)self;
    relief_pool_destroy(cpu->pool);
    free(cpu->costs);
    free(cpu->base.window);
    free(cpu);
}

relief_status relief_rollouts_on_cpu(const relief_control_config *config, int rollouts, rollout_backend **opened,
                                     relief_error *error) {
    simd_choice choice;
    TRY(relief_simd_choose(config->compute.simd, &choice, error));
    cpu_rollouts *cpu = malloc(sizeof *cpu);
    if (!cpu) return OUT_OF_MEMORY(error);
    *cpu = (cpu_rollouts){.base = {run, NULL, destroy, choice.name, calloc(1, sizeof(terrain_window))},
                          .stages = control_stages_for(choice),
                          .costs = calloc((size_t)rollouts, sizeof(float))};
    relief_status status = cpu->costs && cpu->base.window
                               ? relief_pool_create(config->compute.threads, &cpu->pool, error)
                               : OUT_OF_MEMORY(error);
    if (status == RELIEF_OK)
        *opened = &cpu->base;
    else
        destroy(&cpu->base);
    return status;
}
