/* The IMM filter: its table of motion modes, the mixing between them, and their predict and update steps. */
#include "track/imm.h"

typedef struct motion_mode {
    double entry;        /* the probability that this mode comes next, when any mode ends */
    double sojourn;      /* seconds that it lasts on average */
    double noise;        /* m^2/s^3: the density of white acceleration, at any speed */
    double lateral;      /* 1/s: times the squared speed, this is more acceleration noise across the path */
    double longitudinal; /* 1/s: the same, along the path */
    double turn_rate;    /* rad/s: the mean turn rate when the mode begins */
    double turn_sigma;   /* rad/s: the standard deviation of that rate; 0 for a mode that does not turn */
    double turn_noise;   /* rad^2/s^3: the density of white noise in the turn rate */
} motion_mode;

/* Most of the noise grows with speed, so one table serves both a walker and an aircraft. The figures are rounded from a
 * fit to simulated vehicles of many kinds. Each right turn must directly follow its left turn. */
// clang-format off
static const motion_mode motion_modes[MODES] = {
    /* entry  sojourn  noise  lateral  longitudinal  turn_rate  turn_sigma  turn_noise */
    {0.41,    20,      1e-6,  3e-7,    3e-7,         0,         0,          0},     /* cruising */
    {0.16,    10,      5e-5,  1e-5,    3e-5,         0.38,      0.17,       2e-5},  /* a steady left turn */
    {0.16,    10,      5e-5,  1e-5,    3e-5,         -0.38,     0.17,       2e-5},  /* a steady right turn */
    {0.075,   8,       0.1,   2e-4,    2e-3,         0.8,       0.4,        2e-3},  /* a hard left turn */
    {0.075,   8,       0.1,   2e-4,    2e-3,         -0.8,      0.4,        2e-3},  /* a hard right turn */
    {0.085,   6,       1e-3,  2e-5,    0.02,         0,         0,          0},     /* changing speed */
    {0.03,    16,      1,     5e-3,    0.1,          0,         0,          0},     /* stopping and starting */
    {0.005,   4,       30,    0.4,     0.4,          0,         0,          0},     /* dodging */
};
// clang-format on

#define HALF_RATE_INTERVAL 0.3 /* seconds between readings at which the table's clock runs at half speed */
#define INTERVAL_GAIN 0.1      /* the usual interval is a moving average over about ten readings */
#define MAX_INTERVAL_RATIO 4   /* a longer gap counts as this many usual intervals, so that a dropout changes little */
#define MIN_DT 1e-12           /* seconds; readings that are closer than this have the same time */
#define SMALL_TURN 1e-3        /* radians; below this the exact formulas lose digits, so their series are used */

static bool is_turning(int mode) { return motion_modes[mode].turn_sigma > 0; }

/* This is proportional to the fraction of the time that a target spends in the mode. */
static double stationary_weight(int mode) { return motion_modes[mode].entry * motion_modes[mode].sojourn; }

/* The rate of the table's clock. A target that is read seldom, such as a ship, is assumed to manoeuvre slowly. */
static double time_scale_of(const belief *track) { return HALF_RATE_INTERVAL / (HALF_RATE_INTERVAL + track->interval); }

int relief_imm_mode_dims(int mode) { return is_turning(mode) ? CT_DIMS : CV_DIMS; }

int relief_imm_reversed_mode(int mode) {
    return mode + (motion_modes[mode].turn_rate > 0) - (motion_modes[mode].turn_rate < 0);
}

double relief_imm_mode_prior(const belief *track, int mode) {
    return stationary_weight(mode) / (is_turning(mode) ? time_scale_of(track) * motion_modes[mode].turn_sigma : 1);
}

static void reset_turn_rate(gaussian *state, int mode, double time_scale) {
    double sigma = time_scale * motion_modes[mode].turn_sigma;
    state->mean[TURN_RATE] = time_scale * motion_modes[mode].turn_rate;
    state->cov[TURN_RATE][TURN_RATE] = sigma * sigma;
}

static void reset_turn_rates(belief *track) {
    for (int m = 0; m < MODES; m++)
        reset_turn_rate(&track->states[m], m, time_scale_of(track));
}

void relief_imm_start(belief *track) {
    double total = 0;
    for (int m = 0; m < MODES; m++)
        total += stationary_weight(m);
    for (int m = 0; m < MODES; m++) {
        track->states[m] = track->states[0];
        track->weights[m] = stationary_weight(m) / total;
    }
    track->modes = MODES;
    track->interval = 0;
    reset_turn_rates(track);
}

