/* The interacting multiple-model filter (Blom and Bar-Shalom, 1988). */
#include "base/elementary.h"
#include "track/belief.h"

typedef struct way_of_moving {
    double entry;                 /* its chance of being the next, when any mode ends */
    double seconds;               /* how long it lasts on average */
    double jostle;                /* m^2/s^3: white acceleration at any speed */
    double swerve, surge;         /* 1/s: more of it across the path and along it, times the speed squared */
    double turn_rate, turn_sigma; /* rad/s: the mean and standard deviation that it begins with */
    double turn_drift;            /* rad^2/s^3: white noise in that rate */
} way_of_moving;

/* Most of the noise grows with speed, so one table serves a walker and an aircraft. The figures are rounded from a fit
 * to simulated vehicles of many kinds. */
// clang-format off
static const way_of_moving ways[MODES] = {
    /* entry  seconds  jostle  swerve  surge  turn_rate  turn_sigma  turn_drift */
    {0.41,    20,      1e-6,   3e-7,   3e-7,  0,         0,          0},     /* cruising */
    {0.16,    10,      5e-5,   1e-5,   3e-5,  0.38,      0.17,       2e-5},  /* a steady turn to the left */
    {0.16,    10,      5e-5,   1e-5,   3e-5,  -0.38,     0.17,       2e-5},  /* and to the right */
    {0.075,   8,       0.1,    2e-4,   2e-3,  0.8,       0.4,        2e-3},  /* a hard turn to the left */
    {0.075,   8,       0.1,    2e-4,   2e-3,  -0.8,      0.4,        2e-3},  /* and to the right */
    {0.085,   6,       1e-3,   2e-5,   0.02,  0,         0,          0},     /* changing speed */
    {0.03,    16,      1,      5e-3,   0.1,   0,         0,          0},     /* stopping and starting */
    {0.005,   4,       30,     0.4,    0.4,   0,         0,          0},     /* dodging */
};
// clang-format on

#define BRISK_INTERVAL 0.3 /* seconds between readings at which the table runs at half speed */
#define INSTANT 1e-12      /* seconds: readings this close share a time */
#define LEAST_WEIGHT 1e-30 /* so that no mode dies out, and no product of two underflows */

static bool turns(int mode) { return ways[mode].turn_sigma > 0; }
static double share_of_time(int mode) { return ways[mode].entry * ways[mode].seconds; }

/* How fast the table's clock runs. A vehicle that is read seldom, like a ship, is taken to manoeuvre slowly. */
static double tempo_of(const belief *b) { return BRISK_INTERVAL / (BRISK_INTERVAL + b->interval); }

int relief_mode_parts(int mode) { return turns(mode) ? TURNING_PARTS : STRAIGHT_PARTS; }
int relief_mode_reversed(int mode) { return mode + (ways[mode].turn_rate > 0) - (ways[mode].turn_rate < 0); }

double relief_mode_prior(const belief *b, int mode) {
    return share_of_time(mode) / (turns(mode) ? tempo_of(b) * ways[mode].turn_sigma : 1);
}

double relief_reweigh(double *weights, const double *squared_sigmas, int count) {
    double least = INFINITY, sum = 0;
    for (int m = 0; m < count; m++)
        least = min_double(squared_sigmas[m], least);
    for (int m = 0; m < count; m++)
        weights[m] *= exponential((float)max_double((least - squared_sigmas[m]) / 2, -80));
    for (int m = 0; m < count; m++)
        sum += weights[m];
    for (int m = 0; m < count; m++)
        weights[m] = max_double(weights[m] / sum, LEAST_WEIGHT);
    return least - 2 * logarithm((float)max_double(sum, LEAST_WEIGHT));
}

static void begin_turn(gaussian *g, int mode, double tempo) {
    double sigma = tempo * ways[mode].turn_sigma;
    g->mean[TURN_RATE] = tempo * ways[mode].turn_rate, g->cov[TURN_RATE][TURN_RATE] = sigma * sigma;
}

static void begin_all_turns(belief *b) {
    for (int m = 0; m < MODES; m++)
        begin_turn(&b->given[m], m, tempo_of(b));
}

void relief_imm_start(belief *b) {
    double total = 0;
    for (int m = 0; m < MODES; m++)
        total += share_of_time(m);
    for (int m = 0; m < MODES; m++)
        b->given[m] = b->given[0], b->weights[m] = share_of_time(m) / total;
    b->modes = MODES, b->interval = 0;
    begin_all_turns(b);
}

/* Which mode comes next does not depend on which has ended. So all that ends goes into one pool, and each mode is
 * mixed with that alone, and not with every other. */
static void interact(belief *b, double dt, double tempo) {
    double ending[MODES], ended = 0;
    for (int m = 0; m < MODES; m++) {
        double odds = tempo * dt / ways[m].seconds;
        b->weights[m] /= 1 + odds;
        ended += ending[m] = b->weights[m] * odds;
    }
    for (int m = 0; m < MODES; m++)
        ending[m] /= ended;
    gaussian pair[2];
    pair[1] = merged(b->given, ending, MODES, STRAIGHT_PARTS);
    for (int m = 0; m < MODES; m++) {
        double beginning = ended * ways[m].entry, total = b->weights[m] + beginning;
        double shares[2] = {b->weights[m] / total, beginning / total};
        pair[0] = b->given[m];
        begin_turn(&pair[1], m, tempo);
        b->given[m] = turns(m) ? merged(pair, shares, 2, TURNING_PARTS) : merged(pair, shares, 2, STRAIGHT_PARTS);
        b->weights[m] = total;
    }
}

