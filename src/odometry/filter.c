/* Predicts the motion, step by step, and corrects it by a fitted path. */
#include "odometry/filter.h"

#include "odometry/matrix.h"
#include "odometry/thresholds.h"

#define STEP_SECONDS 0.01      /* between sweeps, with an IMU */
#define PLAIN_STEP_SECONDS 0.1 /* without one */
#define FASTEST_SWEEP 500.0    /* metres within a sweep; a prediction that goes further has diverged */
#define KNOT_SHIFT_FLOOR 1e-8  /* m^2 and rad^2 that each knot is free by, which keeps their covariance invertible */
#define KNOT_TURN_FLOOR 1e-10
#define KNOT_SHARE_FLOOR 1e-9 /* and this share of its variance */

enum { MOST_STEPS = 400 };

void relief_filter_reset(motion_state *state, int block, double deviation) {
    for (int i = block; i < block + 3; i++) {
        for (int j = 0; j < STATES; j++)
            state->covariance[i][j] = state->covariance[j][i] = 0;
        state->covariance[i][i] = deviation * deviation;
    }
}

void relief_filter_start(motion_state *state, rigid pose, double time) {
    *state = (motion_state){
        .mean = {
            .time = time, .pose = pose, .turn_noise = MOST_TURN_NOISE / 10, .travel_noise = MOST_TRAVEL_NOISE / 10}};
    relief_filter_reset(state, STATE_RATE, UNKNOWN_RATE);
    relief_filter_forget_imu(state);
}

void relief_filter_forget_imu(motion_state *state) {
    state->mean.ignores_imu = false;
    state->mean.force_unit = 0;
    state->mean.rate_bias = state->mean.force_bias = vector_of(0, 0, 0);
    relief_filter_reset(state, STATE_VELOCITY, UNKNOWN_SPEED);
    relief_filter_reset(state, STATE_RATE_BIAS, GYROSCOPE_BIAS);
    relief_filter_reset(state, STATE_FORCE_BIAS, ACCELEROMETER_BIAS);
}

void relief_filter_find_gravity(motion_state *state, const motion_inputs *inputs, double until) {
    vector force;
    until -= inputs->imu_offset;
    if (state->mean.force_unit > 0 || !relief_inputs_force(&inputs->imu, until - GRAVITY_SECONDS, until, &force))
        return;
    double unit = length_of(force) < LARGEST_IN_G ? STANDARD_GRAVITY : 1;

    /* Some drivers take gravity out, or send no acceleration. Then only the gyroscope is used. */
    if (fabs(length_of(force) * unit / STANDARD_GRAVITY - 1) > 0.5) return;
    vector up = rotated(chained(state->mean.pose.turn, inputs->imu_mount.turn), unit_of(force));
    state->mean.force_unit = unit;
    state->mean.gravity = scaled(up, -STANDARD_GRAVITY);
    relief_filter_reset(state, STATE_GRAVITY, GRAVITY_DOUBT);

    /* Only its direction is in doubt. */
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            state->covariance[STATE_GRAVITY + i][STATE_GRAVITY + j] -=
                (GRAVITY_DOUBT * GRAVITY_DOUBT - GRAVITY_SPREAD * GRAVITY_SPREAD) * dot(up, unit_axis(i)) *
                dot(up, unit_axis(j));
}

/* ---- Prediction ---- */

/* The error of block `to` gains a matrix, given by its columns, times the error of block `from`. */
static void couple(motion_prediction *p, int to, int from, const vector columns[3]) {
    double m[3][3];
    for (int k = 0; k < 3; k++)
        store_vector(columns[k], m[k]);
    for (int i = 0; i < 3; i++) {
        double *restrict row = p->covariance[to + i];
        for (int j = 0; j < p->size; j++)
            row[j] += m[0][i] * p->covariance[from][j] + m[1][i] * p->covariance[from + 1][j] +
                      m[2][i] * p->covariance[from + 2][j];
    }
    for (int i = to; i < to + 3; i++)
        for (int k = 0; k < 3; k++)
            p->covariance[i][to + k] += m[0][k] * p->covariance[i][from] + m[1][k] * p->covariance[i][from + 1] +
                                        m[2][k] * p->covariance[i][from + 2];
    for (int i = to; i < to + 3; i++)
        for (int j = 0; j < p->size; j++)
            p->covariance[j][i] = p->covariance[i][j];
}

static void couple_turned(motion_prediction *p, int to, int from, rotation turn, double factor) {
    vector columns[3];
    for (int k = 0; k < 3; k++)
        columns[k] = scaled(rotated(turn, unit_axis(k)), factor);
    couple(p, to, from, columns);
}

