/* A back end computes the cost of every rollout. A GPU also fills the window from a terrain in its own memory.
 * Everything else happens on the host. */
#ifndef RELIEF_CONTROL_BACKEND_H
#define RELIEF_CONTROL_BACKEND_H

#include "control/window.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rollout_backend rollout_backend;

struct rollout_backend {
    /* `costs` is lent until the next run. `terrain_changed` says that the host has filled the tables since the last
     * one. */
    relief_status (*run)(rollout_backend *self, const mppi_problem *p, bool terrain_changed, const float **costs,
                         relief_error *error);
    /* Fills the tables on the device, and copies them to `window`. It is NULL for a CPU. A job without a terrain needs
     * that the last terrain was given to this call. */
    relief_status (*fill_on_device)(rollout_backend *self, const table_job *job, relief_error *error);
    void (*destroy)(rollout_backend *self);
    const char *hardware;
    terrain_window *window; /* The host's. It starts zeroed. */
};

relief_status relief_rollouts_on_cpu(const relief_control_config *config, int rollouts, rollout_backend **opened,
                                     relief_error *error);
relief_status relief_rollouts_on_cuda(int rollouts, rollout_backend **opened, relief_error *error);

#ifdef __cplusplus
}
#endif

#endif
