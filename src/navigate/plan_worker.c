#include "navigate/plan_worker.h"

static void set_stage(plan_worker *worker, plan_stage stage) {
    pthread_mutex_lock(&worker->lock);
    worker->stage = stage;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

static void make_plan(plan_worker *worker) {
    relief_route_find(worker->model, &worker->ground, &worker->request, &worker->route);
    set_stage(worker, PLAN_DONE);
}

static void *work(void *context) {
    plan_worker *worker = context;
    for (;;) {
        pthread_mutex_lock(&worker->lock);
        while (worker->stage != PLAN_RUNNING && !worker->quits)
            pthread_cond_wait(&worker->changed, &worker->lock);
        bool quits = worker->quits;
        pthread_mutex_unlock(&worker->lock);
        if (quits) return NULL;
        make_plan(worker);
    }
}

relief_status relief_plan_worker_start(plan_worker *worker, const navigator_model *model, relief_error *error) {
    *worker = (plan_worker){.model = model, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (model->config.planning == RELIEF_PLANNING_IN_LINE) return RELIEF_OK;
    worker->has_thread = pthread_create(&worker->thread, NULL, work, worker) == 0;
    return worker->has_thread ? RELIEF_OK : FAIL(error, RELIEF_NO_MEMORY, "cannot start the thread that plans");
}

void relief_plan_worker_stop(plan_worker *worker) {
    if (worker->has_thread) {
        pthread_mutex_lock(&worker->lock);
        worker->quits = true;
        pthread_cond_signal(&worker->changed);
        pthread_mutex_unlock(&worker->lock);
        pthread_join(worker->thread, NULL);
    }
    relief_known_ground_free(&worker->ground);
    relief_buffer_free(&worker->route.poses);
}

plan_stage relief_plan_worker_stage(plan_worker *worker) {
    pthread_mutex_lock(&worker->lock);
    plan_stage stage = worker->stage;
    pthread_mutex_unlock(&worker->lock);
    return stage;
}

void relief_plan_worker_submit(plan_worker *worker, const local_map *local, relief_survey *survey) {
    planned_route *route = &worker->route;
    route->status = relief_known_ground_gather(&worker->ground, local, survey, worker->request.start.at,
                                               worker->model->config.navigation.range, &route->problem);
    if (route->status != RELIEF_OK) {
        route->serial = worker->request.serial;
        set_stage(worker, PLAN_DONE);
    } else if (worker->has_thread) {
        set_stage(worker, PLAN_RUNNING);
    } else {
        make_plan(worker);
    }
}

void relief_plan_worker_release(plan_worker *worker) { set_stage(worker, PLAN_IDLE); }