static void couple_scaled(motion_prediction *p, int to, int from, double factor) {
    couple_turned(p, to, from, rigid_identity().turn, factor);
}

/* An error of the attitude swings the vector `arm`, which adds to block `to`. */
static void couple_swing(motion_prediction *p, int to, vector arm) {
    vector columns[3];
    for (int k = 0; k < 3; k++)
        columns[k] = cross(unit_axis(k), arm);
    couple(p, to, STATE_TURN, columns);
}

static void add_noise(motion_prediction *p, int block, double variance) {
    for (int i = block; i < block + 3; i++)
        p->covariance[i][i] += variance;
}

/* Integrates a speed that white noise disturbs. Noise that comes halfway gives all but a twelfth of the exact sum. */
static void integrate_noisy(motion_prediction *p, int block, int speed_block, double noise, double dt) {
    couple_scaled(p, block, speed_block, dt / 2);
    add_noise(p, speed_block, noise * fabs(dt));
    couple_scaled(p, block, speed_block, dt / 2);
    add_noise(p, block, noise * fabs(dt) * dt * dt / 12);
}

/* A speed that was just read from an input owes nothing to the earlier state. */
static void detach(motion_prediction *p, int block, double deviation) {
    for (int i = block; i < block + 3; i++)
        for (int j = 0; j < p->size; j++)
            p->covariance[i][j] = p->covariance[j][i] = i == j ? deviation * deviation : 0;
}

/* Returns the step's rotation vector. */
static vector predict_turn(motion_prediction *p, const imu_reading *imu, rotation imu_turn, const rigid *given,
                           double dt) {
    motion_mean *mean = &p->mean;
    if (imu) {
        mean->rate = rotated(imu_turn, minus(imu->rate, mean->rate_bias));
        couple_turned(p, STATE_TURN, STATE_RATE_BIAS, imu_turn, -dt);
        add_noise(p, STATE_TURN, GYROSCOPE_NOISE * fabs(dt));
        add_noise(p, STATE_RATE_BIAS, GYROSCOPE_WANDER * fabs(dt));
    } else if (given) {
        vector turn = rotated(mean->pose.turn, turn_log(given->turn));
        mean->rate = scaled(turn, 1 / dt);
        add_noise(p, STATE_TURN, GIVEN_TURN_NOISE * fabs(dt) + GIVEN_SLIP * length_of(turn));
    } else {
        integrate_noisy(p, STATE_TURN, STATE_RATE, mean->turn_noise, dt);
    }
    if (imu || given) detach(p, STATE_RATE, UNKNOWN_RATE);
    return scaled(mean->rate, dt);
}

/* Returns how far the IMU's place moves. */
static vector predict_travel(motion_prediction *p, const imu_reading *imu, rotation imu_turn, vector turn, double dt) {
    motion_mean *mean = &p->mean;
    vector before = mean->velocity;
    if (imu) {
        rotation halfway = chained(turn_exp(scaled(turn, 0.5)), imu_turn);
        vector force = rotated(halfway, minus(scaled(imu->force, mean->force_unit), mean->force_bias));
        mean->velocity = plus(before, scaled(plus(force, mean->gravity), dt));
        couple_scaled(p, STATE_PLACE, STATE_VELOCITY, dt / 2);
        couple_swing(p, STATE_VELOCITY, scaled(force, dt));
        couple_turned(p, STATE_VELOCITY, STATE_FORCE_BIAS, halfway, -dt);
        couple_scaled(p, STATE_VELOCITY, STATE_GRAVITY, dt);
        add_noise(p, STATE_VELOCITY, ACCELEROMETER_NOISE * fabs(dt));
        couple_scaled(p, STATE_PLACE, STATE_VELOCITY, dt / 2);
        add_noise(p, STATE_FORCE_BIAS, ACCELEROMETER_WANDER * fabs(dt));
        add_noise(p, STATE_GRAVITY, GRAVITY_WANDER * fabs(dt));
    } else {
        mean->velocity = rotated(turn_exp(vector_of(0, 0, turn.z)), before); /* a robot goes where it heads */
        integrate_noisy(p, STATE_PLACE, STATE_VELOCITY, mean->travel_noise, dt);
    }
    return scaled(plus(before, mean->velocity), dt / 2);
}

