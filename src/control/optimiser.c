/* The solution is the weighted mean of the best rollouts. It is accepted only if the robot could still stop safely
 * after its first command. */
#include "control/optimiser.h"

#define LANES 1
#include "control/kernels/rollout.h"

enum {
    ELITE_COUNT = 64,                     /* The rollouts that are averaged. The others would have almost no weight. */
    FALLBACK_COUNT = 8,                   /* The rollouts that are tried one by one if the mean is rejected. */
    MAX_STOP_STEPS = 4 * RELIEF_MAX_STEPS /* A stop on a descent can take several horizons. */
};

#define MEAN_COST_ALLOWANCE 2 /* Temperatures by which the mean may cost more than the best rollout. */
#define STOPPED_SPEED 1e-4f   /* Metres a second. The simulated robot has stopped, but for rounding. */
#define STEP_ROUNDING 1e-6    /* Steps. A reaction time of whole periods must not round up to one more. */

typedef struct elite_set {
    int count;
    int safe_count;            /* Of all the rollouts. */
    int rollouts[ELITE_COUNT]; /* The cheapest comes first. */
} elite_set;

static elite_set select_elites(const float *costs, int rollout_count) {
    elite_set elites = {0};
    float worst_elite_cost = INFINITY;
    for (int rollout = 0; rollout < rollout_count; rollout++) {
        elites.safe_count += costs[rollout] < INFINITY;
        if (!(costs[rollout] < worst_elite_cost)) continue;
        if (elites.count < ELITE_COUNT) elites.count++;
        int rank = elites.count - 1;
        for (; rank > 0 && costs[elites.rollouts[rank - 1]] > costs[rollout]; rank--)
            elites.rollouts[rank] = elites.rollouts[rank - 1];
        elites.rollouts[rank] = rollout;
        if (elites.count == ELITE_COUNT) worst_elite_cost = costs[elites.rollouts[ELITE_COUNT - 1]];
    }
    return elites;
}

/* Each rollout has the weight exp(-cost / temperature). Its noise is drawn again here, so it is never stored. */
static void weighted_mean(const mppi_optimiser *optimiser, const float *costs, const int *rollouts, int count,
                          control_sequence *mean) {
    const mppi_problem *p = optimiser->problem;
    float temperature = (float)optimiser->config->sampling.temperature;
    float total_weight = 0;
    float nominal_weights[NOMINAL_COUNT] = {0};
    float speed_noise[NOISE_KNOTS] = {0};
    float steering_noise[NOISE_KNOTS] = {0};
    for (int k = 0; k < count; k++) {
        int rollout = rollouts[k];
        float weight = exponential((costs[rollouts[0]] - costs[rollout]) / temperature);
        total_weight += weight;
        nominal_weights[nominal_of(rollout)] += weight;
        VECTORISED ACROSS_TILE for (int knot = 0; knot < NOISE_KNOTS; knot++) {
            control_input noise = noise_at(p, rollout, knot);
            speed_noise[knot] += weight * noise.speed;
            steering_noise[knot] += weight * noise.steering;
        }
    }
    for (int step = 0; step < p->steps; step++) {
        int knot = step / p->steps_per_knot;
        float share = (float)(step - knot * p->steps_per_knot) / (float)p->steps_per_knot;
        float speed = interpolate_knots(speed_noise[knot], speed_noise[knot + 1], share);
        float steering = interpolate_knots(steering_noise[knot], steering_noise[knot + 1], share);
        for (int kind = 0; kind < NOMINAL_COUNT; kind++) {
            speed += nominal_weights[kind] * p->nominal[kind][step].speed;
            steering += nominal_weights[kind] * p->nominal[kind][step].steering;
        }
        mean->steps[step] = clamp_input(p, speed / total_weight, steering / total_weight);
    }
}

static bicycle_state apply_input(const mppi_problem *p, bicycle_state state, control_input input) {
    attitude tilt = attitude_at(&p->terrain, state);
    return step_bicycle(&p->model, state, tilt, p->reference.direction * input.speed, input.steering);
}

static relief_placement to_terrain_frame(const mppi_optimiser *optimiser, bicycle_state state) {
    const double *origin = optimiser->cost->origin;
    return (relief_placement){origin[0] + state.x, origin[1] + state.y, 2 * PI * state.yaw_turns};
}

static relief_placement footprint_centre(const mppi_optimiser *optimiser, bicycle_state state, attitude tilt) {
    float offset = optimiser->problem->terrain.footprint_offset;
    state.x += offset * tilt.cos_yaw;
    state.y += offset * tilt.sin_yaw;
    return to_terrain_frame(optimiser, state);
}

