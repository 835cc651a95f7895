#include "jobs/recording/prefetch.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/pool.h"

struct prefetch {
    prefetch_job *job;
    void *context;
    size_t slots, jobs, next, awaited;
    bool in_turn;
    int helpers, working;
    pthread_t threads[POOL_MAX_THREADS];
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t finished[]; /* for each slot, one more than the number of its job */
};

/* With the lock held: does one job if a slot is free, and else waits for a change. */
static void work_or_wait(prefetch *p) {
    if (p->next >= p->jobs || p->next >= p->awaited + p->slots || (p->in_turn && p->working)) {
        pthread_cond_wait(&p->changed, &p->lock);
        return;
    }
    size_t number = p->next++;
    p->working++;
    pthread_mutex_unlock(&p->lock);
    p->job(number, p->context);
    pthread_mutex_lock(&p->lock);
    p->working--;
    p->finished[number % p->slots] = number + 1;
    pthread_cond_broadcast(&p->changed);
}

static void *help(void *argument) {
    prefetch *p = argument;
    pthread_mutex_lock(&p->lock);
    while (p->next < p->jobs)
        work_or_wait(p);
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

relief_status relief_prefetch_create(prefetch_plan plan, prefetch_job *job, void *context, prefetch **made,
                                     relief_error *error) {
    prefetch *p = *made = calloc(1, sizeof *p + plan.slots * sizeof *p->finished);
    if (!p) return OUT_OF_MEMORY(error);
    p->job = job, p->context = context, p->slots = plan.slots, p->jobs = plan.jobs, p->in_turn = plan.in_turn;
    pthread_mutex_init(&p->lock, NULL);
    pthread_cond_init(&p->changed, NULL);
    /* A helper that does not start only costs speed. */
    while (p->helpers < plan.threads - 1 && pthread_create(&p->threads[p->helpers], NULL, help, p) == 0)
        p->helpers++;
    return RELIEF_OK;
}

void relief_prefetch_destroy(prefetch *p) {
    if (!p) return;
    pthread_mutex_lock(&p->lock);
    p->jobs = 0;
    pthread_cond_broadcast(&p->changed);
    pthread_mutex_unlock(&p->lock);
    for (int i = 0; i < p->helpers; i++)
        pthread_join(p->threads[i], NULL);
    pthread_cond_destroy(&p->changed);
    pthread_mutex_destroy(&p->lock);
    free(p);
}

void relief_prefetch_await(prefetch *p, size_t number) {
    pthread_mutex_lock(&p->lock);
    p->awaited = number;
    pthread_cond_broadcast(&p->changed);
    while (p->finished[number % p->slots] != number + 1)
        work_or_wait(p);
    pthread_mutex_unlock(&p->lock);
}