/* One step, which may go back in time if sweeps overlap. */
static void predict_step(motion_prediction *p, const motion_inputs *inputs, double until, double longest_coast) {
    motion_mean *mean = &p->mean;
    double dt = until - mean->time;
    if (dt == 0) return;
    imu_reading imu;
    rigid from;
    rigid to;
    bool has_rate = !mean->ignores_imu && relief_inputs_reading(&inputs->imu, mean->time - inputs->imu_offset,
                                                                until - inputs->imu_offset, &imu);
    bool is_given =
        relief_inputs_pose(&inputs->given, mean->time, &from) && relief_inputs_pose(&inputs->given, until, &to);
    bool has_force = has_rate && !is_given && mean->force_unit > 0;
    p->used_gyroscope |= has_rate;
    p->used_accelerometer |= has_force;
    *(is_given ? &p->given_seconds : &p->other_seconds) += fabs(dt);
    p->used_given_poses = p->given_seconds > 0 && p->other_seconds < GIVEN_LAG;
    rigid given = is_given ? rigid_between(from, to) : rigid_identity();
    if (!has_rate && !is_given) dt = min_double(dt, longest_coast);

    /* The covariance is of the base's place, and the velocity is that of the IMU's. The arm lies between them. */
    vector arm = rotated(mean->pose.turn, inputs->imu_mount.place);
    bool has_arm = !is_given && dot(arm, arm) > 0;
    if (has_arm) couple_swing(p, STATE_PLACE, arm);
    rotation imu_turn = chained(mean->pose.turn, inputs->imu_mount.turn);
    vector turn = predict_turn(p, has_rate ? &imu : NULL, imu_turn, is_given ? &given : NULL, dt);
    vector next_arm = rotated(turn_exp(turn), arm);
    vector shift;
    if (is_given) {
        shift = rotated(mean->pose.turn, given.place);
        mean->velocity = scaled(plus(shift, minus(next_arm, arm)), 1 / dt);
        couple_swing(p, STATE_PLACE, shift);
        add_noise(p, STATE_PLACE, GIVEN_SHIFT_NOISE * fabs(dt) + GIVEN_SLIP * length_of(shift));
        detach(p, STATE_VELOCITY, UNKNOWN_SPEED / 10);
    } else {
        shift = plus(predict_travel(p, has_force ? &imu : NULL, imu_turn, turn, dt), minus(arm, next_arm));
    }
    if (has_arm) couple_swing(p, STATE_PLACE, scaled(next_arm, -1));
    mean->pose = rigid_moved(mean->pose, shift, turn);
    mean->time = until;
}

/* Appends a copy of the pose's error to the state. */
static void add_knot(motion_prediction *p) {
    int first = p->size;
    p->size += TWIST;
    for (int i = 0; i < TWIST; i++) {
        for (int j = 0; j < first; j++)
            p->covariance[first + i][j] = p->covariance[j][first + i] = p->covariance[i][j];
        for (int j = 0; j < TWIST; j++)
            p->covariance[first + i][first + j] = p->covariance[i][j];
        p->covariance[first + i][first + i] *= 1 + KNOT_SHARE_FLOOR;
        p->covariance[first + i][first + i] += i < 3 ? KNOT_SHIFT_FLOOR : KNOT_TURN_FLOOR;
    }
}

void relief_filter_predict(const motion_state *state, const motion_inputs *inputs, double stamp, sweep_span span,
                           motion_prediction *p) {
    p->mean = state->mean;
    p->seconds = stamp + span.last - state->mean.time;
    p->size = STATES;
    p->given_seconds = p->other_seconds = 0;
    p->used_gyroscope = p->used_accelerometer = p->used_given_poses = false;
    for (int i = 0; i < STATES; i++)
        memcpy(p->covariance[i], state->covariance[i], sizeof state->covariance[i]);

    double gap = stamp + span.first - state->mean.time;
    int steps = 1 + (int)min_double(fabs(gap) / (inputs->imu.count ? STEP_SECONDS : PLAIN_STEP_SECONDS), MOST_STEPS);
    for (int i = steps - 1; i >= 0; i--)
        predict_step(p, inputs, stamp + span.first - gap * i / steps, LONGEST_COAST / steps);
    add_knot(p);
    p->path = path_at_rest(p->mean.pose);
    if (span.last == span.first) return;

    p->path.slices = SLICES;
    for (int node = 1; node <= SLICES; node++) {
        predict_step(p, inputs, stamp + span.first + (span.last - span.first) * node / SLICES, LONGEST_COAST);
        p->path.nodes[node] = p->mean.pose;
        if (node % SLICES_A_KNOT == 0) add_knot(p);
    }
}

/* ---- Correction ---- */

static bool factor_knots(const motion_prediction *p, double factor[UNKNOWNS][UNKNOWNS]) {
    int unknowns = p->size - STATES;
    for (int i = 0; i < unknowns; i++)
        memcpy(factor[i], &p->covariance[STATES + i][STATES], unknowns * sizeof(double));
    return relief_cholesky(*factor, unknowns, UNKNOWNS);
}