/* This is moment_match for two components, in place. Copying them first would take as long as the arithmetic. */
PORTABLE void mix_with(gaussian *own, double own_weight, const gaussian *other, double other_weight, int dims) {
    double own_offset[CT_DIMS];
    double other_offset[CT_DIMS];
    FOR_DIMS (i, 0, dims) {
        double mean = other_weight * (other->mean[i] - own->mean[i]) + own->mean[i];
        own_offset[i] = own->mean[i] - mean;
        other_offset[i] = other->mean[i] - mean;
        own->mean[i] = mean;
    }
    FOR_DIMS (i, 0, dims) {
        FOR_DIMS (j, i, dims) {
            set_covariance(own, i, j,
                           own_weight * (own->cov[i][j] + own_offset[i] * own_offset[j]) +
                               other_weight * (other->cov[i][j] + other_offset[i] * other_offset[j]));
        }
    }
}

/* The IMM's mixing step. The next mode does not depend on the one that has ended. So the probability that leaves each
 * mode goes into one pool, and each mode mixes with that pool alone. The cost is linear in the number of modes. */
static void mix_modes(belief *track, double dt, double time_scale) {
    double leaving[MODES];
    double pool_weight = 0;
    for (int m = 0; m < MODES; m++) {
        double odds_of_leaving = time_scale * dt / motion_modes[m].sojourn;
        track->weights[m] /= 1 + odds_of_leaving;
        leaving[m] = track->weights[m] * odds_of_leaving;
        pool_weight += leaving[m];
    }
    for (int m = 0; m < MODES; m++)
        leaving[m] /= pool_weight;

    gaussian pool = moment_match(track->states, leaving, MODES, CV_DIMS);
    for (int m = 0; m < MODES; m++) {
        double entering = pool_weight * motion_modes[m].entry;
        double total = track->weights[m] + entering;
        reset_turn_rate(&pool, m, time_scale);
        /* Two calls, so that each is compiled for a constant size. */
        if (is_turning(m))
            mix_with(&track->states[m], track->weights[m] / total, &pool, entering / total, CT_DIMS);
        else
            mix_with(&track->states[m], track->weights[m] / total, &pool, entering / total, CV_DIMS);
        track->weights[m] = total;
    }
}

/* The chord of an arc of unit length, and its derivatives by the angle that the arc turns through. */
typedef struct chord {
    double ahead, left;
    double d_ahead, d_left;
} chord;

static chord chord_of(double angle, unit_vector turn) {
    if (fabs(angle) < SMALL_TURN) return (chord){1 - angle * angle / 6, angle / 2, -angle / 3, 0.5};
    double ahead = turn.y / angle;
    double left = (1 - turn.x) / angle;
    return (chord){ahead, left, (turn.x - ahead) / angle, (turn.y - left) / angle};
}

/* Moves the state along a circle, at constant speed and turn rate: x = f(x), and P = F P F'. */
static void predict_ct(gaussian *state, double dt, unit_vector turn) {
    double vx = state->mean[VX];
    double vy = state->mean[VY];
    double angle = state->mean[TURN_RATE] * dt;
    chord arc = chord_of(angle, turn);
    state->mean[X] += dt * (arc.ahead * vx - arc.left * vy);
    state->mean[Y] += dt * (arc.left * vx + arc.ahead * vy);
    state->mean[VX] = turn.x * vx - turn.y * vy;
    state->mean[VY] = turn.y * vx + turn.x * vy;

    /* These are the columns of the Jacobian F for vx, vy and the turn rate. The rest of F is the identity. */
    const double jacobian[CV_DIMS][3] = {
        {dt * arc.ahead, -dt * arc.left, dt * dt * (arc.d_ahead * vx - arc.d_left * vy)},
        {dt * arc.left, dt * arc.ahead, dt * dt * (arc.d_left * vx + arc.d_ahead * vy)},
        {turn.x, -turn.y, -dt * state->mean[VY]},
        {turn.y, turn.x, dt * state->mean[VX]}};
    double product[CV_DIMS][CT_DIMS]; /* F P */
    FOR_DIMS (i, 0, CV_DIMS) {
        FOR_DIMS (j, 0, CT_DIMS) {
            product[i][j] = (i < POSITION_DIMS ? state->cov[i][j] : 0) + jacobian[i][0] * state->cov[VX][j] +
                            jacobian[i][1] * state->cov[VY][j] + jacobian[i][2] * state->cov[TURN_RATE][j];
        }
    }
    FOR_DIMS (i, 0, CV_DIMS) {
        set_covariance(state, i, TURN_RATE, product[i][TURN_RATE]);
        FOR_DIMS (j, i, CV_DIMS) {
            double value = (j < POSITION_DIMS ? product[i][j] : 0) + jacobian[j][0] * product[i][VX] +
                           jacobian[j][1] * product[i][VY] + jacobian[j][2] * product[i][TURN_RATE];
            set_covariance(state, i, j, value);
        }
    }
}

