/* The bicycle, and the ground under it. */
#ifndef RELIEF_CONTROL_VEHICLE_H
#define RELIEF_CONTROL_VEHICLE_H

#include "control/kernels/problem.h"

/* A footprint looks the same after half a turn. The first and last of its HEADINGS + 1 bits are the same heading. */
enum { HEADINGS = 30, NORMAL_ONE = 2047 };

PORTABLE int cell_under(const ground_table *ground, float x, float y) {
    float last = (float)(ground->side - 1);
    return (int)clamp_float(y * ground->per_cell, 0, last) * ground->side +
           (int)clamp_float(x * ground->per_cell, 0, last);
}

/* The bit is made as a power of two, since SSE2 cannot shift each lane by its own count. */
PORTABLE uint32_t heading_bit(float turns) {
    int heading = (int)round_float(HEADINGS * (2 * turns - round_float(2 * turns))) + HEADINGS / 2;
    return (uint32_t)(int)float_from_bits((uint32_t)(127 + heading) << 23);
}

PORTABLE uint32_t packed_surface(float grade, float normal_x, float normal_y) {
    uint32_t x = (uint32_t)(int)round_float(normal_x * NORMAL_ONE),
             y = (uint32_t)(int)round_float(normal_y * NORMAL_ONE);
    return x << 20 | (y & 0xFFF) << 8 | (uint32_t)(int)grade;
}

/* How the robot stands. */
typedef struct stance {
    float ahead_x, ahead_y;
    float climb, lean; /* the sines of the slope up ahead, and down to the left */
    float grade;       /* from 0 to 1 */
} stance;

PORTABLE stance stance_at(const ground_table *ground, motion m) {
    uint32_t surface = ground->surface[cell_under(ground, m.x, m.y)];
    float normal_x = (float)((int32_t)surface >> 20) * (1.0f / NORMAL_ONE);
    float normal_y = (float)((int32_t)(surface << 12) >> 20) * (1.0f / NORMAL_ONE);
    float c = cosine_of_turns(m.turns), s = sine_of_turns(m.turns);
    stance on = {c, s, -(normal_x * c + normal_y * s), normal_y * c - normal_x * s,
                 (float)(int)(surface & 0xFF) * (1.0f / RELIEF_COST_MAX_GRADED)};
    return on;
}

PORTABLE bool is_tight(const ground_table *ground, motion m) {
    return (ground->blocked[cell_under(ground, m.x, m.y)] & heading_bit(m.turns)) != 0;
}

/* By a Pade approximant of the tangent, which is within 0.03% up to 45 degrees. */
PORTABLE float curvature_of(const vehicle_model *model, float steering) {
    float square = steering * steering;
    return model->per_wheelbase * steering * (15 - square) / (15 - 6 * square);
}

/* One period on. The wheels give what is asked, and cancel gravity, only as far as their traction reaches. */
PORTABLE motion advanced(const vehicle_model *model, motion m, stance on, float speed, float steering) {
    float way = copysignf(1, m.speed + 1e-6f * speed), pull = GRAVITY * model->period * on.climb;
    float most_loss = min_float(model->speed_loss, fabsf(m.speed) + model->speed_gain); /* past rest, it is a gain */
    float asked = way * clamp_float(way * (speed - m.speed), -most_loss, model->speed_gain);
    float gain = clamp_float(asked, -model->traction_step - pull, model->traction_step - pull);
    float swing = clamp_float(steering - m.steering, -model->steering_step, model->steering_step);

    float run = (m.speed + 0.5f * gain) * model->period, level_run = run * (1 - 0.5f * squared(on.climb));
    float half_turn = 0.5f * run * curvature_of(model, m.steering + 0.5f * swing);
    motion next = {m.x + level_run * (on.ahead_x - half_turn * on.ahead_y),
                   m.y + level_run * (on.ahead_y + half_turn * on.ahead_x), m.turns + half_turn * (float)(1 / PI),
                   m.speed + gain, m.steering + swing};
    return next;
}

/* The greater of the side slope and the load transfer, each as a share of its limit. A turn uphill adds to the
 * slope's transfer, and a banked one takes from it. */
PORTABLE float tipping_of(const vehicle_model *model, motion m, stance on) {
    float sideways = GRAVITY * on.lean - squared(m.speed) * curvature_of(model, m.steering);
    float tilt = squared(on.climb) + squared(on.lean), secant = 1 + tilt * (0.5f + 0.4f * tilt);
    return max_float(fabsf(on.lean) * (1 / model->side_limit), fabsf(sideways) * secant * model->per_transfer);
}

PORTABLE float speed_on_grade(const vehicle_model *model, float grade) {
    return model->top_speed + grade * (model->rough_speed - model->top_speed);
}

#endif
