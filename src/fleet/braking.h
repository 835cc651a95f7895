/* How far a robot with limited acceleration travels before it stops, in discrete steps.
 *
 * `max_dv` is the most that its velocity may change in one step, in m/s; 0 means no limit. The "run-out" of a velocity
 * is one step at that velocity, followed by braking in a straight line until the robot is at rest. */
#ifndef RELIEF_FLEET_BRAKING_H
#define RELIEF_FLEET_BRAKING_H

#include "fleet/geometry.h"

/* The length of the run-out divided by dt. It is the sum of the speeds in all of its steps. */
static inline double run_out_per_dt(double speed, double max_dv) {
    if (speed <= max_dv || max_dv == 0) return speed;
    double steps = floor(speed / max_dv);
    return (steps + 1) * (speed - max_dv * steps / 2);
}

/* The inverse of run_out_per_dt: the highest speed from which a robot can still stop within a given length. */
static inline double speed_for_run_out(double length_per_dt, double max_dv) {
    if (length_per_dt <= max_dv || max_dv == 0) return length_per_dt;
    double steps = floor((sqrt(1 + 8 * length_per_dt / max_dv) - 1) / 2);
    return length_per_dt / (steps + 1) + max_dv * steps / 2;
}

/* The velocity after one step of full braking. */
static inline vec2 after_braking(vec2 velocity, double max_dv) {
    double speed = norm(velocity);
    return scaled(velocity, max_dv > 0 && speed > max_dv ? 1 - max_dv / speed : 0);
}

/* The run-out as a displacement, in metres. */
static inline vec2 run_out_of(vec2 velocity, double max_dv, double dt) {
    if (max_dv == 0) return scaled(velocity, dt);
    return scaled(normalised(velocity), dt * run_out_per_dt(norm(velocity), max_dv));
}

/* The displacement, in metres, of a robot that has just moved at `velocity` and now brakes until it is at rest. */
static inline vec2 stopping_offset(vec2 velocity, double max_dv, double dt) {
    return max_dv == 0 ? (vec2){0, 0} : run_out_of(after_braking(velocity, max_dv), max_dv, dt);
}

#endif
