/* Decides which robots are deadlocked, and in which order they choose their moves. */
#include "fleet/deadlock.h"

#include <stdlib.h>

#include "fleet/pibt.h"
#include "fleet/route_following.h"
#include "fleet/swap.h"
#include "fleet/voronoi_cell.h"

/* These are stall times, in units of patience. */
#define STALL_PER_HOP 0.2f /* added for each robot that passes on news of progress, so the news reaches five robots */
#define MAX_QUEUE_WAIT 8   /* after this a robot is deadlocked even in a queue that moves, so that it cannot starve */
#define PUSH_BEFORE_SWAP 2 /* pushing is cheaper than a swap, so it is tried for this long first */
#define MAX_TURN 30        /* after this a robot drops to the lowest priority, so that the others get their turn */

/* Two robots that must change places can each reach their goal by pushing the other off its own, again and again. After
 * this many such relapses, a robot tries a swap at once. */
enum { RELAPSES_BEFORE_SWAP = 2 };

relief_status relief_deadlock_create(deadlock_state *state, size_t robots, relief_error *error) {
    state->records = calloc(robots, sizeof *state->records);
    state->listed = calloc(robots, sizeof(robot *));
    state->planned = calloc(robots, sizeof(robot *));
    return state->records && state->listed && state->planned ? RELIEF_OK : OUT_OF_MEMORY(error);
}

void relief_deadlock_free(deadlock_state *state) {
    free(state->records);
    free(state->listed);
    free(state->planned);
}

static const robot *leader_or_self(const relief_fleet *fleet, const robot *self) {
    return self->role == SWAP_NONE ? self : record_of(fleet, self)->leader;
}

/* The robot that was served longest ago goes first. So a robot that was pushed off its goal does not push back. */
static int compare_robots(const robot *first, const robot *second) {
    if (first->served_step != second->served_step) return first->served_step < second->served_step ? -1 : 1;
    if (first->body.priority != second->body.priority) return first->body.priority < second->body.priority ? -1 : 1;
    return (first > second) - (first < second);
}

/* The robots of a swap all take the rank of their leader, and the leader goes first among them. */
static int compare_ranks(const void *first_entry, const void *second_entry, void *fleet) {
    const robot *first = *(robot *const *)first_entry;
    const robot *second = *(robot *const *)second_entry;
    const robot *first_leader = leader_or_self(fleet, first);
    const robot *second_leader = leader_or_self(fleet, second);
    if (first_leader != second_leader) return compare_robots(first_leader, second_leader);
    if (first == first_leader || second == second_leader) return (second == second_leader) - (first == first_leader);
    return compare_robots(first, second);
}

/* A queue that moves is not a deadlock. So news of any robot's progress spreads from neighbour to neighbour. */
static float update_crowd_stall_time(relief_fleet *fleet, const robot *self) {
    float stall_time = self->stall_time;
    neighbours others = neighbours_of(fleet, self);
    for (size_t i = 0; i < others.count; i++) {
        const robot *other = robot_of(fleet, others.list[i]);
        if (other->body.state == RELIEF_FLEET_ARRIVED) continue;
        float news = other->stall_time < 1 ? other->stall_time : record_of(fleet, other)->crowd_stall_time;
        stall_time = min_float(stall_time, news + STALL_PER_HOP);
    }
    record_of(fleet, self)->crowd_stall_time = stall_time;
    return stall_time;
}

static void detect_deadlock(relief_fleet *fleet, robot *self) {
    if (self->stall_time < 1 || self->is_deadlocked) return;
    if (update_crowd_stall_time(fleet, self) < 1 && self->stall_time < MAX_QUEUE_WAIT) return;
    deadlock_record *record = record_of(fleet, self);
    self->is_deadlocked = true;
    record->relapses += self->served_step != 0;
    record->swap_after = record->relapses >= RELAPSES_BEFORE_SWAP ? 0 : self->stall_time + PUSH_BEFORE_SWAP;
}

/* Updates the robot's part in a deadlock or a swap. Returns true if the others must make way for it. */
static bool claims_right_of_way(relief_fleet *fleet, robot *self) {
    if (self->role != SWAP_NONE) {
        relief_swap_advance(fleet, self);
        return self->role != SWAP_NONE && self->role != SWAP_HOLDING;
    }
    detect_deadlock(fleet, self);
    if (self->stall_time >= MAX_TURN) {
        self->served_step = current_step(fleet);
        self->stall_time = 1;
        record_of(fleet, self)->swap_after = 1;
    }
    return self->is_deadlocked;
}

/* A robot that has nowhere to go is not listed. It moves only when it is pushed. */
static void add_to_list(relief_fleet *fleet, robot *self) {
    bool is_idle = self->role == SWAP_NONE ? self->body.state == RELIEF_FLEET_ARRIVED : self->role == SWAP_HOLDING;
    deadlock_record *record = record_of(fleet, self);
    if (is_idle || record->listed_step == current_step(fleet)) return;
    record->listed_step = current_step(fleet);
    fleet->deadlock.listed[fleet->deadlock.listed_count++] = self;
}

static void list_by_rank(relief_fleet *fleet) {
    fleet->deadlock.listed_count = 0;
    for (robot *self = fleet->robots; self < fleet->robots + fleet->count; self++) {
        if (!claims_right_of_way(fleet, self)) continue;
        add_to_list(fleet, self);
        /* Its neighbours are listed too. Otherwise it would push back a robot that has just got past it. */
        close_neighbours close = relief_pibt_close_neighbours(fleet, self);
        for (int i = 0; i < close.count; i++)
            add_to_list(fleet, close.robots[i]);
    }
    qsort_r(fleet->deadlock.listed, fleet->deadlock.listed_count, sizeof(robot *), compare_ranks, fleet);
}

/* Turns the move that PIBT chose into a safe velocity. A robot that gives way does so at its top speed. */
static void command_move(relief_fleet *fleet, robot *self) {
    double dt = fleet->config.dt;
    double speed = self->is_waiting ? self->max_speed : norm(relief_route_preferred_velocity(self, dt));
    vec2 preferred = scaled(normalised(record_of(fleet, self)->move), speed);
    self->command = relief_voronoi_safe_velocity(self, preferred, neighbours_of(fleet, self), &fleet->obstacles, dt);
    self->is_waiting |= is_slow(self);
}

relief_status relief_deadlock_resolve(relief_fleet *fleet, relief_error *error) {
    deadlock_state *state = &fleet->deadlock;
    list_by_rank(fleet);
    state->planned_count = 0;
    for (size_t i = 0; i < state->listed_count; i++) {
        robot *self = state->listed[i];
        if (has_planned(fleet, self)) continue;
        size_t first_pushed = state->planned_count + 1;
        relief_pibt_plan(fleet, self);
        if (self->is_deadlocked && self->role == SWAP_NONE && self->stall_time >= record_of(fleet, self)->swap_after)
            TRY(relief_swap_begin(fleet, self, state->planned + first_pushed, state->planned_count - first_pushed,
                                  error));
    }
    for (size_t i = 0; i < state->planned_count; i++)
        command_move(fleet, state->planned[i]);
    fleet->jam_moves += state->planned_count;
    return RELIEF_OK;
}
