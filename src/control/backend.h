/* What the controller asks of a processor: the cost of every rollout. All else happens on the host. */
#ifndef RELIEF_CONTROL_BACKEND_H
#define RELIEF_CONTROL_BACKEND_H

#include "control/kernels/problem.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_WINDOW_CELLS = 256, MOST_REACH_CELLS = 32, MOST_SIDE = MOST_WINDOW_CELLS + 2 * (MOST_REACH_CELLS + 1) };

typedef struct rollout_backend rollout_backend;

struct rollout_backend {
    /* `costs` is lent until the next run. `ground_is_new` says that the problem's table has been written since the
     * last. */
    relief_status (*run)(rollout_backend *self, const problem *p, bool ground_is_new, const float **costs,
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
