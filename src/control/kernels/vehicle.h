/* The bicycle model, and its attitude on the terrain. */
#ifndef RELIEF_CONTROL_VEHICLE_H
#define RELIEF_CONTROL_VEHICLE_H

#include "control/kernels/problem.h"

enum {
    /* In half a turn, after which a footprint looks the same. The first and the last of the HEADING_BINS + 1 bits are
     * the same heading, and all of them fit in an int. */
    HEADING_BINS = 30,
    NORMAL_SCALE = 2047 /* A component of the normal is stored in 12 bits, with its sign. */
};

#define AT_REST_BIAS 1e-6f /* This share of the commanded speed gives a robot at rest its direction. */

/* The cell under the footprint's centre. */
PORTABLE int cell_under(const terrain_tables *terrain, bicycle_state state, float cos_yaw, float sin_yaw) {
    float x = state.x + terrain->footprint_offset * cos_yaw;
    float y = state.y + terrain->footprint_offset * sin_yaw;
    float last = (float)(terrain->side - 1);
    int column = (int)clamp_float(x * terrain->cells_per_metre, 0, last);
    int row = (int)clamp_float(y * terrain->cells_per_metre, 0, last);
    return row * terrain->side + column;
}

/* The bit is made from a float's exponent, because SSE2 cannot shift each lane by its own count. */
PORTABLE uint32_t heading_bit(float yaw_turns) {
    int bin = (int)round_float(HEADING_BINS * (2 * yaw_turns - round_float(2 * yaw_turns))) + HEADING_BINS / 2;
    return (uint32_t)(int)float_from_bits((uint32_t)(127 + bin) << 23);
}

/* From the top, the word holds 12 bits of the normal's x, 12 of its y, and 8 of the grade. */
PORTABLE uint32_t pack_surface(float grade, float normal_x, float normal_y) {
    uint32_t x = (uint32_t)(int)round_float(normal_x * NORMAL_SCALE);
    uint32_t y = (uint32_t)(int)round_float(normal_y * NORMAL_SCALE);
    return x << 20 | (y & 0xFFF) << 8 | (uint32_t)(int)grade;
}

typedef struct attitude {
    float cos_yaw, sin_yaw;
    float pitch_sine; /* Positive when the ground rises ahead. */
    float roll_sine;  /* Positive when the ground falls to the left. */
    float roughness;  /* The grade, from 0 to 1. */
} attitude;

/* `c` and `s` are the cosine and the sine of the state's yaw. */
PORTABLE attitude attitude_facing(const terrain_tables *terrain, bicycle_state state, float c, float s) {
    uint32_t surface = terrain->surface[cell_under(terrain, state, c, s)];
    float normal_x = (float)((int32_t)surface >> 20) * (1.0f / NORMAL_SCALE);
    float normal_y = (float)((int32_t)(surface << 12) >> 20) * (1.0f / NORMAL_SCALE);
    float roughness = (float)(int)(surface & 0xFF) * (1.0f / RELIEF_COST_MAX_GRADED);
    attitude result = {c, s, -(normal_x * c + normal_y * s), normal_y * c - normal_x * s, roughness};
    return result;
}

PORTABLE attitude attitude_at(const terrain_tables *terrain, bicycle_state state) {
    return attitude_facing(terrain, state, cosine_of_turns(state.yaw_turns), sine_of_turns(state.yaw_turns));
}

/* Whether a lethal or unknown cell lies within the footprint's margin, as far as the tables can tell. */
PORTABLE bool is_in_tight_spot(const terrain_tables *terrain, bicycle_state state) {
    int cell = cell_under(terrain, state, cosine_of_turns(state.yaw_turns), sine_of_turns(state.yaw_turns));
    return (terrain->blocked[cell] & heading_bit(state.yaw_turns)) != 0;
}

/* The tangent is a Pade approximant, which is within 0.03% up to 45 degrees. */
PORTABLE float curvature_of(const vehicle_model *model, float steering) {
    float square = steering * steering;
    return model->inverse_wheelbase * steering * (15 - square) / (15 - 6 * square);
}

/* Integrates one period by the midpoint rule. The wheels follow the command, and cancel gravity, only as far as their
 * traction allows. */
PORTABLE bicycle_state step_bicycle(const vehicle_model *model, bicycle_state state, attitude tilt, float speed,
                                    float steering) {
    float direction = copysignf(1, state.speed + AT_REST_BIAS * speed);
    float gravity_loss = GRAVITY * model->period * tilt.pitch_sine;
    /* Once the robot has come to rest, a further change is an acceleration the other way. */
    float max_loss = min_float(model->max_speed_loss, fabsf(state.speed) + model->max_speed_gain);
    float commanded = direction * clamp_float(direction * (speed - state.speed), -max_loss, model->max_speed_gain);
    float speed_change =
        clamp_float(commanded, -model->max_traction_change - gravity_loss, model->max_traction_change - gravity_loss);
    float steering_change =
        clamp_float(steering - state.steering, -model->max_steering_change, model->max_steering_change);

    float distance = (state.speed + 0.5f * speed_change) * model->period;
    float level_distance = distance * (1 - 0.5f * squared(tilt.pitch_sine));
    float half_turn = 0.5f * distance * curvature_of(model, state.steering + 0.5f * steering_change);
    bicycle_state next = {state.x + level_distance * (tilt.cos_yaw - half_turn * tilt.sin_yaw),
                          state.y + level_distance * (tilt.sin_yaw + half_turn * tilt.cos_yaw),
                          state.yaw_turns + half_turn * (float)(1 / PI), state.speed + speed_change,
                          state.steering + steering_change};
    return next;
}

/* The greater of the side slope and the load transfer, each as a share of its limit. A turn uphill adds to the load
 * that the slope transfers, and a banked turn takes from it. */
PORTABLE float rollover_index(const vehicle_model *model, bicycle_state state, attitude tilt) {
    float lateral = GRAVITY * tilt.roll_sine - squared(state.speed) * curvature_of(model, state.steering);
    float slope_sine2 = squared(tilt.pitch_sine) + squared(tilt.roll_sine);
    float slope_secant = 1 + slope_sine2 * (0.5f + 0.4f * slope_sine2); /* This series needs no square root. */
    return max_float(fabsf(tilt.roll_sine) * (1 / model->max_roll_sine),
                     fabsf(lateral) * slope_secant * model->load_transfer_gain);
}

PORTABLE float speed_for_roughness(const vehicle_model *model, float roughness) {
    return model->max_speed + roughness * (model->rough_speed - model->max_speed);
}

#endif