static void update_interval(belief *track, double dt) {
    if (track->interval > 0) {
        track->interval += INTERVAL_GAIN * (min_double(dt, MAX_INTERVAL_RATIO * track->interval) - track->interval);
    } else {
        track->interval = dt;
        reset_turn_rates(track);
    }
}

void relief_imm_predict(belief *track, double dt) {
    if (dt < MIN_DT) return;
    update_interval(track, dt);
    double time_scale = time_scale_of(track);
    mix_modes(track, dt, time_scale);
    /* Each sine is a long chain of operations. In a loop of their own, the chains overlap. */
    unit_vector turns[MODES] = {0};
    UNROLLED for (int m = 0; m < MODES; m++) {
        if (is_turning(m)) turns[m] = unit_vector_at(track->states[m].mean[TURN_RATE] * dt);
    }
    for (int m = 0; m < MODES; m++) {
        const motion_mode *mode = &motion_modes[m];
        gaussian *state = &track->states[m];
        if (is_turning(m))
            predict_ct(state, dt, turns[m]);
        else
            predict_cv(state, dt);
        symmetric2 density = oriented_covariance(state->mean[VX], state->mean[VY], time_scale * mode->longitudinal,
                                                 time_scale * mode->lateral);
        double isotropic = time_scale * time_scale * mode->noise;
        add_process_noise(state, (symmetric2){density.xx + isotropic, density.xy, density.yy + isotropic}, dt);
        state->cov[TURN_RATE][TURN_RATE] += time_scale * time_scale * time_scale * mode->turn_noise * dt;
    }
}

/* Linearises at the prediction or at the reading, whichever has the more certain bearing. */
static measurement linearise(const belief *track, const filter_params *params, const relief_reading *reading) {
    gaussian predicted = moment_match(track->states, track->weights, MODES, POSITION_DIMS);
    double x = predicted.mean[X] - reading->sensor_x;
    double y = predicted.mean[Y] - reading->sensor_y;
    double range2 = x * x + y * y;
    double bearing_variance =
        (predicted.cov[X][X] * y * y - 2 * predicted.cov[X][Y] * x * y + predicted.cov[Y][Y] * x * x) /
        (range2 * range2);
    if (!has_bearing(&predicted, reading) || bearing_variance > params->bearing_variance)
        return linearise_at_reading(reading, params->range_variance, params->bearing_variance);
    double range_variance = params->range_variance + linearisation_variance(range2, bearing_variance);
    return linearise_at_prediction(&predicted, reading, range_variance, params->bearing_variance);
}

/* The gate compares the likelihood of the whole mixture with its peak. For one Gaussian that is the usual gate. */
bool relief_imm_update(belief *track, const filter_params *params, const relief_reading *reading) {
    measurement measured = linearise(track, params, reading);
    innovation residuals[MODES];
    double weights[MODES];
    double mahalanobis2[MODES];
    double peak = 0;
    for (int m = 0; m < MODES; m++) {
        residuals[m] = innovation_of(&track->states[m], measured);
        mahalanobis2[m] = residuals[m].mahalanobis2;
        weights[m] = track->weights[m] * sqrt(residuals[m].determinant);
        peak += weights[m];
    }
    if (!isfinite(peak)) return false;
    for (int m = 0; m < MODES; m++)
        weights[m] /= peak;
    if (!(apply_likelihoods(weights, mahalanobis2, MODES) <= params->gate2)) return false;

    for (int m = 0; m < MODES; m++) {
        track->weights[m] = weights[m];
        if (is_turning(m))
            kalman_update(&track->states[m], measured, residuals[m], CT_DIMS);
        else
            kalman_update(&track->states[m], measured, residuals[m], CV_DIMS);
    }
    return true;
}
