/* Notes what becomes of a traced frame's returns. The stages call these where they decide, so nothing is judged here.
 */
#ifndef RELIEF_KERNELS_TRACE_H
#define RELIEF_KERNELS_TRACE_H

#include <relief/returns.h>

#include "map/kernels/reduce/returns.h"

KERNEL bool is_traced(const map_data *d) { return d->frame.trace.stride != 0; }

/* `first` is the number in the frame of the span's first return. This gives the first of the span that is traced. */
KERNEL int first_traced(const map_data *d, int first) {
    int stride = d->frame.trace.stride;
    return (stride - first % stride) % stride;
}

KERNEL traced_return *trace_return(const map_data *d, const return_span *span, int first, int i) {
    window_transform transform = window_transform_of(d);
    int x;
    int y;
    float rise;
    bool is_inside = locate(&transform, span->x[i], span->y[i], span->z[i], &x, &y, &rise);
    traced_return noted = {{span->x[i], span->y[i], span->z[i]},
                           status_unless(span->status[i], is_inside, RELIEF_DROP_OUTSIDE),
                           (uint32_t)((y >> 8) * d->model.side + (x >> 8)),
                           0};
    traced_return *place = d->frame.trace.returns + (first + i) / d->frame.trace.stride;
    *place = noted;
    return place;
}

/* `kept` lists the span's points that became samples, in the order of those. */
KERNEL void trace_points(const map_data *d, const return_span *span, int first, int count, const int *kept,
                         int kept_count) {
    int k = 0;
    for (int i = first_traced(d, first); i < count; i += d->frame.trace.stride) {
        while (k < kept_count && kept[k] < i)
            k++;
        trace_return(d, span, first, i)->sample = (uint32_t)(first + k + 1);
    }
}

KERNEL traced_sample *trace_of(const map_data *d, const sample *s) {
    return d->frame.trace.samples + (s - d->scratch.samples);
}

/* A cell's samples count as ground until a stage says otherwise. */
KERNEL void trace_cell(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    d->frame.trace.sample_lists[y * d->model.side + x] = d->scratch.sample_lists[cell];
    for (const sample *s = first_sample(d, cell); is_sample(d, s); s = next_sample(d, s)) {
        traced_sample noted = {s->z, s->next, RELIEF_FATE_GROUND, 0};
        *trace_of(d, s) = noted;
    }
}

KERNEL void trace_above_ground(const map_data *d, const sample *s, int voxel) {
    trace_of(d, s)->fate = (uint8_t)RELIEF_FATE_ABOVE_GROUND;
    trace_of(d, s)->voxel = (uint8_t)voxel;
}

KERNEL void trace_drop(const map_data *d, const sample *s, relief_drop cause) { trace_of(d, s)->fate = (uint8_t)cause; }

KERNEL void trace_lone_voxel(const map_data *d, int x, int y, int voxel) {
    for (const sample *s = first_sample(d, cell_index(d, x, y)); is_sample(d, s); s = next_sample(d, s)) {
        const traced_sample *noted = trace_of(d, s);
        if (noted->fate == RELIEF_FATE_ABOVE_GROUND && noted->voxel == voxel) trace_drop(d, s, RELIEF_DROP_LONE);
    }
}

#endif
