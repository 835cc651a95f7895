/* The state of one robot. */
#ifndef RELIEF_FLEET_ROBOT_H
#define RELIEF_FLEET_ROBOT_H

#include <relief/fleet.h>

#include "fleet/braking.h"

#define SAFETY_GAP 0.001 /* metres that are kept between surfaces, so that rounding never causes a contact */

/* A robot that moves this many times slower than its top speed is reported as waiting. */
#define WAITING_SPEED_RATIO 10

/* What its neighbours know about a robot. */
typedef struct body {
    vec2 position;
    vec2 velocity;
    vec2 stop_offset; /* from `position` to where it would come to rest if it braked from now on */
    double radius;    /* includes the margin for an uncertain position */
    int priority;
    relief_fleet_state state;
} body;

typedef struct neighbours {
    const body **list;
    size_t count;
} neighbours;

/* A robot's part in a swap; see swap.h. */
typedef enum swap_role {
    SWAP_NONE,
    SWAP_BACKING, /* the leader backs into one branch of a junction */
    SWAP_PASSING, /* the leader goes on towards its goal, past the followers */
    SWAP_LEAVING, /* a follower moves into the other branch */
    SWAP_HOLDING  /* a follower waits there */
} swap_role;

typedef struct robot {
    body body; /* must come first, so that a pointer to a body is also a pointer to its robot */
    vec2 goal;
    vec2 command; /* the velocity that was chosen for this step */
    double max_speed;
    double max_dv;      /* the most that its velocity may change in one step; 0 for no limit */
    double bare_radius; /* without the margin */
    double max_acceleration;
    bool is_waiting; /* it is slow, or it gives way, in this step */

    /* Only RELIEF_FLEET_ROUTES uses the rest. Stall times are in units of the robot's patience. */
    vec2 target;            /* the goal or, during a swap, a place out of another robot's way */
    vec2 waypoint;          /* the next corner of the route to the target */
    double beyond_waypoint; /* metres of route after that corner */
    double best_remaining;  /* metres: the shortest that the remaining route has been */
    float stall_time;       /* since `best_remaining` last fell */
    bool is_deadlocked;     /* the others must make way until it makes progress again */
    float stall_per_step;   /* what one step adds to `stall_time` */
    uint64_t served_step;   /* when it was last at its goal, or gave up its turn; 0 if never */
    float replan_in;        /* metres that it may move before its waypoint is chosen again */
    swap_role role;
    struct route_field *field; /* NULL while the target is in sight */
} robot;

static inline double remaining_route(const robot *self) {
    return distance_between(self->body.position, self->waypoint) + self->beyond_waypoint;
}

static inline bool is_slow(const robot *self) {
    return norm2(self->command) < self->max_speed * self->max_speed / (WAITING_SPEED_RATIO * WAITING_SPEED_RATIO);
}

/* A robot has arrived only if it can also stop at once. */
static inline relief_fleet_state state_of(const robot *self, double tolerance) {
    bool is_at_goal = norm2(minus(self->goal, self->body.position)) <= tolerance * tolerance;
    if (is_at_goal && norm2(self->body.stop_offset) == 0) return RELIEF_FLEET_ARRIVED;
    return self->is_waiting ? RELIEF_FLEET_WAITING : RELIEF_FLEET_MOVING;
}

/* The velocity nearest to `preferred` that the robot can reach in one step. */
static inline vec2 limit_acceleration(const robot *self, vec2 preferred) {
    if (self->max_dv == 0) return preferred;
    return plus(self->body.velocity, clamp_norm(minus(preferred, self->body.velocity), self->max_dv));
}

#endif
