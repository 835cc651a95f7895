/* The belief about one target: a Gaussian mixture, with one component for each motion mode. */
#ifndef RELIEF_TRACK_BELIEF_H
#define RELIEF_TRACK_BELIEF_H

#include "base/elementary.h"
#include "track/ekf.h"

enum { MODES = 8 };

#define MIN_WEIGHT 1e-30 /* keeps every mode alive, and keeps the product of two weights from underflowing */

typedef struct belief {
    double time;           /* seconds */
    double interval;       /* the usual number of seconds between readings; 0 until it is known */
    size_t age;            /* the number of readings that were accepted */
    int modes;             /* MODES for the IMM filter, 1 for the EKF, and 0 before the track starts */
    double weights[MODES]; /* the probability of each mode */
    gaussian states[MODES];
} belief;

PORTABLE bool can_predict_to(const belief *track, double time) { return track->modes && time - track->time <= MAX_GAP; }

PORTABLE bool is_valid_belief(const belief *track) {
    bool is_valid = true;
    for (int m = 0; m < track->modes; m++)
        is_valid &= has_valid_covariance(&track->states[m]) && track->weights[m] > 0;
    return is_valid;
}

/* Returns the one Gaussian that has the mean and covariance of a mixture. The weights must add up to 1. */
PORTABLE gaussian moment_match(const gaussian *components, const double *weights, int count, int dims) {
    gaussian sum = {0};
    /* The means are summed as offsets from the first, so that no digits are lost far from the origin. */
    for (int k = 1; k < count; k++) {
        FOR_DIMS (i, 0, dims) {
            sum.mean[i] += weights[k] * (components[k].mean[i] - components[0].mean[i]);
        }
    }
    FOR_DIMS (i, 0, dims) {
        sum.mean[i] += components[0].mean[i];
    }
    for (int k = 0; k < count; k++) {
        FOR_DIMS (i, 0, dims) {
            FOR_DIMS (j, i, dims) {
                double spread = (components[k].mean[i] - sum.mean[i]) * (components[k].mean[j] - sum.mean[j]);
                sum.cov[i][j] += weights[k] * (components[k].cov[i][j] + spread);
            }
        }
    }
    FOR_DIMS (i, 0, dims) {
        FOR_DIMS (j, i, dims) {
            sum.cov[j][i] = sum.cov[i][j];
        }
    }
    return sum;
}

/* Multiplies each weight by its likelihood exp(-mahalanobis2 / 2), and normalises the weights. Returns -2 times the
 * logarithm of their sum before normalising. For a single weight of 1, that is its squared Mahalanobis distance. */
static inline double apply_likelihoods(double *weights, const double *mahalanobis2, int count) {
    double smallest = INFINITY;
    for (int m = 0; m < count; m++)
        smallest = min_double(mahalanobis2[m], smallest);
    for (int m = 0; m < count; m++)
        weights[m] *= exponential((float)max_double((smallest - mahalanobis2[m]) / 2, -MAX_EXPONENT));
    double sum = 0;
    for (int m = 0; m < count; m++)
        sum += weights[m];
    for (int m = 0; m < count; m++)
        weights[m] = max_double(weights[m] / sum, MIN_WEIGHT);
    return smallest - 2 * logarithm((float)max_double(sum, MIN_WEIGHT));
}

#endif
