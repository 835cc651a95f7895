/* The GPU's form of the loops in kernels/tables.h. Every thread of a cooperative launch is a worker. */
#ifndef RELIEF_CONTROL_CUDA_LOOPS_H
#define RELIEF_CONTROL_CUDA_LOOPS_H

#include "base/gpu_grid.h"

#define WORKER DEVICE

enum { ROW_SPAN = 1, FILTER_SPAN = 1 };

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is the name of a variable. */
#define EACH_ITEM(i, first, end) for (int i = (first) + thread_number(); i < (end); i += thread_count())
#define EACH_VALUE EACH_ITEM

WORKER void await_workers(void) { await_grid(); }

/* A mask's empty words may lie beyond its row. */
WORKER void set_bits(uint32_t *word, uint32_t bits) {
    if (bits) atomicOr(word, bits);
}

WORKER int stride_to_marked(const uint8_t *marks, int cell, int end) {
    while (cell < end && !marks[cell])
        cell += thread_count();
    return min_int(cell, end);
}

WORKER int first_marked(const uint8_t *marks, int first, int end) {
    return stride_to_marked(marks, first + thread_number(), end);
}

WORKER int next_marked(const uint8_t *marks, int last, int end) {
    return stride_to_marked(marks, last + thread_count(), end);
}

#endif
