/* What is believed of a vehicle: a Gaussian for each way that it may be moving, and how likely each way is. */
#ifndef RELIEF_TRACK_BELIEF_H
#define RELIEF_TRACK_BELIEF_H

#include "track/ekf.h"

enum { MODES = 8 };

typedef struct belief {
    double time;
    double interval; /* the usual seconds between readings; 0 until it is known */
    size_t age;      /* how many readings it has taken */
    int modes;       /* 1 for the textbook filter, and 0 before the track starts */
    double weights[MODES];
    gaussian given[MODES];
} belief;

PORTABLE bool is_within_reach(const belief *b, double time) { return b->modes && time - b->time <= LONGEST_GAP; }

PORTABLE bool all_intact(const belief *b) {
    bool intact = true;
    for (int m = 0; m < b->modes; m++)
        intact &= is_intact(&b->given[m]) && b->weights[m] > 0;
    return intact;
}

/* The one Gaussian with the mean and covariance of a weighted sum of them. The weights add up to 1. */
PORTABLE gaussian merged(const gaussian *each, const double *weights, int count, int parts) {
    gaussian sum = {0};
    /* Summed as offsets from the first, so that far from the origin no digits are lost. */
    for (int k = 1; k < count; k++)
        EACH_PART(i, 0, parts) sum.mean[i] += weights[k] * (each[k].mean[i] - each[0].mean[i]);
    EACH_PART(i, 0, parts) sum.mean[i] += each[0].mean[i];
    for (int k = 0; k < count; k++)
        EACH_PART(i, 0, parts)
    EACH_PART(j, i, parts)
    sum.cov[i][j] +=
        weights[k] * (each[k].cov[i][j] + (each[k].mean[i] - sum.mean[i]) * (each[k].mean[j] - sum.mean[j]));
    EACH_PART(i, 0, parts) EACH_PART(j, i, parts) sum.cov[j][i] = sum.cov[i][j];
    return sum;
}

/* Turns each weight w into w exp(-squared_sigmas / 2), scaled so that they add up to 1. Returns the logarithm of
 * what they added up to before that, times -2: for a single weight of 1, just its squared sigmas. */
double relief_reweigh(double *weights, const double *squared_sigmas, int count);

/* ---- The interacting multiple-model filter ---- */

/* How many parts of the state a mode uses. */
int relief_mode_parts(int mode);

/* The mode that it looks like when time runs backwards. */
int relief_mode_reversed(int mode);

/* How likely it is before any reading, as a density over its turn rate if it has one. */
double relief_mode_prior(const belief *b, int mode);

/* Spreads `b->given[0]` over all the modes. */
void relief_imm_start(belief *b);
void relief_imm_predict(belief *b, double dt);

/* False, with nothing changed, if the reading is wild. */
bool relief_imm_correct(belief *b, const tuning *t, const relief_reading *reading);

#endif
