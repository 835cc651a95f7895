/* Makes one plan at a time, on a thread of its own or in line. The mapper's thread starts each, and the thread that
 * gives commands collects it. */
#ifndef RELIEF_NAVIGATE_PLAN_WORKER_H
#define RELIEF_NAVIGATE_PLAN_WORKER_H

#include <pthread.h>

#include "navigate/route.h"

/* The stage says who may touch the request, the ground and the route. */
typedef enum plan_stage {
    PLAN_IDLE,    /* The mapper's thread. */
    PLAN_RUNNING, /* The worker. */
    PLAN_DONE     /* The thread that gives commands. */
} plan_stage;

typedef struct plan_worker {
    const navigator_model *model;
    route_request request;
    known_ground ground;
    planned_route route;

    pthread_mutex_t lock; /* For `stage` and `quits`. */
    pthread_cond_t changed;
    plan_stage stage;
    bool quits;
    bool has_thread;
    pthread_t thread;
} plan_worker;

/* Stop it even if this fails. */
relief_status relief_plan_worker_start(plan_worker *worker, const navigator_model *model, relief_error *error);
void relief_plan_worker_stop(plan_worker *worker);

plan_stage relief_plan_worker_stage(plan_worker *worker);

/* Answers `request`, on the ground that is known now. If that cannot be read, the answer says so. */
void relief_plan_worker_submit(plan_worker *worker, const local_map *local, relief_survey *survey);

/* Call this once `route` has been read. */
void relief_plan_worker_release(plan_worker *worker);

#endif
