/* What the benchmarks share. They report medians of plain timings, as the peers' benchmarks do. */
#ifndef RELIEF_BENCH_BENCH_H
#define RELIEF_BENCH_BENCH_H

#include <relief/base.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static relief_error error;

/* Exits with the message in `error` if a call has failed. */
static inline void check(relief_status status) {
    if (status == RELIEF_OK) return;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

/* Returns zeroed memory, or exits. */
static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (memory) return memory;
    fputs("out of memory\n", stderr);
    exit(1);
}

static inline int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a;
    double y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Sorts the values, and interpolates the one that `share` of them lie below. */
static inline double quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare_doubles);
    double rank = share * (double)(count - 1);
    size_t below = (size_t)rank;
    size_t above = below + 1 < count ? below + 1 : below;
    return values[below] + (rank - (double)below) * (values[above] - values[below]);
}

static inline double median(double *values, size_t count) { return quantile(values, count, 0.5); }

static inline double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1.024e-3 * (double)usage.ru_maxrss;
}

#endif
