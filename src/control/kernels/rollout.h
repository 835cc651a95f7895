/* The rollout and its costs, for every back end. LANES rollouts of one group run side by side: a whole group in a CPU's
 * vectors, or one rollout in a GPU's thread. The file that includes this one defines LANES. */
#ifndef RELIEF_CONTROL_ROLLOUT_H
#define RELIEF_CONTROL_ROLLOUT_H

#include "control/kernels/reference.h"
#include "control/kernels/vehicle.h"

#define EACH_LANE(i) VECTORISED for (int i = 0; i < LANES; i++)

/* Steps between two scorings of the path and the movers, whose costs change slowly. Hazards are scored at
 * every step. */
enum { SCORING_PERIOD = 4 };

/* These are multiples of the pace weight, which is the cost of standing still. */
#define COLLISION_COST 20.0f /* Waiting must always be far cheaper than a collision. */
#define UNKNOWN_COST 1.0f    /* At top speed on unknown ground, so that the robot nears the edge of the map slowly. */
#define OVERSPEED_COST 3.0f  /* Too fast is worse than too slow. */
#define MOVER_COST 8.0f      /* On touching a mover's path. It falls to 0 at the berth. */

#define HEADING_ERROR_COST                                                                                             \
    2                        /* Times the offset weight. With 2, the cost is the square of a small error in radians.   \
                              */
#define FINAL_HEADING_COST 2 /* Likewise, for the error's sine near a stop, where even a small error matters. */
#define FINAL_APPROACH_GAIN                                                                                            \
    3.0f                     /* How much more a path error costs at a stop, where it can no longer be corrected.       \
                              */
#define MOVER_LOOKAHEAD 1.5f /* Seconds of a mover's path to keep clear of, so that the robot passes behind it. */
#define CRAWL_SPEED                                                                                                    \
    0.4f /* Metres a second. A speed error is a share of the wanted speed, or of this if it is more.                   \
          */
#define MIN_SPEED_SQUARED 1e-6f /* Avoids a division by 0 for a mover that stands still. */

typedef struct rollout_lanes {
    float x[LANES], y[LANES], yaw_turns[LANES], speed[LANES], steering[LANES];
    float speed_noise[2][LANES], steering_noise[2][LANES]; /* At the knots before and after the step. */
    float cos_yaw[LANES], sin_yaw[LANES]; /* Stored, so that reading the tables need not wait for them. */
    float travelled[LANES], progress[LANES], cost[LANES];
    float escape_distance[LANES]; /* Metres allowed for leaving a tight spot at the start. It is -1 once outside. */
    float has_collided[LANES];    /* 0 or 1. */
} rollout_lanes;

PORTABLE bicycle_state load_state(const rollout_lanes *lanes, int i) {
    bicycle_state state = {lanes->x[i], lanes->y[i], lanes->yaw_turns[i], lanes->speed[i], lanes->steering[i]};
    return state;
}

PORTABLE void store_state(rollout_lanes *lanes, int i, bicycle_state state) {
    lanes->x[i] = state.x;
    lanes->y[i] = state.y;
    lanes->yaw_turns[i] = state.yaw_turns;
    lanes->speed[i] = state.speed;
    lanes->steering[i] = state.steering;
}

PORTABLE void update_heading(rollout_lanes *lanes, int i) {
    lanes->cos_yaw[i] = cosine_of_turns(lanes->yaw_turns[i]);
    lanes->sin_yaw[i] = sine_of_turns(lanes->yaw_turns[i]);
}

PORTABLE void advance_noise(const mppi_problem *p, rollout_lanes *lanes, int i, int rollout, int knot) {
    control_input noise = noise_at(p, rollout, knot);
    lanes->speed_noise[0][i] = lanes->speed_noise[1][i];
    lanes->speed_noise[1][i] = noise.speed;
    lanes->steering_noise[0][i] = lanes->steering_noise[1][i];
    lanes->steering_noise[1][i] = noise.steering;
}

PORTABLE float interpolate_knots(float before, float after, float share) { return before + share * (after - before); }

PORTABLE control_input clamp_input(const mppi_problem *p, float speed, float steering) {
    control_input input = {clamp_float(speed, 0, p->reference.speed_limit),
                           clamp_float(steering, -p->model.max_steering, p->model.max_steering)};
    return input;
}

/* A hazard within the stopping distance makes a rollout unsafe. Further on, a collision costs for the rest of the
 * horizon. Unknown ground there may still be seen in time, so it only slows the robot. */
