/* One step of the extended Kalman filter (EKF) at constant velocity. A single tracker and a batch both use it. */
#ifndef RELIEF_TRACK_EKF_H
#define RELIEF_TRACK_EKF_H

#include "track/polar.h"

#define MAX_GAP 1e6 /* seconds without a reading; after so long a prediction is useless, and the track starts again */

/* The settings of relief_track_config, in the form that the arithmetic uses. */
typedef struct filter_params {
    relief_track_model model;
    double range_variance;   /* m^2 */
    double bearing_variance; /* rad^2 */
    double speed_variance;   /* (m/s)^2, of vx and of vy when a track starts */
    double process_noise;    /* m^2/s^3 */
    double gate2;            /* the largest squared Mahalanobis distance that is accepted */
    double persistent_share; /* NaN if it is to be measured */
    size_t lost_after;
} filter_params;

PORTABLE void write_estimate(const gaussian *state, double time, relief_reading_use use, relief_estimate *estimate) {
    estimate->time = time;
    estimate->use = use;
    estimate->x = state->mean[X];
    estimate->y = state->mean[Y];
    estimate->vx = state->mean[VX];
    estimate->vy = state->mean[VY];
    FOR_DIMS (i, 0, CV_DIMS) {
        FOR_DIMS (j, 0, CV_DIMS) {
            estimate->covariance[i][j] = state->cov[i][j];
        }
    }
}

PORTABLE void ekf_predict(gaussian *state, const filter_params *params, double dt) {
    predict_cv(state, dt);
    add_process_noise(state, (symmetric2){params->process_noise, 0, params->process_noise}, dt);
}

PORTABLE bool is_inside_gate(innovation residual, const filter_params *params) {
    return (residual.mahalanobis2 <= params->gate2) & (residual.determinant > 0);
}

/* The general update. Returns false, and changes nothing, if the reading is an outlier. */
PORTABLE bool ekf_update(gaussian *state, const filter_params *params, const relief_reading *reading) {
    measurement measured =
        has_bearing(state, reading)
            ? linearise_at_prediction(state, reading, params->range_variance, params->bearing_variance)
            : linearise_at_reading(reading, params->range_variance, params->bearing_variance);
    innovation residual = innovation_of(state, measured);
    if (!is_inside_gate(residual, params)) return false;
    kalman_update(state, measured, residual, CV_DIMS);
    return true;
}

/* Predicts and updates without a branch. Returns false for an outlier, or for any other reading that needs the general
 * path. The caller must then discard `state`. */
PORTABLE bool ekf_fast_step(gaussian *state, const filter_params *params, const relief_reading *reading, double dt) {
    ekf_predict(state, params, dt);
    measurement measured = linearise_at_prediction(state, reading, params->range_variance, params->bearing_variance);
    innovation residual = innovation_of(state, measured);
    bool is_ordinary = (dt <= MAX_GAP) & has_bearing(state, reading) & is_inside_gate(residual, params);
    kalman_update(state, measured, residual, CV_DIMS);
    return is_ordinary & has_valid_covariance(state);
}

#endif
