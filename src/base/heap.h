/* A binary heap, in a buffer, of what a search has yet to try. */
#ifndef RELIEF_BASE_HEAP_H
#define RELIEF_BASE_HEAP_H

#include <math.h>

#include "base/buffer.h"

typedef struct heap_entry {
    float priority;
    float cost; /* from the search's root to the end of the move */
    int node, move;
} heap_entry;

static inline float heap_min_priority(const buffer *queue) {
    return queue->size ? ((const heap_entry *)queue->data)->priority : INFINITY;
}

/* To add a candidate, grow the buffer by one and let it rise from the new place. */
static inline void heap_sift_up(heap_entry *heap, size_t at, heap_entry c) {
    for (; at > 0 && c.priority < heap[(at - 1) / 2].priority; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = c;
}

/* The hole sinks to the bottom without a branch to mispredict, and the last candidate rises from there. */
static inline heap_entry heap_pop(buffer *queue) {
    heap_entry *heap = queue->data, first = heap[0];
    size_t count = (queue->size -= sizeof first) / sizeof first, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += heap[child + 1].priority < heap[child].priority && child + 1 < count;
        heap[at] = heap[child];
    }
    heap_sift_up(heap, at, heap[count]);
    return first;
}

#endif