PORTABLE float hazard_cost(const mppi_problem *p, rollout_lanes *lanes, int i, bicycle_state state, attitude tilt) {
    int cell = cell_under(&p->terrain, state, tilt.cos_yaw, tilt.sin_yaw);
    uint32_t heading = heading_bit(state.yaw_turns);
    bool is_blocked = (p->terrain.blocked[cell] & heading) != 0;
    bool is_near_lethal = (p->terrain.near[cell] & heading) != 0;
    float rollover = rollover_index(&p->model, state, tilt);
    lanes->escape_distance[i] = blend(is_blocked, lanes->escape_distance[i], -1);
    bool hits = is_blocked & (lanes->travelled[i] > lanes->escape_distance[i]);
    bool tips = rollover > 1;
    lanes->has_collided[i] = blend((hits & is_near_lethal) | tips, 1, lanes->has_collided[i]);

    float unknown_weight =
        UNKNOWN_COST * p->weights.pace * max_float(1 - lanes->travelled[i] * (1 / p->caution_distance), 0);
    float caution_weight = blend(is_blocked, unknown_weight, 0) + blend(is_near_lethal, p->weights.near, 0);
    float speed_share = state.speed * (1 / p->model.max_speed);
    float cost = lanes->has_collided[i] * (COLLISION_COST * p->weights.pace) +
                 p->weights.tilt * squared(squared(rollover)) +
                 (caution_weight + p->weights.terrain * tilt.roughness) * squared(speed_share);
    /* In a tight spot, any turn may swing an end of the robot into something. */
    cost += blend(is_blocked & !hits, p->weights.pace * (1 / p->model.max_steering) * fabsf(state.steering), 0);
    return blend((hits | tips) & (lanes->travelled[i] < p->stopping_distance), INFINITY, cost);
}

/* `share` is how far the step lies between its two knots. */
PORTABLE void simulate_step(const mppi_problem *p, rollout_lanes *lanes, int i, control_input nominal, float share) {
    const vehicle_model *model = &p->model;
    bicycle_state state = load_state(lanes, i);
    attitude tilt = attitude_facing(&p->terrain, state, lanes->cos_yaw[i], lanes->sin_yaw[i]);
    float speed_noise = interpolate_knots(lanes->speed_noise[0][i], lanes->speed_noise[1][i], share);
    float steering_noise = interpolate_knots(lanes->steering_noise[0][i], lanes->steering_noise[1][i], share);
    control_input input = clamp_input(p, nominal.speed + speed_noise, nominal.steering + steering_noise);
    bicycle_state next = step_bicycle(model, state, tilt, p->reference.direction * input.speed, input.steering);
    float effort = squared((next.steering - state.steering) * (1 / model->max_steering_change)) +
                   squared((next.speed - state.speed) * (1 / model->max_speed_loss));
    lanes->cost[i] += hazard_cost(p, lanes, i, state, tilt) + p->weights.effort * effort;
    lanes->travelled[i] += fabsf(next.speed) * model->period;
    lanes->progress[i] += p->reference.direction * next.speed * model->period;
    store_state(lanes, i, next);
}

/* A robust loss that is 1 at an offset of the robot's width. The first term is steep near the path and levels off, so
 * the robot tracks closely but a detour can still be worth its cost. The second term always pulls it back. */
PORTABLE float offset_loss(const vehicle_model *model, float metres) {
    float widths = fabsf(metres) * (0.5f / model->half_width);
    return 1.125f * widths * widths / (0.02f + widths * (0.48f + widths)) + 0.25f * widths;
}

PORTABLE void score_path_tracking(const mppi_problem *p, rollout_lanes *lanes, int i) {
    const reference_path *path = &p->reference;
    bicycle_state state = load_state(lanes, i);
    attitude tilt = attitude_facing(&p->terrain, state, lanes->cos_yaw[i], lanes->sin_yaw[i]);
    path_projection nearest = project_on_path(path, state.x, state.y, lanes->progress[i]);
    float heading_cosine = path->direction * (tilt.cos_yaw * nearest.tangent_x + tilt.sin_yaw * nearest.tangent_y);
    float heading_sine = fabsf(tilt.cos_yaw * nearest.tangent_y - tilt.sin_yaw * nearest.tangent_x);

    float wanted_speed = min_float(nearest.speed, speed_for_roughness(&p->model, tilt.roughness));
    float speed = path->direction * state.speed;
    float speed_error =
        max_float(wanted_speed - speed * heading_cosine, 0) + OVERSPEED_COST * max_float(speed - wanted_speed, 0);

    float overshoot = max_float(nearest.progress - path->length, 0);
    float path_error = offset_loss(&p->model, nearest.offset) + offset_loss(&p->model, overshoot) +
                       HEADING_ERROR_COST * (1 - heading_cosine);
    float approach = clamp_float(1 - (path->length - nearest.progress) * (1 / path->approach_length), 0, 1);
    path_error += FINAL_APPROACH_GAIN * approach * (path_error + FINAL_HEADING_COST * approach * heading_sine);

    lanes->cost[i] += SCORING_PERIOD * (p->weights.pace * speed_error / max_float(wanted_speed, CRAWL_SPEED) +
                                        p->offset_weight * path_error);
    lanes->progress[i] = nearest.progress;
}

