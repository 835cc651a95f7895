/* The Kalman filter's two steps, for a state whose position is measured. `parts` is how much of the state is in use.
 * It is a constant wherever these are inlined, so their loops unroll and a loop over tracks can vectorise. */
#ifndef RELIEF_TRACK_KALMAN_H
#define RELIEF_TRACK_KALMAN_H

#include "base/portable.h"

enum { X, Y, VX, VY, TURN_RATE };
enum { STRAIGHT_PARTS = 4, TURNING_PARTS = 5 };

typedef struct gaussian {
    double mean[TURNING_PARTS], cov[TURNING_PARTS][TURNING_PARTS];
} gaussian;

/* A symmetric 2 x 2 matrix. */
typedef struct spread {
    double xx, xy, yy;
} spread;

/* A reading, restated as a position with Gaussian noise. */
typedef struct fix {
    double x, y;
    spread noise;
} fix;

#define EACH_PART(i, first, parts) UNROLLED for (int i = first; i < (parts); i++)

PORTABLE void set_covariance(gaussian *g, int i, int j, double value) { g->cov[i][j] = g->cov[j][i] = value; }
PORTABLE double determinant(spread s) { return s.xx * s.yy - s.xy * s.xy; }

PORTABLE void copy_straight(gaussian *to, const gaussian *from) {
    EACH_PART(i, 0, STRAIGHT_PARTS) {
        to->mean[i] = from->mean[i];
        EACH_PART(j, i, STRAIGHT_PARTS) set_covariance(to, i, j, from->cov[i][j]);
    }
}

/* Rounding can ruin a covariance whose sizes differ by some sixteen orders. This is false once it has. */
PORTABLE bool is_intact(const gaussian *g) {
    bool intact = true;
    EACH_PART(i, 0, STRAIGHT_PARTS) intact &= (g->cov[i][i] >= 0) & (g->cov[i][i] < 1e70);
    return intact;
}

/* `along` in the direction (x, y), and `across` at a right angle to it; both are multiplied by its squared length. */
PORTABLE spread spread_along(double x, double y, double along, double across) {
    return (spread){along * (x * x) + across * (y * y), (along - across) * (x * y), along * (y * y) + across * (x * x)};
}

/* What white acceleration of this density does in `dt`. */
PORTABLE void add_acceleration(gaussian *g, spread density, double dt) {
    double position = dt * dt * dt * (1.0 / 3), both = dt * dt / 2;
    EACH_PART(i, 0, 2) EACH_PART(j, 0, 2) {
        double q = i != j ? density.xy : i == X ? density.xx : density.yy;
        g->cov[X + i][X + j] += q * position, g->cov[VX + i][VX + j] += q * dt;
        set_covariance(g, X + i, VX + j, g->cov[X + i][VX + j] + q * both);
    }
}

PORTABLE void move_straight(gaussian *g, double dt) {
    EACH_PART(i, 0, 2) {
        g->mean[X + i] += dt * g->mean[VX + i];
        EACH_PART(j, i, 2)
        set_covariance(g, X + i, X + j,
                       g->cov[X + i][X + j] +
                           dt * ((g->cov[X + i][VX + j] + g->cov[X + j][VX + i]) + dt * g->cov[VX + i][VX + j]));
    }
    EACH_PART(i, 0, 2)
    EACH_PART(j, 0, 2) set_covariance(g, X + i, VX + j, g->cov[X + i][VX + j] + dt * g->cov[VX + i][VX + j]);
}

/* How a fix differs from a prediction. */
typedef struct surprise {
    double x, y;
    spread weight;        /* the inverse of its covariance */
    double concentration; /* the determinant of that */
    double squared_sigmas;
} surprise;

PORTABLE surprise surprise_at(const gaussian *g, fix f) {
    spread sum = {g->cov[X][X] + f.noise.xx, g->cov[X][Y] + f.noise.xy, g->cov[Y][Y] + f.noise.yy};
    double x = f.x - g->mean[X], y = f.y - g->mean[Y], scale = 1 / determinant(sum);
    return (surprise){x,
                      y,
                      {scale * sum.yy, scale * -sum.xy, scale * sum.xx},
                      scale,
                      scale * (sum.yy * x * x - 2 * sum.xy * x * y + sum.xx * y * y)};
}

PORTABLE void correct(gaussian *g, fix f, surprise s, int parts) {
    double with_x[TURNING_PARTS], with_y[TURNING_PARTS];
    EACH_PART(i, 0, parts) with_x[i] = g->cov[X][i], with_y[i] = g->cov[Y][i];
    EACH_PART(j, 0, parts) {
        double gain_x = with_x[j] * s.weight.xx + with_y[j] * s.weight.xy;
        double gain_y = with_x[j] * s.weight.xy + with_y[j] * s.weight.yy;
        g->mean[j] += gain_x * s.x + gain_y * s.y;
        /* For position, P - K H P equals K R. That takes no difference, so a long gap does not cancel it to nothing. */
        set_covariance(g, X, j, gain_x * f.noise.xx + gain_y * f.noise.xy);
        if (j >= Y) set_covariance(g, Y, j, gain_x * f.noise.xy + gain_y * f.noise.yy);
        EACH_PART(i, VX, parts)
        if (i <= j) set_covariance(g, i, j, g->cov[i][j] - (gain_x * with_x[i] + gain_y * with_y[i]));
    }
}

#endif