static void move_turning(gaussian *g, double dt) {
    double vx = g->mean[VX], vy = g->mean[VY], angle = g->mean[TURN_RATE] * dt;
    unit_vector u = towards(angle);
    /* The chord ahead and aside, for each metre along the arc, and how each changes with the angle. */
    bool slight = fabs(angle) < 1e-3;
    double ahead = slight ? 1 - angle * angle / 6 : u.y / angle, aside = slight ? angle / 2 : (1 - u.x) / angle;
    double d_ahead = slight ? -angle / 3 : (u.x - ahead) / angle, d_aside = slight ? 0.5 : (u.y - aside) / angle;
    g->mean[X] += dt * (ahead * vx - aside * vy), g->mean[Y] += dt * (aside * vx + ahead * vy);
    g->mean[VX] = u.x * vx - u.y * vy, g->mean[VY] = u.y * vx + u.x * vy;

    /* The Jacobian's columns for vx, vy and the turn rate. */
    const double by[TURN_RATE][3] = {{dt * ahead, -dt * aside, dt * dt * (d_ahead * vx - d_aside * vy)},
                                     {dt * aside, dt * ahead, dt * dt * (d_aside * vx + d_ahead * vy)},
                                     {u.x, -u.y, -dt * g->mean[VY]},
                                     {u.y, u.x, dt * g->mean[VX]}};
    double half[TURN_RATE][TURNING_PARTS];
    EACH_PART(i, 0, TURN_RATE)
    EACH_PART(j, 0, TURNING_PARTS)
    half[i][j] = (i < VX ? g->cov[i][j] : 0) + by[i][0] * g->cov[VX][j] + by[i][1] * g->cov[VY][j] +
                 by[i][2] * g->cov[TURN_RATE][j];
    EACH_PART(i, 0, TURN_RATE) {
        set_covariance(g, i, TURN_RATE, half[i][TURN_RATE]);
        EACH_PART(j, i, TURN_RATE)
        set_covariance(g, i, j,
                       (j < VX ? half[i][j] : 0) + by[j][0] * half[i][VX] + by[j][1] * half[i][VY] +
                           by[j][2] * half[i][TURN_RATE]);
    }
}

void relief_imm_predict(belief *b, double dt) {
    if (dt < INSTANT) return;
    if (b->interval > 0)
        b->interval += 0.1 * (min_double(dt, 4 * b->interval) - b->interval); /* a gap counts little */
    else
        b->interval = dt, begin_all_turns(b);
    double tempo = tempo_of(b);
    interact(b, dt, tempo);
    for (int m = 0; m < MODES; m++) {
        gaussian *g = &b->given[m];
        if (turns(m))
            move_turning(g, dt);
        else
            move_straight(g, dt);
        spread density = spread_along(g->mean[VX], g->mean[VY], tempo * ways[m].surge, tempo * ways[m].swerve);
        double jostle = tempo * tempo * ways[m].jostle;
        add_acceleration(g, (spread){density.xx + jostle, density.xy, density.yy + jostle}, dt);
        g->cov[TURN_RATE][TURN_RATE] += tempo * tempo * tempo * ways[m].turn_drift * dt;
    }
}

/* Straightened at the prediction or at the reading: whichever knows the bearing better. */
static fix best_fix(const belief *b, const tuning *t, const relief_reading *r) {
    gaussian all = merged(b->given, b->weights, MODES, VX);
    double x = all.mean[X] - r->sensor_x, y = all.mean[Y] - r->sensor_y, square = x * x + y * y;
    double bearing_variance =
        (all.cov[X][X] * y * y - 2 * all.cov[X][Y] * x * y + all.cov[Y][Y] * x * x) / (square * square);
    if (!has_bearing(&all, r) || bearing_variance > t->bearing_variance)
        return fix_at_reading(r, t->range_variance, t->bearing_variance);
    return fix_at_prediction(&all, r, t->range_variance + variance_of_curve(square, bearing_variance),
                             t->bearing_variance);
}

/* The gate is on the density of the whole mixture, against its peak. For one Gaussian that is the usual gate. */
bool relief_imm_correct(belief *b, const tuning *t, const relief_reading *reading) {
    fix f = best_fix(b, t, reading);
    surprise each[MODES];
    double weights[MODES], squared_sigmas[MODES], peak = 0;
    for (int m = 0; m < MODES; m++) {
        each[m] = surprise_at(&b->given[m], f);
        squared_sigmas[m] = each[m].squared_sigmas;
        peak += weights[m] = b->weights[m] * sqrt(each[m].concentration);
    }
    for (int m = 0; m < MODES; m++)
        weights[m] /= peak;
    if (!isfinite(peak) || !(relief_reweigh(weights, squared_sigmas, MODES) <= t->squared_gate)) return false;
    for (int m = 0; m < MODES; m++) {
        b->weights[m] = weights[m];
        if (turns(m))
            correct(&b->given[m], f, each[m], TURNING_PARTS);
        else
            correct(&b->given[m], f, each[m], STRAIGHT_PARTS);
    }
    return true;
}
