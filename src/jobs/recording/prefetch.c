/* A bounded queue of tasks, with the worker threads that run them. */
#include "jobs/recording/prefetch.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/pool.h"

struct prefetch {
    prefetch_config config;
    prefetch_task *task;
    void *context;
    size_t next_task;
    size_t awaited_task;
    int running_tasks;
    int worker_count;
    pthread_t workers[POOL_MAX_THREADS];
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t finished[]; /* for each slot, one more than the number of the task whose result it holds */
};

static bool can_start_task(const prefetch *queue) {
    if (queue->config.is_sequential && queue->running_tasks) return false;
    return queue->next_task < queue->config.tasks && queue->next_task < queue->awaited_task + queue->config.slots;
}

/* Runs one task if a slot is free, and otherwise waits for a change. The caller holds the lock. */
static void run_or_wait(prefetch *queue) {
    if (!can_start_task(queue)) {
        pthread_cond_wait(&queue->changed, &queue->lock);
        return;
    }
    size_t number = queue->next_task++;
    queue->running_tasks++;
    pthread_mutex_unlock(&queue->lock);
    queue->task(number, queue->context);
    pthread_mutex_lock(&queue->lock);
    queue->running_tasks--;
    queue->finished[number % queue->config.slots] = number + 1;
    pthread_cond_broadcast(&queue->changed);
}

static void *run_worker(void *argument) {
    prefetch *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (queue->next_task < queue->config.tasks)
        run_or_wait(queue);
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

relief_status relief_prefetch_create(prefetch_config config, prefetch_task *task, void *context, prefetch **created,
                                     relief_error *error) {
    prefetch *queue = calloc(1, sizeof *queue + config.slots * sizeof *queue->finished);
    *created = queue;
    if (!queue) return OUT_OF_MEMORY(error);
    queue->config = config;
    queue->task = task;
    queue->context = context;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    /* A worker that fails to start costs only speed. */
    while (queue->worker_count < config.threads - 1 &&
           pthread_create(&queue->workers[queue->worker_count], NULL, run_worker, queue) == 0)
        queue->worker_count++;
    return RELIEF_OK;
}

void relief_prefetch_destroy(prefetch *queue) {
    if (!queue) return;
    pthread_mutex_lock(&queue->lock);
    queue->config.tasks = 0; /* this ends the workers' loops */
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    for (int i = 0; i < queue->worker_count; i++)
        pthread_join(queue->workers[i], NULL);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

void relief_prefetch_await(prefetch *queue, size_t number) {
    pthread_mutex_lock(&queue->lock);
    queue->awaited_task = number;
    pthread_cond_broadcast(&queue->changed);
    while (queue->finished[number % queue->config.slots] != number + 1)
        run_or_wait(queue);
    pthread_mutex_unlock(&queue->lock);
}
