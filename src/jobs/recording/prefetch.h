/* Running numbered tasks ahead of one consumer, which takes their results in order. */
#ifndef RELIEF_JOBS_RECORDING_PREFETCH_H
#define RELIEF_JOBS_RECORDING_PREFETCH_H

#include "base/error.h"

typedef struct prefetch prefetch;

/* Task `number` leaves its result in slot `number % slots`. */
typedef void prefetch_task(size_t number, void *context);

typedef struct prefetch_config {
    int threads; /* including the consumer's, which also runs tasks while it waits */
    size_t slots;
    size_t tasks;
    bool is_sequential; /* a task starts only when the one before it has ended */
} prefetch_config;

relief_status relief_prefetch_create(prefetch_config config, prefetch_task *task, void *context, prefetch **created,
                                     relief_error *error);
void relief_prefetch_destroy(prefetch *queue);

/* Waits for a task to end, and releases the slots of the tasks before it. */
void relief_prefetch_await(prefetch *queue, size_t number);

#endif
