/* The limits on a plan's time and memory. The budget remembers a failure, so an inner loop only has to stop. */
#ifndef RELIEF_PLAN_BUDGET_H
#define RELIEF_PLAN_BUDGET_H

#include "base/buffer.h"

enum { MAX_BUFFERS = 40 }; /* A planner has fewer than this. */

typedef struct plan_budget {
    double max_seconds, max_megabytes;
    uint64_t deadline; /* Nanoseconds on the monotonic clock. */
    size_t allocated_bytes;
    buffer *buffers[MAX_BUFFERS];
    int buffer_count;
    relief_status status; /* RELIEF_NO_RESULT once a limit is reached. */
    relief_error *error;
} plan_budget;

void relief_budget_start(plan_budget *budget, double max_seconds, double max_megabytes, relief_error *error);

/* Frees every buffer that was allocated through the budget. */
void relief_budget_release(plan_budget *budget);

/* These return false, and set the budget's status, when a limit is reached. */
bool relief_budget_has_time(plan_budget *budget);
bool relief_budget_resize(plan_budget *budget, buffer *memory, size_t size);

/* Adds `size` bytes to the end of `memory` and returns them. Returns NULL when the budget does not allow it. */
static inline void *budget_append(plan_budget *budget, buffer *memory, size_t size) {
    if (memory->size + size < memory->room)
        memory->size += size;
    else if (!relief_budget_resize(budget, memory, memory->size + size))
        return NULL;
    return (char *)memory->data + memory->size - size;
}

#endif
