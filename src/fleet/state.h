/* The state of a whole fleet, which all parts of src/fleet share. */
#ifndef RELIEF_FLEET_STATE_H
#define RELIEF_FLEET_STATE_H

#include "base/buffer.h"
#include "fleet/obstacles.h"
#include "fleet/spatial_hash.h"

/* What deadlock resolution keeps for one robot. It is apart from `robot` because most steps do not read it.
 * Stall times are in units of the robot's patience. */
typedef struct deadlock_record {
    vec2 move;              /* metres: the move that PIBT chose for it */
    uint64_t listed_step;   /* the last step in which it was listed to choose a move */
    uint64_t planned_step;  /* the last step in which it chose one */
    float crowd_stall_time; /* since any robot in the crowd around it made progress */

    float swap_after;       /* the stall time at which it tries a swap */
    int relapses;           /* how often it was deadlocked after it had once arrived */
    robot *leader;          /* of the swap that it is part of */
    double blocked_at;      /* for a leader: metres of its route that remained when the swap began */
    uint64_t clearing_step; /* for a leader: the last step in which a follower was still leaving its way */
} deadlock_record;

typedef struct deadlock_state {
    deadlock_record *records; /* one for each robot */
    robot **listed;           /* the robots that choose a move in this step, in order of priority */
    robot **planned;          /* the robots that have chosen one, including those that were pushed */
    size_t listed_count;
    size_t planned_count;
} deadlock_state;

struct relief_fleet {
    relief_fleet_config config;
    robot *robots;
    size_t count;
    size_t under_way; /* robots that have not arrived */
    obstacle_grid obstacles;
    spatial_hash hash;
    deadlock_state deadlock;
    const body **found;     /* holds the result of the latest neighbours_of */
    buffer remote_bodies;   /* the neighbours that were passed to relief_fleet_step_one */
    buffer remote_pointers; /* a pointer to each of them */

    /* The largest of any robot, in metres. */
    double max_radius;
    double max_run_out; /* one step at top speed, and the braking after it */
    double max_step;    /* that step alone */
    double max_stop;    /* that braking alone */

    uint64_t steps; /* completed */
    uint64_t jam_moves;
};

/* The number of the step that is being computed. It counts from 1, so that 0 can mean "never". */
static inline uint64_t current_step(const relief_fleet *fleet) { return fleet->steps + 1; }

/* The body must belong to one of the fleet's own robots. */
static inline size_t index_of(const relief_fleet *fleet, const body *member) {
    return (size_t)((const robot *)member - fleet->robots);
}

static inline robot *robot_of(const relief_fleet *fleet, const body *member) {
    return &fleet->robots[index_of(fleet, member)];
}

static inline deadlock_record *record_of(const relief_fleet *fleet, const robot *self) {
    return &fleet->deadlock.records[self - fleet->robots];
}

/* The result is valid until the next call. */
static inline neighbours neighbours_of(const relief_fleet *fleet, const robot *self) {
    return spatial_hash_query(&fleet->hash, fleet->robots, (size_t)(self - fleet->robots), fleet->found);
}

/* Call this whenever a robot's position or goal has changed. */
static inline void update_arrival(relief_fleet *fleet, robot *self) {
    fleet->under_way += self->body.state == RELIEF_FLEET_ARRIVED;
    self->body.state = state_of(self, fleet->config.tolerance);
    fleet->under_way -= self->body.state == RELIEF_FLEET_ARRIVED;
    if (self->body.state == RELIEF_FLEET_ARRIVED) self->served_step = current_step(fleet);
}

#endif
