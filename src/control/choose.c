/* From the rollouts' costs to a command: the weighted mean of the best, if the robot could still stop after it. */
#define LANES 1
#include "control/controller.h"
#include "control/kernels/rollout.h"

/* Rollouts past the best ELITES weigh next to nothing. FALLBACKS of them are tried singly if their mean will not do. */
enum { ELITES = 64, FALLBACKS = 8, MOST_STOP_STEPS = 4 * RELIEF_MAX_STEPS };

typedef struct ranking {
    int count, safe;
    int rollouts[ELITES]; /* the cheapest first */
} ranking;

static ranking rank_rollouts(const float *costs, int rollouts) {
    ranking best = {0};
    float bar = INFINITY;
    for (int rollout = 0; rollout < rollouts; rollout++) {
        best.safe += costs[rollout] < INFINITY;
        if (!(costs[rollout] < bar)) continue;
        int place = best.count < ELITES ? best.count++ : ELITES - 1;
        for (; place > 0 && costs[best.rollouts[place - 1]] > costs[rollout]; place--)
            best.rollouts[place] = best.rollouts[place - 1];
        best.rollouts[place] = rollout;
        if (best.count == ELITES) bar = costs[best.rollouts[ELITES - 1]];
    }
    return best;
}

/* The path integral: each rollout weighs exp(-cost / temperature). The noise is drawn again, and so never stored. */
static void mix_rollouts(const relief_controller *c, const float *costs, const int *rollouts, int count,
                         input_sequence *mean) {
    const problem *p = &c->problem;
    float total = 0, shares[FAMILIES] = {0}, speeds[KNOTS] = {0}, steerings[KNOTS] = {0};
    for (int k = 0; k < count; k++) {
        int rollout = rollouts[k];
        float weight = exponential((costs[rollouts[0]] - costs[rollout]) / (float)c->config.sampling.temperature);
        total += weight, shares[family_of(rollout)] += weight;
        VECTORISED ACROSS_TILE for (int knot = 0; knot < KNOTS; knot++) {
            drive_input noise = noise_at(p, rollout, knot);
            speeds[knot] += weight * noise.speed, steerings[knot] += weight * noise.steering;
        }
    }
    for (int step = 0; step < p->steps; step++) {
        int knot = step / p->knot_steps;
        float share = (float)(step - knot * p->knot_steps) / (float)p->knot_steps;
        float speed = between_knots(speeds[knot], speeds[knot + 1], share);
        float steering = between_knots(steerings[knot], steerings[knot + 1], share);
        for (int f = 0; f < FAMILIES; f++)
            speed += shares[f] * p->bases[f][step].speed, steering += shares[f] * p->bases[f][step].steering;
        mean->at[step] = within_limits(p, speed / total, steering / total);
    }
}

static motion after_input(const problem *p, motion m, drive_input input) {
    return advanced(&p->model, m, stance_at(&p->ground, m), p->route.direction * input.speed, input.steering);
}

/* A robot that is already within its margin of something may still drive away. */
static bool is_clear(const relief_controller *c, const relief_placement *path, size_t count) {
    const relief_grid *cost = &c->window.grid;
    double length = c->config.robot.footprint[0], width = c->config.robot.footprint[1],
           grown = 2 * c->config.robot.margin;
    uint8_t with_margin = relief_path_cost(cost, length + grown, width + grown, path, count);
    if (with_margin < RELIEF_COST_LETHAL) return true;
    if (with_margin == RELIEF_COST_LETHAL &&
        relief_footprint_cost(cost, length + grown, width + grown, path[0]) != RELIEF_COST_LETHAL)
        return false;
    return relief_path_cost(cost, length, width, path, count) < RELIEF_COST_LETHAL;
}

/* Rollouts know the footprint only to a cell and a few degrees. This sweeps the true one along what would happen if
 * the command were the last: it holds for the reaction time, and then the robot brakes with its steering kept. */
static bool can_stop_after(const relief_controller *c, motion commanded) {
    const problem *p = &c->problem;
    relief_placement path[MOST_STOP_STEPS + 1];
    int held = (int)ceil(c->config.robot.reaction / c->config.sampling.period - 1e-6);
    motion m = p->start;
    for (int step = 0; step < MOST_STOP_STEPS; step++) {
        stance on = stance_at(&p->ground, m);
        if (tipping_of(&p->model, m, on) > 1) return false;
        path[step] = placement_of(&c->window, m);
        if (step > held && fabsf(m.speed) < 1e-4f) {
            /* Were it to stop hard against unseen ground, noise would put that under it, cell after cell. */
            float spare = commanded.speed == 0 ? 0 : copysignf(STOP_SHORT, commanded.speed);
            m.x += spare * on.ahead_x, m.y += spare * on.ahead_y;
            path[step + 1] = placement_of(&c->window, m);
            return is_clear(c, path, (size_t)step + 2);
        }
        m = advanced(&p->model, m, on, step < max_int(held, 1) ? commanded.speed : 0, commanded.steering);
    }
    return false;
}

/* Takes the inputs if they cost no more than `most`, and are safe. */
static bool take_inputs(relief_controller *c, const input_sequence *inputs, float most, relief_command *command) {
    const problem *p = &c->problem;
    float cost;
    roll_out(p, inputs->at, 0, &cost);
    motion m = after_input(p, p->start, inputs->at[0]);
    if (!(cost <= most && cost < INFINITY) || !can_stop_after(c, m)) return false;

    c->choice = *inputs;
    command->speed = m.speed, command->steering = m.steering;
    command->prediction = c->prediction, command->prediction_count = (size_t)p->steps;
    for (int step = 0; step < p->steps; step++) {
        if (step > 0) m = after_input(p, m, inputs->at[step]);
        c->prediction[step] = placement_of(&c->window, m);
    }
    return true;
}

bool relief_choose_inputs(relief_controller *c, const float *costs, relief_command *command) {
    const problem *p = &c->problem;
    ranking best = rank_rollouts(costs, p->rollouts);
    command->safe_rollouts = best.safe;
    if (best.count == 0) return false;

    /* The mean of ways to the left and to the right of a rock leads into it, so it must prove itself. */
    input_sequence inputs = {0};
    mix_rollouts(c, costs, best.rollouts, best.count, &inputs);
    if (take_inputs(c, &inputs, costs[best.rollouts[0]] + 2 * (float)c->config.sampling.temperature, command))
        return true;
    for (int k = 0; k < min_int(best.count, FALLBACKS); k++) {
        mix_rollouts(c, costs, &best.rollouts[k], 1, &inputs);
        if (take_inputs(c, &inputs, INFINITY, command)) return true;
    }

    /* Between walls or unseen ground close on both sides, any turn swings an end into them. Straight on may be clear.
     */
    for (int step = 0; step < p->steps; step++)
        inputs.at[step] = within_limits(p, min_float(inputs.at[step].speed, SLOW), 0);
    return is_tight(&p->ground, p->start) && take_inputs(c, &inputs, INFINITY, command);
}
