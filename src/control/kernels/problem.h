/* Everything that one cycle's rollouts read. Places are metres from the corner of the terrain's window. */
#ifndef RELIEF_CONTROL_PROBLEM_H
#define RELIEF_CONTROL_PROBLEM_H

#include <relief/control.h>

#include "base/random.h"

#define GRAVITY 9.81f

enum { GROUP = 64, KNOTS = 8, ROUTE_POINTS = 128 };

typedef struct vehicle_model {
    float period, per_wheelbase, lock;
    float steering_step, speed_gain, speed_loss, traction_step; /* the most that one step can bring */
    float half_length, half_width;
    float side_limit;   /* the sine of the roll */
    float per_transfer; /* turns a sideways acceleration into a share of the load transfer's limit */
    float top_speed, rough_speed;
} vehicle_model;

/* What the robot is asked to reach. Its speed is along the route, and so never negative. */
typedef struct drive_input {
    float speed, steering;
} drive_input;

typedef struct motion {
    float x, y, turns, speed, steering; /* its yaw is in whole turns */
} motion;

/* Three planes of words. The first two say at which headings a footprint centred on the cell meets something. */
typedef struct ground_table {
    const uint32_t *blocked; /* a lethal or unknown cell */
    const uint32_t *near;    /* a lethal cell, within the berth */
    const uint32_t *surface; /* the worst grade under the robot, and the mean normal */
    int side;
    float per_cell;
} ground_table;

/* The path from the robot to the next stop on it, at even spacing. */
typedef struct route_table {
    float x[ROUTE_POINTS], y[ROUTE_POINTS], speed[ROUTE_POINTS];
    float along_x[ROUTE_POINTS], along_y[ROUTE_POINTS]; /* the way that it runs */
    float spacing, last, length;                        /* `last` is the index of the last point */
    float direction, speed_limit, easing;               /* `easing` is the deceleration towards its end */
    float finish; /* metres before the end in which an offset can still be mended */
} route_table;

typedef struct moving_disc {
    float x, y, vx, vy, radius;
} moving_disc;

typedef struct cost_weights {
    float pace, offset, terrain, tilt, near, effort;
} cost_weights;

/* Each group of rollouts adds its noise to one of these. Noise about the last choice alone would never find the way
 * round a wide rock, or a hard stop in time. */
typedef enum family { PURSUING, PASSING_LEFT, PASSING_RIGHT, CARRYING_ON, BRAKING, FAMILIES } family;

typedef struct problem {
    vehicle_model model;
    ground_table ground;
    cost_weights weights;
    motion start;
    float stopping_distance, stopping_time; /* what a rollout meets within these makes it unsafe */
    float sight;                            /* metres ahead that it would like to know */
    float mover_berth, offset_weight;       /* the weight is that of `weights`, or more while a mover is about */
    int rollouts, steps, knot_steps, mover_count;
    uint64_t key;
    drive_input noise;
    moving_disc movers[RELIEF_MAX_MOVERS];
    route_table route;
    drive_input bases[FAMILIES][RELIEF_MAX_STEPS];
} problem;

PORTABLE family family_of(int rollout) {
    int turn = rollout / GROUP % 8;
    return turn < FAMILIES ? (family)turn : CARRYING_ON;
}

/* Noise is drawn at knots and joined by lines, so that a rollout holds a manoeuvre. Rollouts come in mirrored pairs,
 * which cancels any bias. Through a group the noise grows from none, so some refine and others explore. */
PORTABLE drive_input noise_at(const problem *p, int rollout, int knot) {
    gaussian_pair draw = random_gaussians(p->key, (uint32_t)((rollout >> 1) * KNOTS + knot));
    float scale = squared((float)(rollout & (GROUP - 2)) * (1.0f / (GROUP - 2))) * (float)(1 - 2 * (rollout & 1));
    drive_input noise = {scale * p->noise.speed * draw.first, scale * p->noise.steering * draw.second};
    return noise;
}

#endif
