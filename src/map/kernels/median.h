#ifndef RELIEF_KERNELS_MEDIAN_H
#define RELIEF_KERNELS_MEDIAN_H

#include "map/kernels/frame.h"

/* The least of a few values that has `share` of the total weight at or below it. Counting beats sorting at this size,
 * since it vectorises and does not branch. `count` is fixed; unused places have no weight. */
KERNEL float weighted_quantile(const float *values, const int *weights, int count, float share) {
    int total = 0;
    VECTORISED for (int i = 0; i < count; i++) total += weights[i];
    int needed = max_int((int)ceilf(share * (float)total), 1), below[TILE_CELLS];
    VECTORISED for (int i = 0; i < count; i++) below[i] = 0;
    for (int k = 0; k < count; k++) {
        float value = values[k];
        int weight = weights[k];
        VECTORISED for (int i = 0; i < count; i++) below[i] += value <= values[i] ? weight : 0;
    }
    float least = INFINITY;
    for (int i = 0; i < count; i++) least = lesser(below[i] >= needed ? values[i] : INFINITY, least);
    return least;
}

/* The lower median of up to 16 values, spread evenly over `values`. */
KERNEL float rough_median(const float *values, int count) {
    enum { PICKS = 16 };
    float picked[PICKS];
    int weights[PICKS], spread = max_int(count, PICKS);
    for (int i = 0; i < PICKS; i++) picked[i] = values[min_int(i * spread / PICKS, count - 1)], weights[i] = i < count;
    return weighted_quantile(picked, weights, PICKS, 0.5f);
}

#endif
