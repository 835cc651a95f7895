/* One robot's state, and how it brakes. */
#ifndef RELIEF_FLEET_ROBOT_H
#define RELIEF_FLEET_ROBOT_H

#include <relief/fleet.h>

#include "fleet/plane.h"

/* Metres kept between surfaces, so that rounding never makes a contact. */
#define SKIN 0.001

/* What its neighbours know of a robot. */
typedef struct body {
    vec at, velocity;
    vec stop;      /* from `at` to where it would come to rest if it braked from now on */
    double radius; /* with the margin for an uncertain position */
    int priority;
    relief_fleet_state state;
} body;

typedef struct neighbours {
    const body **list;
    size_t count;
} neighbours;

/* In a swap of places, the leader backs and then passes; the others leave its way and then hold. */
typedef enum swap_role { NO_ROLE, BACKING, PASSING, LEAVING, HOLDING } swap_role;

typedef struct robot {
    body body; /* first, so that a body leads back to its robot */
    vec goal;
    vec next; /* the velocity chosen for this step */
    double max_speed;
    double braking; /* the most that its velocity may change in one step; 0 for no limit */
    double bare_radius, max_acceleration;
    bool yields; /* it is held up in this step */

    /* The rest serves RELIEF_FLEET_ROUTES. */
    vec target;         /* the goal, or for a while a place out of another's way */
    vec aim;            /* the next corner of the route there */
    double beyond;      /* the length of the route after `aim` */
    double record;      /* the least length of route that it has had left */
    float stalled;      /* how long ago that was, in units of its patience */
    bool is_stuck;      /* others must make way until it beats its record */
    float impatience;   /* what one step adds to `stalled` */
    uint64_t served_at; /* the step in which it was last at its goal, or gave up its turn; 0 if never */
    float unseen;       /* how far it may yet move, in metres, before `aim` is chosen again */
    swap_role role;
    struct route *route; /* NULL while the target is in sight */
} robot;

/* How far a robot gets in one step at `speed` and then braking, in units of the step's time. */
static inline double run_out(double speed, double braking) {
    if (speed <= braking || braking == 0) return speed;
    double steps = floor(speed / braking);
    return (steps + 1) * (speed - braking * steps / 2);
}

static inline double speed_for_run_out(double run, double braking) {
    if (run <= braking || braking == 0) return run;
    double steps = floor((sqrt(1 + 8 * run / braking) - 1) / 2);
    return run / (steps + 1) + braking * steps / 2;
}

static inline vec braked(vec velocity, double braking) {
    double speed = norm(velocity);
    return times(velocity, braking > 0 && speed > braking ? 1 - braking / speed : 0);
}

/* A velocity's run-out, as a vector in metres. */
static inline vec run_of(vec velocity, double braking, double dt) {
    if (braking == 0) return times(velocity, dt);
    return times(unit(velocity), dt * run_out(norm(velocity), braking));
}

static inline vec stop_of(vec velocity, double braking, double dt) {
    return braking == 0 ? (vec){0, 0} : run_of(braked(velocity, braking), braking, dt);
}

static inline bool is_held_up(const robot *r) { return norm2(r->next) < r->max_speed * r->max_speed / 100; }

/* One that is too fast to stop has not arrived. */
static inline relief_fleet_state state_of(const robot *r, double tolerance) {
    if (norm2(minus(r->goal, r->body.at)) <= tolerance * tolerance && norm2(r->body.stop) == 0)
        return RELIEF_FLEET_ARRIVED;
    return r->yields ? RELIEF_FLEET_WAITING : RELIEF_FLEET_MOVING;
}

/* The velocity nearest to `wish` that the robot can take in one step. */
static inline vec within_acceleration(const robot *r, vec wish) {
    if (r->braking == 0) return wish;
    return plus(r->body.velocity, at_most(minus(wish, r->body.velocity), r->braking));
}

#endif