/* The margin applies only to lethal cells. A robot that is already within it may still drive away. */
static bool trajectory_is_free(const mppi_optimiser *optimiser, const relief_placement *trajectory, size_t count) {
    const relief_grid *cost = optimiser->cost;
    double length = optimiser->config->robot.footprint[0];
    double width = optimiser->config->robot.footprint[1];
    double margins = 2 * optimiser->config->robot.margin;
    uint8_t cost_with_margin = relief_path_cost(cost, length + margins, width + margins, trajectory, count);
    if (cost_with_margin < RELIEF_COST_LETHAL) return true;
    if (cost_with_margin == RELIEF_COST_LETHAL &&
        relief_footprint_cost(cost, length + margins, width + margins, trajectory[0]) != RELIEF_COST_LETHAL)
        return false;
    return relief_path_cost(cost, length, width, trajectory, count) < RELIEF_COST_LETHAL;
}

/* Rollouts know the footprint only to a cell and a few degrees. This sweeps the exact footprint along what would happen
 * if the command were the last one. It holds for the reaction time, and then the robot brakes with the
 * same steering. */
static bool can_stop_after(const mppi_optimiser *optimiser, bicycle_state commanded) {
    const mppi_problem *p = optimiser->problem;
    const relief_control_config *config = optimiser->config;
    relief_placement trajectory[MAX_STOP_STEPS + 1];
    int reaction_steps = (int)ceil(config->robot.reaction / config->sampling.period - STEP_ROUNDING);
    bicycle_state state = p->start;
    for (int step = 0; step < MAX_STOP_STEPS; step++) {
        attitude tilt = attitude_at(&p->terrain, state);
        if (rollover_index(&p->model, state, tilt) > 1) return false;
        trajectory[step] = footprint_centre(optimiser, state, tilt);
        if (step > reaction_steps && fabsf(state.speed) < STOPPED_SPEED) {
            float clearance = commanded.speed == 0 ? 0 : copysignf(STOP_CLEARANCE, commanded.speed);
            state.x += clearance * tilt.cos_yaw;
            state.y += clearance * tilt.sin_yaw;
            trajectory[step + 1] = footprint_centre(optimiser, state, tilt);
            return trajectory_is_free(optimiser, trajectory, (size_t)step + 2);
        }
        float speed = step < max_int(reaction_steps, 1) ? commanded.speed : 0;
        state = step_bicycle(&p->model, state, tilt, speed, commanded.steering);
    }
    return false;
}

/* Makes `sequence` the solution if it is safe and costs no more than `max_cost`. */
static bool try_sequence(mppi_optimiser *optimiser, const control_sequence *sequence, float max_cost,
                         relief_command *command) {
    const mppi_problem *p = optimiser->problem;
    float cost;
    roll_out(p, sequence->steps, 0, &cost);
    bicycle_state state = apply_input(p, p->start, sequence->steps[0]);
    if (!(cost <= max_cost && cost < INFINITY) || !can_stop_after(optimiser, state)) return false;

    optimiser->solution = *sequence;
    command->speed = state.speed;
    command->steering = state.steering;
    command->prediction = optimiser->prediction;
    command->prediction_count = (size_t)p->steps;
    for (int step = 0; step < p->steps; step++) {
        if (step > 0) state = apply_input(p, state, sequence->steps[step]);
        optimiser->prediction[step] = to_terrain_frame(optimiser, state);
    }
    return true;
}

bool relief_optimiser_solve(mppi_optimiser *optimiser, const float *costs, relief_command *command) {
    const mppi_problem *p = optimiser->problem;
    elite_set elites = select_elites(costs, p->rollouts);
    command->safe_rollouts = elites.safe_count;
    if (elites.count == 0) return false;

    /* The mean of ways to the left and to the right of a rock leads into the rock, so the mean is scored as well. */
    control_sequence sequence = {0};
    weighted_mean(optimiser, costs, elites.rollouts, elites.count, &sequence);
    float max_cost = costs[elites.rollouts[0]] + MEAN_COST_ALLOWANCE * (float)optimiser->config->sampling.temperature;
    if (try_sequence(optimiser, &sequence, max_cost, command)) return true;
    for (int k = 0; k < min_int(elites.count, FALLBACK_COUNT); k++) {
        weighted_mean(optimiser, costs, &elites.rollouts[k], 1, &sequence);
        if (try_sequence(optimiser, &sequence, INFINITY, command)) return true;
    }

    /* With walls or unknown ground close on both sides, any turn swings an end into them. Straight on may be free. */
    if (!is_in_tight_spot(&p->terrain, p->start)) return false;
    for (int step = 0; step < p->steps; step++)
        sequence.steps[step] = clamp_input(p, min_float(sequence.steps[step].speed, CRAWL_SPEED), 0);
    return try_sequence(optimiser, &sequence, INFINITY, command);
}
