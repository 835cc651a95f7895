/* Clocks for measuring how long work takes. */
#ifndef RELIEF_BASE_CLOCK_H
#define RELIEF_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

/* A monotonic clock with an arbitrary start. */
static inline uint64_t nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The processor time that this thread has used. Other programs on the machine do not affect it. */
static inline double cpu_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

#endif
