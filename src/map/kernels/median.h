/* Medians and quantiles of up to TILE_CELLS values. */
#ifndef RELIEF_KERNELS_MEDIAN_H
#define RELIEF_KERNELS_MEDIAN_H

#include "map/kernels/data.h"

/* Turns a float's bits into an integer that sorts as the float does, and back. */
KERNEL int sortable(int bits) { return bits ^ (bits >> 31 & INT32_MAX); }

/* The least value that has `share` of the total weight at or below it. Counting is faster than sorting at this size,
 * since it vectorises and does not branch. The arrays have `capacity` places. Those from `count` on have no weight. */
KERNEL float weighted_quantile(const float *values, const int *weights, int count, int capacity, float share) {
    int total = 0;
    int below[TILE_CELLS];
    ACROSS_TILE for (int i = 0; i < capacity; i++) {
        total += weights[i];
        below[i] = 0;
    }
    /* This rounds up, but not for a rounding error of the product. */
    int needed = max_int((int)(share * (float)total + 0.999f), 1);
    for (int k = 0; k < count; k++) {
        float value = values[k];
        int weight = weights[k];
        ACROSS_TILE for (int i = 0; i < capacity; i++) { below[i] += value <= values[i] ? weight : 0; }
    }
    int least = INT32_MAX;
    ACROSS_TILE for (int i = 0; i < capacity; i++) {
        int key = sortable((int)float_bits(values[i]));
        int if_too_low = -(below[i] < needed);
        least = min_int(least, (key & ~if_too_low) | (INT32_MAX & if_too_low));
    }
    return float_from_bits((uint32_t)sortable(least));
}

/* This many values fill whole vectors at every width. */
enum { FEW_PICKS = 16 };

/* The lower median of up to `picks` values, spread evenly over `count` that lie `stride` bytes apart. */
KERNEL float rough_median(const float *values, size_t stride, int count, int picks) {
    float picked[TILE_CELLS];
    int weights[TILE_CELLS];
    int spread = max_int(count, picks);
    for (int i = 0; i < picks; i++) {
        picked[i] = *(const float *)((const char *)values + stride * min_int(i * spread / picks, count - 1));
        weights[i] = i < count;
    }
    return weighted_quantile(picked, weights, picks, picks, 0.5f);
}

#endif
