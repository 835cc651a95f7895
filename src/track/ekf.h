/* The textbook extended Kalman filter's step, for one tracker and for each lane of a batch. */
#ifndef RELIEF_TRACK_EKF_H
#define RELIEF_TRACK_EKF_H

#include "track/polar.h"

#define LONGEST_GAP 1e6 /* seconds, after which a track starts again */

/* The settings, in the form that the arithmetic wants. */
typedef struct tuning {
    relief_track_model model;
    double range_variance, bearing_variance, speed_variance, process_noise, squared_gate;
    size_t lost_after;
} tuning;

PORTABLE void describe(const gaussian *g, double time, relief_reading_use use, relief_estimate *estimate) {
    estimate->time = time, estimate->use = use;
    estimate->x = g->mean[X], estimate->y = g->mean[Y], estimate->vx = g->mean[VX], estimate->vy = g->mean[VY];
    EACH_PART(i, 0, STRAIGHT_PARTS) EACH_PART(j, 0, STRAIGHT_PARTS) estimate->covariance[i][j] = g->cov[i][j];
}

PORTABLE void ekf_predict(gaussian *g, const tuning *t, double dt) {
    move_straight(g, dt);
    add_acceleration(g, (spread){t->process_noise, 0, t->process_noise}, dt);
}

PORTABLE bool is_inside_gate(surprise s, const tuning *t) {
    return (s.squared_sigmas <= t->squared_gate) & (s.concentration > 0);
}

/* The usual step, with no branch. It is false, and `g` is of no use, for a reading that is wild or needs other care. */
PORTABLE bool ekf_usual_step(gaussian *g, const tuning *t, const relief_reading *r, double dt) {
    ekf_predict(g, t, dt);
    fix f = fix_at_prediction(g, r, t->range_variance, t->bearing_variance);
    surprise s = surprise_at(g, f);
    bool usual = (dt <= LONGEST_GAP) & has_bearing(g, r) & is_inside_gate(s, t);
    correct(g, f, s, STRAIGHT_PARTS);
    return usual & is_intact(g);
}

#endif