bool relief_filter_start_fit(const motion_prediction *prediction, path_fit *fit) {
    fit->path = prediction->path;
    fit->unknowns = prediction->size - STATES;
    fit->is_solved = false;
    fit->quality = (fit_quality){0};
    memset(fit->correction, 0, sizeof fit->correction);
    vector start = fit->path.nodes[0].place;
    for (int node = 0; node <= fit->path.slices; node++)
        if (!(length_of(minus(fit->path.nodes[node].place, start)) < FASTEST_SWEEP)) return false;
    if (!(length_of(start) < 2 * FURTHEST_POSITION) || !isfinite(prediction->mean.pose.turn.w)) return false;
    if (!factor_knots(prediction, fit->factor)) return false;
    relief_invert_factored(*fit->factor, fit->unknowns, UNKNOWNS, *fit->prior);
    return true;
}

void relief_filter_coast(const motion_prediction *prediction, motion_state *state) {
    state->mean = prediction->mean;
    for (int i = 0; i < STATES; i++)
        memcpy(state->covariance[i], prediction->covariance[i], sizeof state->covariance[i]);
}

/* Follows how much a speed changes from scan to scan, so that a car's path is smooth and a walker's is free. */
static double adapted_noise(double noise, const double change[3], double seconds, double least, double most) {
    double seen = NOISE_MARGIN * dot_product(change, change, 3) / max_double(seconds, SHORTEST_SWEEP);
    return clamp_double(noise + NOISE_RATE * (min_double(seen, 2 * most) - noise), least, most);
}

static void apply_change(const motion_prediction *p, const double change[STATES], motion_mean *mean) {
    mean->velocity = plus(mean->velocity, vector_from(change + STATE_VELOCITY));
    mean->rate = plus(mean->rate, vector_from(change + STATE_RATE));
    mean->rate_bias = plus(mean->rate_bias, vector_from(change + STATE_RATE_BIAS));
    mean->force_bias = plus(mean->force_bias, vector_from(change + STATE_FORCE_BIAS));
    if (mean->force_unit > 0)
        mean->gravity = scaled(unit_of(plus(mean->gravity, vector_from(change + STATE_GRAVITY))), STANDARD_GRAVITY);
    if (p->used_given_poses) return;
    if (!p->used_gyroscope)
        mean->turn_noise =
            adapted_noise(mean->turn_noise, change + STATE_RATE, p->seconds, LEAST_TURN_NOISE, MOST_TURN_NOISE);
    if (!p->used_accelerometer)
        mean->travel_noise = adapted_noise(mean->travel_noise, change + STATE_VELOCITY, p->seconds, LEAST_TRAVEL_NOISE,
                                           MOST_TRAVEL_NOISE);
}

/* The scan bears on the states only through the knots. So the covariance loses all that the knots explain, and gets
 * back what is still unknown about them. */
void relief_filter_correct(const motion_prediction *prediction, const path_fit *fit, motion_state *state, int knot,
                           double knot_covariance[TWIST][TWIST]) {
    int unknowns = fit->unknowns;
    double factor[UNKNOWNS][UNKNOWNS];
    factor_knots(prediction, factor); /* this worked when the fit was started */
    double explained[STATES][UNKNOWNS];
    double unknown[STATES][UNKNOWNS];
    double change[STATES];
    for (int i = 0; i < STATES; i++) {
        memcpy(explained[i], &prediction->covariance[i][STATES], unknowns * sizeof(double));
        relief_solve_lower(*factor, unknowns, UNKNOWNS, explained[i]);
        memcpy(unknown[i], explained[i], unknowns * sizeof(double));
        relief_solve_upper(*factor, unknowns, UNKNOWNS, unknown[i]);
        change[i] = dot_product(unknown[i], fit->correction, unknowns);
        relief_solve_lower(*fit->factor, unknowns, UNKNOWNS, unknown[i]);
        for (int j = 0; j <= i; j++)
            state->covariance[i][j] = state->covariance[j][i] = prediction->covariance[i][j] -
                                                                dot_product(explained[i], explained[j], unknowns) +
                                                                dot_product(unknown[i], unknown[j], unknowns);
    }
    state->mean = prediction->mean;
    state->mean.pose = fit->path.nodes[fit->path.slices];
    apply_change(prediction, change, &state->mean);

    double columns[TWIST][UNKNOWNS] = {{0}};
    for (int i = 0; i < TWIST; i++) {
        columns[i][knot * TWIST + i] = 1;
        relief_solve_lower(*fit->factor, unknowns, UNKNOWNS, columns[i]);
        for (int j = 0; j <= i; j++)
            knot_covariance[i][j] = knot_covariance[j][i] = dot_product(columns[i], columns[j], unknowns);
    }
}
