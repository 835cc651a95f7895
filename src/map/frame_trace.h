/* What the kernels note of a frame whose returns were asked for. kernels/trace.h writes it, and returns.c reads it. */
#ifndef RELIEF_MAP_FRAME_TRACE_H
#define RELIEF_MAP_FRAME_TRACE_H

#include <stdint.h>

/* A return, once it has been screened. */
typedef struct traced_return {
    float point[3];  /* Metres, in the sensor's frame. */
    int status;      /* As in a return_span. */
    uint32_t cell;   /* If it is kept, its cell: row * side + column. */
    uint32_t sample; /* The sample that it became. It is 0 for a camera, whose returns share their samples. */
} traced_return;

/* A sample of a cell that held more than known ground. The samples of other cells are all ground. */
typedef struct traced_sample {
    float z;
    uint32_t next;
    uint8_t fate;
    uint8_t voxel; /* Of its column, if it lies above the ground. */
} traced_sample;

/* The memory is the host's to read. */
typedef struct frame_trace {
    int stride; /* One return in this many is traced. It is 0 if the frame is not traced. */
    traced_return *returns;
    traced_sample *samples; /* Indexed like the samples themselves. */
    uint32_t *sample_lists; /* For each cell, the first of its traced samples, or 0. */
} frame_trace;

#endif
