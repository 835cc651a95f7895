/* Runs numbered jobs ahead of the one thread that takes their results in order. */
#ifndef RELIEF_JOBS_RECORDING_PREFETCH_H
#define RELIEF_JOBS_RECORDING_PREFETCH_H

#include "base/error.h"

typedef struct prefetch prefetch;

/* Job `number` leaves its result in slot `number % slots`. */
typedef void prefetch_job(size_t number, void *context);

typedef struct prefetch_plan {
    int threads; /* with the taker's, which works too while it waits */
    size_t slots, jobs;
    bool in_turn; /* a job starts only when the one before it has ended */
} prefetch_plan;

relief_status relief_prefetch_create(prefetch_plan plan, prefetch_job *job, void *context, prefetch **made,
                                     relief_error *error);
void relief_prefetch_destroy(prefetch *p);

/* Waits for a job, and gives up the slots of those before it. */
void relief_prefetch_await(prefetch *p, size_t number);

#endif
