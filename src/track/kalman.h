/* The Kalman filter's predict and update steps, for a state whose position is measured.
 *
 * A parameter `dims` says how many elements of the state are in use. It is a constant wherever these functions are
 * inlined. So their loops unroll, and a loop over many tracks can vectorise. */
#ifndef RELIEF_TRACK_KALMAN_H
#define RELIEF_TRACK_KALMAN_H

#include "base/portable.h"

/* The elements of the state, in metres, m/s and rad/s. */
enum { X, Y, VX, VY, TURN_RATE };

/* How many of them hold the position, a constant-velocity (CV) model, and a coordinated-turn (CT) model. */
enum { POSITION_DIMS = 2, CV_DIMS = 4, CT_DIMS = 5 };

/* A larger variance can only come from a filter that has diverged. Products of four such variances are still finite. */
#define MAX_VARIANCE 1e70

typedef struct gaussian {
    double mean[CT_DIMS];
    double cov[CT_DIMS][CT_DIMS];
} gaussian;

/* A symmetric 2 x 2 matrix. */
typedef struct symmetric2 {
    double xx, xy, yy;
} symmetric2;

/* A measured position with Gaussian noise. */
typedef struct measurement {
    double x, y;
    symmetric2 noise; /* the covariance R */
} measurement;

/* The difference between a measurement and the prediction. */
typedef struct innovation {
    double x, y;
    symmetric2 information; /* the inverse of the innovation covariance S */
    double determinant;     /* of `information` */
    double mahalanobis2;    /* the squared Mahalanobis distance, or normalised innovation squared */
} innovation;

/* An unrolled loop over the state's elements from `first` up to, but not including, `end`. */
#define FOR_DIMS(i, first, end) UNROLLED for (int i = first; i < (end); i++)

PORTABLE void set_covariance(gaussian *state, int i, int j, double value) {
    state->cov[j][i] = value;
    state->cov[i][j] = value;
}

PORTABLE double determinant(symmetric2 matrix) { return matrix.xx * matrix.yy - matrix.xy * matrix.xy; }

PORTABLE void copy_cv_state(gaussian *to, const gaussian *from) {
    FOR_DIMS (i, 0, CV_DIMS) {
        to->mean[i] = from->mean[i];
        FOR_DIMS (j, i, CV_DIMS) {
            set_covariance(to, i, j, from->cov[i][j]);
        }
    }
}

/* Rounding can ruin a covariance whose elements differ by about sixteen orders of magnitude. This detects that. */
PORTABLE bool has_valid_covariance(const gaussian *state) {
    bool is_valid = true;
    FOR_DIMS (i, 0, CV_DIMS) {
        is_valid &= (state->cov[i][i] >= 0) & (state->cov[i][i] < MAX_VARIANCE);
    }
    return is_valid;
}

/* The covariance with variance `along` in the direction (x, y), and variance `across` at a right angle to it. Both are
 * multiplied by the squared length of (x, y). */
PORTABLE symmetric2 oriented_covariance(double x, double y, double along, double across) {
    return (symmetric2){along * (x * x) + across * (y * y), (along - across) * (x * y),
                        along * (y * y) + across * (x * x)};
}

/* Adds the process noise Q of continuous white acceleration over `dt` seconds. Its density is in m^2/s^3. */
PORTABLE void add_process_noise(gaussian *state, symmetric2 density, double dt) {
    const double elements[2][2] = {{density.xx, density.xy}, {density.xy, density.yy}};
    double position_gain = dt * dt * dt * (1.0 / 3);
    double cross_gain = dt * dt / 2;
    FOR_DIMS (i, 0, 2) {
        FOR_DIMS (j, 0, 2) {
            double q = elements[i][j];
            state->cov[X + i][X + j] += q * position_gain;
            state->cov[VX + i][VX + j] += q * dt;
            set_covariance(state, X + i, VX + j, state->cov[X + i][VX + j] + q * cross_gain);
        }
    }
}

/* Moves the state at constant velocity: x = F x, and P = F P F'. */
PORTABLE void predict_cv(gaussian *state, double dt) {
    FOR_DIMS (i, 0, 2) {
        state->mean[X + i] += dt * state->mean[VX + i];
        FOR_DIMS (j, i, 2) {
            double rate = (state->cov[X + i][VX + j] + state->cov[X + j][VX + i]) + dt * state->cov[VX + i][VX + j];
            set_covariance(state, X + i, X + j, state->cov[X + i][X + j] + dt * rate);
        }
    }
    FOR_DIMS (i, 0, 2) {
        FOR_DIMS (j, 0, 2) {
            set_covariance(state, X + i, VX + j, state->cov[X + i][VX + j] + dt * state->cov[VX + i][VX + j]);
        }
    }
}

PORTABLE innovation innovation_of(const gaussian *state, measurement measured) {
    symmetric2 cov = {state->cov[X][X] + measured.noise.xx, state->cov[X][Y] + measured.noise.xy,
                      state->cov[Y][Y] + measured.noise.yy};
    double x = measured.x - state->mean[X];
    double y = measured.y - state->mean[Y];
    double scale = 1 / determinant(cov);
    return (innovation){.x = x,
                        .y = y,
                        .information = {scale * cov.yy, scale * -cov.xy, scale * cov.xx},
                        .determinant = scale,
                        .mahalanobis2 = scale * (cov.yy * x * x - 2 * cov.xy * x * y + cov.xx * y * y)};
}

PORTABLE void kalman_update(gaussian *state, measurement measured, innovation residual, int dims) {
    double cov_with_x[CT_DIMS];
    double cov_with_y[CT_DIMS];
    FOR_DIMS (i, 0, dims) {
        cov_with_x[i] = state->cov[X][i];
        cov_with_y[i] = state->cov[Y][i];
    }
    FOR_DIMS (j, 0, dims) {
        double gain_x = cov_with_x[j] * residual.information.xx + cov_with_y[j] * residual.information.xy;
        double gain_y = cov_with_x[j] * residual.information.xy + cov_with_y[j] * residual.information.yy;
        state->mean[j] += gain_x * residual.x + gain_y * residual.y;

        /* In the position's rows, P - K H P equals K R. That form has no subtraction, so it stays accurate when P is
         * huge after a long gap. */
        set_covariance(state, X, j, gain_x * measured.noise.xx + gain_y * measured.noise.xy);
        if (j >= Y) set_covariance(state, Y, j, gain_x * measured.noise.xy + gain_y * measured.noise.yy);
        FOR_DIMS (i, VX, dims) {
            double reduction = gain_x * cov_with_x[i] + gain_y * cov_with_y[i];
            if (i <= j) set_covariance(state, i, j, state->cov[i][j] - reduction);
        }
    }
}

#endif
