/* Everything that the rollouts of one control cycle read. Positions are in metres from the window's corner. */
#ifndef RELIEF_CONTROL_PROBLEM_H
#define RELIEF_CONTROL_PROBLEM_H

#include <relief/control.h>

#include "base/random.h"

#define GRAVITY 9.81f   /* Metres a second squared. */
#define REST_SPEED 0.02 /* Metres a second. A slower robot counts as stopped, since odometry is never exactly 0. */

/* Metres that a stop must leave free. If the robot stopped right at unseen ground, odometry noise would put that ground
 * under it, and it would creep on cell by cell. */
#define STOP_CLEARANCE 0.1f

#define MAX_DISTANCE 1e6 /* Metres. A float can still hold the square of this. */

enum {
    GROUP_SIZE = 64,       /* Rollouts that share a nominal sequence. They fill four of the widest vectors. */
    NOISE_KNOTS = 8,       /* Along the horizon. With few knots, a rollout holds each manoeuvre for a while. */
    REFERENCE_POINTS = 128 /* They cover the distance of one horizon at top speed. */
};

/* A kinematic bicycle. */
typedef struct vehicle_model {
    float period; /* Seconds a step. */
    float inverse_wheelbase;
    float max_steering; /* Radians. */
    /* The largest changes in one step: of the steering, of the speed as commanded, and of the speed by traction. */
    float max_steering_change, max_speed_gain, max_speed_loss, max_traction_change;
    float half_length, half_width;
    float max_roll_sine;
    float load_transfer_gain; /* Turns a lateral acceleration into a share of the limit on load transfer. */
    float max_speed, rough_speed;
} vehicle_model;

/* What the robot is asked to reach. The speed is along the path, so it is never negative. */
typedef struct control_input {
    float speed, steering;
} control_input;

typedef struct control_sequence {
    control_input steps[RELIEF_MAX_STEPS];
} control_sequence;

typedef struct bicycle_state {
    float x, y;
    float yaw_turns; /* The yaw in whole turns, which is cheap to wrap. */
    float speed, steering;
} bicycle_state;

/* One word a cell in each table. The first two have a bit for each heading of a footprint centred on the cell. */
typedef struct terrain_tables {
    const uint32_t *blocked; /* The footprint touches a lethal or unknown cell. */
    const uint32_t *near;    /* A lethal cell is within the berth. */
    const uint32_t *surface; /* The worst grade under the robot, and the mean normal. See pack_surface. */
    int side;                /* Cells. */
    float cells_per_metre;
    float footprint_offset; /* Metres from a pose forward to the point at which the tables are read. */
} terrain_tables;

/* The path from the robot to its next stop, at even spacing. */
typedef struct reference_path {
    float x[REFERENCE_POINTS], y[REFERENCE_POINTS], speed[REFERENCE_POINTS];
    float tangent_x[REFERENCE_POINTS], tangent_y[REFERENCE_POINTS]; /* In the direction of travel. */
    float spacing;
    float last_index;
    float length;    /* Metres to the stop, which may lie beyond the last point. */
    float direction; /* 1 forwards, or -1 backwards. */
    float speed_limit;
    float deceleration;    /* With which it plans to come to the stop. */
    float approach_length; /* Metres before the stop in which an offset can still be corrected. */
} reference_path;

typedef struct moving_disc {
    float x, y, vx, vy, radius;
} moving_disc;

/* As in relief_control_config. */
typedef struct cost_weights {
    float pace, offset, terrain, tilt, near, effort;
} cost_weights;

/* Each group of rollouts adds its noise to one of these nominal control sequences. Sampling around the last solution
 * alone would never find the way round a wide rock, or a hard stop in time. */
typedef enum nominal_kind {
    NOMINAL_PURSUIT,
    NOMINAL_PASS_LEFT,
    NOMINAL_PASS_RIGHT,
    NOMINAL_WARM_START,
    NOMINAL_BRAKE,
    NOMINAL_COUNT
} nominal_kind;

typedef struct mppi_problem {
    vehicle_model model;
    terrain_tables terrain;
    cost_weights weights;
    bicycle_state start;
    float stopping_distance, stopping_time; /* A hazard within these makes a rollout unsafe. */
    float caution_distance;                 /* Metres. Unknown ground within this makes the robot slow down. */
    float mover_berth;                      /* Metres that it prefers to keep from movers. */
    float offset_weight;                    /* That of `weights`, or more while a mover is near. */
    int rollouts, steps, steps_per_knot, mover_count;
    uint64_t noise_key;
    control_input noise_sigma;
    moving_disc movers[RELIEF_MAX_MOVERS];
    reference_path reference;
    control_input nominal[NOMINAL_COUNT][RELIEF_MAX_STEPS];
} mppi_problem;

static inline float bounded_distance(double metres) { return (float)clamp_double(metres, -MAX_DISTANCE, MAX_DISTANCE); }

/* In every eight groups, each kind has one. The warm start also has the other three, since it is usually the best. */
PORTABLE nominal_kind nominal_of(int rollout) {
    int group = rollout / GROUP_SIZE % 8;
    return group < NOMINAL_COUNT ? (nominal_kind)group : NOMINAL_WARM_START;
}

/* Noise is drawn at the knots and interpolated between them. Rollouts come in antithetic pairs, which cancels any bias.
 * The noise grows from none through each group, so that some rollouts refine and others explore. */
PORTABLE control_input noise_at(const mppi_problem *p, int rollout, int knot) {
    gaussian_pair draw = random_gaussians(p->noise_key, (uint32_t)((rollout >> 1) * NOISE_KNOTS + knot));
    float place_in_group = (float)(rollout & (GROUP_SIZE - 2)) * (1.0f / (GROUP_SIZE - 2));
    float sign = (float)(1 - 2 * (rollout & 1));
    float scale = squared(place_in_group) * sign;
    control_input noise = {scale * p->noise_sigma.speed * draw.first, scale * p->noise_sigma.steering * draw.second};
    return noise;
}

#endif
