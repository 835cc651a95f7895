/* A thread pool for many short jobs in a row. Workers spin between the jobs of a burst, and sleep after it. */
#ifndef RELIEF_BASE_POOL_H
#define RELIEF_BASE_POOL_H

#include <relief/base.h>

enum { POOL_MAX_THREADS = 64 };

typedef struct thread_pool thread_pool;
typedef void pool_job(const void *context, int part, int parts);

/* The calling thread counts as one of the `threads`. */
relief_status relief_pool_create(int threads, thread_pool **pool, relief_error *error);
void relief_pool_destroy(thread_pool *pool);

/* Runs one part of the job for each thread, and returns when all are done. A part goes to the same thread every time,
 * which keeps its data in that core's cache. If that thread is late to start, the caller runs the part instead. */
void relief_pool_run(thread_pool *pool, pool_job *job, const void *context);

#endif
