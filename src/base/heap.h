/* A binary min-heap in a buffer. Graph searches use it as their open list. */
#ifndef RELIEF_BASE_HEAP_H
#define RELIEF_BASE_HEAP_H

#include <math.h>

#include "base/buffer.h"

typedef struct heap_entry {
    float priority; /* the smallest comes out first */
    float cost;     /* from the root of the search to the end of the move */
    int node, move;
} heap_entry;

/* Infinite for an empty heap. */
static inline float heap_min_priority(const buffer *queue) {
    return queue->size ? ((const heap_entry *)queue->data)->priority : INFINITY;
}

/* Puts `entry` into the empty slot `hole`, or into a slot above it. To push an entry, grow the buffer by one slot and
 * call this with the new slot. */
static inline void heap_sift_up(heap_entry *heap, size_t hole, heap_entry entry) {
    while (hole > 0) {
        size_t parent = (hole - 1) / 2;
        if (!(entry.priority < heap[parent].priority)) break;
        heap[hole] = heap[parent];
        hole = parent;
    }
    heap[hole] = entry;
}

/* Removes and returns the smallest entry. The hole first sinks to the bottom, and then the last entry sifts up from
 * there. This is faster than sifting down, because it has no branch that is hard to predict. */
static inline heap_entry heap_pop(buffer *queue) {
    heap_entry *heap = queue->data;
    heap_entry smallest = heap[0];
    queue->size -= sizeof smallest;
    size_t count = queue->size / sizeof smallest;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += heap[child + 1].priority < heap[child].priority && child + 1 < count;
        heap[hole] = heap[child];
        hole = child;
    }
    heap_sift_up(heap, hole, heap[count]);
    return smallest;
}

#endif
