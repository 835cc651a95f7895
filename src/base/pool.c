#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"

enum { CACHE_LINE = 64, SPIN_NANOSECONDS = 200000, SPINS_BEFORE_YIELD = 2000 };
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
    int threads, started;
    atomic_int sleepers;
    atomic_bool stopping;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    worker workers[]; /* the first stands for the caller */
};

static void relax(void) {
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

static bool is_wanted(worker *self) {
    return atomic_load(&self->part_state) == PART_OFFERED || atomic_load(&self->pool->stopping);
}

static void wait_until_wanted(worker *self) {
    thread_pool *pool = self->pool;
    for (uint64_t began = nanoseconds_now(); nanoseconds_now() - began < SPIN_NANOSECONDS; relax())
        if (is_wanted(self)) return;

    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(&pool->sleepers, 1);
    /* Any wake-up ends the sleep: the part may be gone by now, but the rest of the burst is still to come. */
    if (!is_wanted(self)) pthread_cond_wait(&pool->wake, &pool->lock);
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *argument) {
    worker *self = argument;
    while (!atomic_load(&self->pool->stopping)) {
        wait_until_wanted(self);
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
    thread_pool *made = aligned_alloc(CACHE_LINE, bytes);
    if (!made) return OUT_OF_MEMORY(error);
    memset(made, 0, bytes);
    made->threads = threads;
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->wake, NULL);

    for (made->started = 1; made->started < threads; made->started++) {
        worker *next = &made->workers[made->started];
        next->part = made->started, next->pool = made;
        if (pthread_create(&next->thread, NULL, work, next) != 0) {
            relief_pool_destroy(made);
            return FAIL(error, RELIEF_NO_MEMORY, "could not start %d threads", threads);
        }
    }
    *pool = made;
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
        pool->workers[i].job = job, pool->workers[i].context = context;
        atomic_store(&pool->workers[i].part_state, PART_OFFERED);
    }
    if (atomic_load(&pool->sleepers) > 0) wake_all(pool);

    job(context, 0, pool->threads);
    for (int i = 1; i < pool->threads; i++)
        do_part_if_offered(&pool->workers[i]);
    for (int i = 1; i < pool->threads; i++)
        for (int spins = 0; atomic_load(&pool->workers[i].part_state) != PART_DONE; spins++) {
            if (spins < SPINS_BEFORE_YIELD)
                relax();
            else
                sched_yield();
        }
}
