/* The thread pool. Each worker has one slot, in which the caller offers it a part of the current job. */
#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"

enum {
    CACHE_LINE = 64,           /* bytes; each worker has its own line, so that spinning does not slow the others */
    SPIN_NANOSECONDS = 200000, /* longer than the gaps between the jobs of one frame, so no worker sleeps within it */
    SPINS_BEFORE_YIELD = 2000, /* after this many, the awaited worker may be waiting for the caller's core */
};
enum { PART_DONE, PART_OFFERED, PART_TAKEN };

typedef struct worker {
    _Alignas(CACHE_LINE) atomic_int part_state;
    pool_job *job;
    const void *context;
    int part;
    thread_pool *pool;
    pthread_t thread;
} worker;

struct thread_pool {
    int threads;
    int started; /* threads that are running, including the caller */
    atomic_int sleepers;
    atomic_bool stopping;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    worker workers[]; /* workers[0] is the calling thread */
};

static void cpu_relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}

static void do_part_if_offered(worker *owner) {
    int offered = PART_OFFERED;
    if (atomic_load_explicit(&owner->part_state, memory_order_relaxed) != offered) return;
    if (!atomic_compare_exchange_strong(&owner->part_state, &offered, PART_TAKEN)) return;
    owner->job(owner->context, owner->part, owner->pool->threads);
    atomic_store_explicit(&owner->part_state, PART_DONE, memory_order_release);
}

/* Stopping counts as work, because the worker must wake up for it. */
static bool has_work(worker *self) {
    return atomic_load(&self->part_state) == PART_OFFERED || atomic_load(&self->pool->stopping);
}

static void wait_for_work(worker *self) {
    thread_pool *pool = self->pool;
    for (uint64_t start = nanoseconds_now(); nanoseconds_now() - start < SPIN_NANOSECONDS; cpu_relax())
        if (has_work(self)) return;

    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(&pool->sleepers, 1);
    /* There is no loop round this wait. The caller may have taken this part already, but more jobs are about to come.
     */
    if (!has_work(self)) pthread_cond_wait(&pool->wake, &pool->lock);
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->lock);
}

static void *worker_main(void *argument) {
    worker *self = argument;
    while (!atomic_load(&self->pool->stopping)) {
        wait_for_work(self);
        do_part_if_offered(self);
    }
    return NULL;
}

static void wake_all(thread_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

relief_status relief_pool_create(int threads, thread_pool **pool, relief_error *error) {
    size_t bytes = sizeof(thread_pool) + (size_t)threads * sizeof(worker);
    thread_pool *created = aligned_alloc(CACHE_LINE, bytes);
    if (!created) return OUT_OF_MEMORY(error);
    memset(created, 0, bytes);
    created->threads = threads;
    pthread_mutex_init(&created->lock, NULL);
    pthread_cond_init(&created->wake, NULL);

    for (created->started = 1; created->started < threads; created->started++) {
        worker *next = &created->workers[created->started];
        next->part = created->started;
        next->pool = created;
        if (pthread_create(&next->thread, NULL, worker_main, next) != 0) {
            relief_pool_destroy(created);
            return FAIL(error, RELIEF_NO_MEMORY, "could not start %d threads", threads);
        }
    }
    *pool = created;
    return RELIEF_OK;
}

void relief_pool_destroy(thread_pool *pool) {
    if (!pool) return;
    atomic_store(&pool->stopping, true);
    wake_all(pool);
    for (int i = 1; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void relief_pool_run(thread_pool *pool, pool_job *job, const void *context) {
    for (int i = 1; i < pool->threads; i++) {
        pool->workers[i].job = job;
        pool->workers[i].context = context;
        atomic_store(&pool->workers[i].part_state, PART_OFFERED);
    }
    if (atomic_load(&pool->sleepers) > 0) wake_all(pool);

    job(context, 0, pool->threads);
    for (int i = 1; i < pool->threads; i++)
        do_part_if_offered(&pool->workers[i]);
    for (int i = 1; i < pool->threads; i++)
        for (int spins = 0; atomic_load(&pool->workers[i].part_state) != PART_DONE; spins++) {
            if (spins < SPINS_BEFORE_YIELD)
                cpu_relax();
            else
                sched_yield();
        }
}
