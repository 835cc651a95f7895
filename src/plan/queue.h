/* A binary heap of the moves that a search has yet to try. */
#ifndef RELIEF_PLAN_QUEUE_H
#define RELIEF_PLAN_QUEUE_H

#include <math.h>

#include "plan/budget.h"

typedef struct candidate {
    float priority;
    float cost; /* from the search's root to the end of the move */
    int node, move;
} candidate;

static inline float first_priority(const buffer *queue) {
    return queue->size ? ((const candidate *)queue->data)->priority : INFINITY;
}

static inline void rise_from(candidate *heap, size_t at, candidate c) {
    for (; at > 0 && c.priority < heap[(at - 1) / 2].priority; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = c;
}

static inline void enqueue(buffer *queue, candidate c, budget *b) {
    if (budget_append(b, queue, sizeof c)) rise_from(queue->data, queue->size / sizeof c - 1, c);
}

/* The hole sinks to the bottom without a branch to mispredict, and the last candidate rises from there. */
static inline candidate dequeue(buffer *queue) {
    candidate *heap = queue->data, first = heap[0];
    size_t count = (queue->size -= sizeof first) / sizeof first, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += heap[child + 1].priority < heap[child].priority && child + 1 < count;
        heap[at] = heap[child];
    }
    rise_from(heap, at, heap[count]);
    return first;
}

#endif
