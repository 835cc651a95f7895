/* A back end computes the cost of every rollout. Everything else happens on the host. */
#ifndef RELIEF_CONTROL_BACKEND_H
#define RELIEF_CONTROL_BACKEND_H

#include "control/kernels/problem.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These limits let the window be allocated once. A finer terrain is pooled to fit them. */
enum {
    MAX_WINDOW_CELLS = 256, /* Along a side, without the padding. */
    MAX_MASK_RADIUS = 32,   /* Cells from the robot's centre to the far corner of its berth. */
    MAX_PADDED_CELLS = MAX_WINDOW_CELLS + 2 * (MAX_MASK_RADIUS + 1)
};

typedef struct rollout_backend rollout_backend;

struct rollout_backend {
    /* `costs` is lent until the next run. `terrain_changed` says that the tables were written since the last one. */
    relief_status (*run)(rollout_backend *self, const mppi_problem *p, bool terrain_changed, const float **costs,
                         relief_error *error);
    void (*destroy)(rollout_backend *self);
    const char *hardware;
};

relief_status relief_rollouts_on_cpu(const relief_control_config *config, int rollouts, rollout_backend **opened,
                                     relief_error *error);
relief_status relief_rollouts_on_cuda(int rollouts, rollout_backend **opened, relief_error *error);

#ifdef __cplusplus
}
#endif

#endif
