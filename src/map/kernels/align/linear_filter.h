/* The steps of a linear Kalman filter whose equations each involve only a few states. */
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

/* ---- The work that is done for each state. On a GPU, other threads help with it. ---- */

typedef enum step_kind {
    FIND_SHARED,  /* Works out `shared`. */
    STORE_SHARED, /* Makes that the covariance with `state`. */
    CONDITION     /* Takes in a measurement of `sum`. */
} step_kind;

typedef struct filter_step {
    step_kind kind;
    drift_filter *filter;
    linear_combination sum;
    double shared[MAX_STATES]; /* Each state's covariance with `sum`. */
    int state;
    double innovation, inverse_variance;
} filter_step;

/* NOLINTBEGIN(clang-analyzer-core.*): it does not see that FIND_SHARED filled `shared` for every state. */
KERNEL void step_state(filter_step *step, int k) {
    drift_filter *filter = step->filter;
    if (step->kind == FIND_SHARED) {
        step->shared[k] = value_of(&step->sum, filter->covariance[k]);
    } else if (step->kind == STORE_SHARED) {
        filter->covariance[step->state][k] = step->shared[k];
        filter->covariance[k][step->state] = step->shared[k];
    } else {
        double shared = step->shared[k];
        double inverse = step->inverse_variance;
        filter->mean[k] += shared * inverse * step->innovation;
        VECTORISED for (int j = 0; j < filter->states; j++) {
            filter->covariance[k][j] -= shared * step->shared[j] * inverse;
        }
    }
}
/* NOLINTEND(clang-analyzer-core.*) */

#ifdef FILTER_HAS_HELPERS
KERNEL filter_step *memory_for_step(filter_step *own);
KERNEL void step_each_state(filter_step *step);
#else
KERNEL filter_step *memory_for_step(filter_step *own) { return own; }

KERNEL void step_each_state(filter_step *step) {
    for (int k = 0; k < step->filter->states; k++)
        step_state(step, k);
}
#endif

/* Fills in the step's `shared`, and gives the variance of `sum`. */
KERNEL double find_shared(filter_step *step, drift_filter *filter, const linear_combination *sum) {
    step->kind = FIND_SHARED;
    step->filter = filter;
    step->sum = *sum;
    step_each_state(step);
    return max_double(value_of(sum, step->shared), 0);
}

/* ---- The steps ---- */

KERNEL double variance_of(drift_filter *filter, const linear_combination *sum) {
    filter_step own;
    return find_shared(memory_for_step(&own), filter, sum);
}

/* The transition "state = sum + constant + noise". */
KERNEL void replace_state(drift_filter *filter, int state, const linear_combination *sum, double constant,
                          double noise_variance) {
    filter_step own;
    filter_step *step = memory_for_step(&own);
    double variance = find_shared(step, filter, sum) + noise_variance;
    filter->mean[state] = value_of(sum, filter->mean) + constant;
    step->kind = STORE_SHARED;
    step->state = state;
    step->shared[state] = variance;
    step_each_state(step);
}

/* The transition of a state that wanders about zero, and keeps the share `kept` of its value. */
KERNEL void fade_state(drift_filter *filter, int state, double kept, double variance) {
    linear_combination faded = combination_of(state, kept);
    replace_state(filter, state, &faded, 0, variance * (1 - kept * kept));
}

/* The update for a measurement of `sum` that lies `innovation` over its mean. */
KERNEL void observe(drift_filter *filter, const linear_combination *sum, double innovation, double noise_variance) {
    filter_step own;
    filter_step *step = memory_for_step(&own);
    step->inverse_variance = 1 / (find_shared(step, filter, sum) + noise_variance);
    step->innovation = innovation;
    step->kind = CONDITION;
    step_each_state(step);
}

#endif
