/* The steps of a linear Kalman filter whose equations each involve only a few states. One thread runs them. */
#ifndef RELIEF_KERNELS_ALIGN_LINEAR_FILTER_H
#define RELIEF_KERNELS_ALIGN_LINEAR_FILTER_H

#include "map/kernels/data.h"

enum { MAX_TERMS = 13 };

/* A weighted sum of a few states. */
typedef struct linear_combination {
    int count;
    int state[MAX_TERMS];
    double weight[MAX_TERMS];
} linear_combination;

KERNEL void add_term(linear_combination *sum, int state, double weight) {
    if (weight == 0) return;
    sum->state[sum->count] = state;
    sum->weight[sum->count] = weight;
    sum->count++;
}

KERNEL linear_combination combination_of(int state, double weight) {
    linear_combination sum = {0, {0}, {0}};
    add_term(&sum, state, weight);
    return sum;
}

KERNEL double value_of(const linear_combination *sum, const double *states) {
    double value = 0;
    for (int k = 0; k < sum->count; k++)
        value += sum->weight[k] * states[sum->state[k]];
    return value;
}

KERNEL double variance_of(const drift_filter *filter, const linear_combination *sum) {
    double variance = 0;
    for (int k = 0; k < sum->count; k++)
        variance += sum->weight[k] * value_of(sum, filter->covariance[sum->state[k]]);
    return max_double(variance, 0);
}

/* The transition "state = sum + constant + noise". */
KERNEL void replace_state(drift_filter *filter, int state, const linear_combination *sum, double constant,
                          double noise_variance) {
    double variance = variance_of(filter, sum) + noise_variance;
    filter->mean[state] = value_of(sum, filter->mean) + constant;
    for (int k = 0; k < filter->states; k++) {
        if (k == state) continue;
        double covariance = value_of(sum, filter->covariance[k]);
        filter->covariance[state][k] = covariance;
        filter->covariance[k][state] = covariance;
    }
    filter->covariance[state][state] = variance;
}

/* The transition of a state that wanders about zero, and keeps the share `kept` of its value. */
KERNEL void fade_state(drift_filter *filter, int state, double kept, double variance) {
    linear_combination faded = combination_of(state, kept);
    replace_state(filter, state, &faded, 0, variance * (1 - kept * kept));
}

/* The update for a measurement of `sum` that lies `innovation` over its mean. */
KERNEL void observe(drift_filter *filter, const linear_combination *sum, double innovation, double noise_variance) {
    double inverse = 1 / (variance_of(filter, sum) + noise_variance);
    double shared[MAX_STATES];
    for (int k = 0; k < filter->states; k++)
        shared[k] = value_of(sum, filter->covariance[k]);
    for (int k = 0; k < filter->states; k++) {
        filter->mean[k] += shared[k] * inverse * innovation;
        for (int j = 0; j < filter->states; j++)
            filter->covariance[k][j] -= shared[k] * shared[j] * inverse;
    }
}

#endif
