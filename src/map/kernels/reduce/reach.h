/* Counts how far from the base the returns lie, which tells what size of window would hold them. */
#ifndef RELIEF_KERNELS_REDUCE_REACH_H
#define RELIEF_KERNELS_REDUCE_REACH_H

#include "map/kernels/reduce/returns.h"

/* One return in this many is counted. It is a prime, so that the counted ones come from all of a lidar's beams. */
enum { REACH_STRIDE = 61 };

/* `first` is the number in the frame of the span's first return. */
KERNEL void count_reaches(const map_data *d, int band, const return_span *span, int first, int count) {
    const sensor_placement *placement = d->scratch.placement;
    float lever[2] = {(placement->origin[0] - (float)d->frame.base.x) * d->model.resolution,
                      (placement->origin[1] - (float)d->frame.base.y) * d->model.resolution};
    for (int i = (REACH_STRIDE - first % REACH_STRIDE) % REACH_STRIDE; i < count; i += REACH_STRIDE) {
        if (span->status[i] != KEPT) continue;
        float reach = 0;
        for (int k = 0; k < 2; k++) {
            float along = placement->axes[0][k] * span->x[i] + placement->axes[1][k] * span->y[i] +
                          placement->axes[2][k] * span->z[i];
            reach = max_float(fabsf(along + lever[k]), reach);
        }
        shared_add(d, &d->scratch.counters->bands[band].reaches[reach_bin_of(reach)], 1);
    }
}

#endif