/* The gap between the footprint and a disc whose centre is given from the footprint's centre. */
PORTABLE float gap_to_disc(const vehicle_model *model, float ahead, float left, float radius) {
    float beyond_end = max_float(fabsf(ahead) - model->half_length, 0);
    float beyond_side = max_float(fabsf(left) - model->half_width, 0);
    return sqrtf(squared(beyond_end) + squared(beyond_side)) - radius;
}

PORTABLE void score_mover(const mppi_problem *p, rollout_lanes *lanes, int i, moving_disc mover, float time) {
    float c = lanes->cos_yaw[i];
    float s = lanes->sin_yaw[i];
    float dx = mover.x + mover.vx * time - lanes->x[i];
    float dy = mover.y + mover.vy * time - lanes->y[i];
    float ahead = dx * c + dy * s - p->terrain.footprint_offset;
    float left = dy * c - dx * s;
    float inverse_speed2 = 1 / (squared(mover.vx) + squared(mover.vy) + MIN_SPEED_SQUARED);
    float closest_time = clamp_float(-(dx * mover.vx + dy * mover.vy) * inverse_speed2, 0, MOVER_LOOKAHEAD);
    float gap = gap_to_disc(&p->model, ahead, left, mover.radius);
    float closest_gap = gap_to_disc(&p->model, ahead + closest_time * (mover.vx * c + mover.vy * s),
                                    left + closest_time * (mover.vy * c - mover.vx * s), mover.radius);
    float intrusion = squared(max_float(1 - min_float(gap, closest_gap) * (1 / p->mover_berth), 0));
    float cost = SCORING_PERIOD * p->weights.pace * (MOVER_COST * intrusion + blend(gap < 0, COLLISION_COST, 0));
    bool is_too_soon_to_stop = time < p->stopping_time + SCORING_PERIOD * p->model.period;
    lanes->cost[i] += blend((gap < 0) & is_too_soon_to_stop, INFINITY, cost);
}

PORTABLE void start_rollout(const mppi_problem *p, rollout_lanes *lanes, int i, int rollout) {
    store_state(lanes, i, p->start);
    update_heading(lanes, i);
    lanes->travelled[i] = 0;
    lanes->progress[i] = 0;
    lanes->cost[i] = 0;
    lanes->has_collided[i] = 0;
    lanes->speed_noise[1][i] = 0;
    lanes->steering_noise[1][i] = 0;
    lanes->escape_distance[i] = 2 * p->model.half_length + 2 * p->model.half_width;
    advance_noise(p, lanes, i, rollout, 0);
}

/* Writes the costs of LANES rollouts, from `first` on. An unsafe one costs infinity. Rollout 0 has no noise. */
PORTABLE void roll_out(const mppi_problem *p, const control_input *nominal, int first, float *costs) {
    rollout_lanes lanes;
    EACH_LANE(i) start_rollout(p, &lanes, i, first + i);
    int next_knot = 0;
    for (int step = 0; step < p->steps; step++) {
        if (step == next_knot * p->steps_per_knot) {
            next_knot++;
            EACH_LANE(i) advance_noise(p, &lanes, i, first + i, next_knot);
        }
        control_input input = nominal[step];
        float share = (float)(step - (next_knot - 1) * p->steps_per_knot) / (float)p->steps_per_knot;
        EACH_LANE(i) simulate_step(p, &lanes, i, input, share);
        EACH_LANE(i) update_heading(&lanes, i);
        if ((step + 1) % SCORING_PERIOD) continue;
        EACH_LANE(i) score_path_tracking(p, &lanes, i);
        for (int k = 0; k < p->mover_count; k++) {
            moving_disc mover = p->movers[k];
            EACH_LANE(i) score_mover(p, &lanes, i, mover, (float)(step + 1) * p->model.period);
        }
    }
    EACH_LANE(i) costs[i] = lanes.cost[i] * p->model.period;
}

#endif
