/* A plan's time and memory. The first failure is remembered, so that inner loops need only stop. */
#ifndef RELIEF_PLAN_BUDGET_H
#define RELIEF_PLAN_BUDGET_H

#include "base/buffer.h"

enum { MOST_BUFFERS = 32 };

typedef struct budget {
    double seconds, megabytes;
    uint64_t deadline;
    size_t held; /* bytes */
    buffer *buffers[MOST_BUFFERS];
    int buffer_count;
    relief_status status; /* RELIEF_NO_RESULT once a limit is reached */
    relief_error *error;
} budget;

void relief_budget_start(budget *b, double seconds, double megabytes, relief_error *error);

/* Frees every buffer that has grown through the budget. */
void relief_budget_release(budget *b);

bool relief_budget_has_time(budget *b);
bool relief_budget_resize(budget *b, buffer *memory, size_t size);

/* Room for one more item at the end of `memory`, or NULL. */
static inline void *budget_append(budget *b, buffer *memory, size_t size) {
    if (memory->size + size < memory->room)
        memory->size += size;
    else if (!relief_budget_resize(b, memory, memory->size + size))
        return NULL;
    return (char *)memory->data + memory->size - size;
}

#endif
