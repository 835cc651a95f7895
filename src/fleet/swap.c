/* Assigns the roles of a swap, and steps each robot through them. */
#include "fleet/swap.h"

#include "fleet/junction.h"
#include "fleet/route_following.h"

/* These are stall times, in units of patience. */
#define ROLE_TIMEOUT                                                                                                   \
    3 /* a robot that is stalled for this long gives up its role, so that a swap cannot last for ever */
#define SWAP_COOLDOWN 5 /* between two attempts by one leader, because the search for a junction is expensive */

/* These lengths are in radii. */
#define ROOM_TO_PASS 3     /* with this clearance round a blocker's centre, another robot can pass it without a swap */
#define BRANCH_REACHED 0.5 /* a follower need not reach its place in the branch exactly */
#define PASSED_DISTANCE 4  /* the leader is through when it is this far beyond the place where it was blocked */

static void take_role(robot *self, swap_role role, vec2 target) {
    relief_route_set_target(self, target);
    self->role = role;
}

/* True if `other` blocks the leader's way to its waypoint, and is not part of a swap already. */
static bool can_follow(const robot *leader, const robot *other) {
    segment lane = {leader->body.position, leader->waypoint};
    double from_lane = norm(point_to_segment(other->body.position, lane));
    return other->role == SWAP_NONE && from_lane < leader->body.radius + other->body.radius;
}

relief_status relief_swap_begin(relief_fleet *fleet, robot *leader, robot *const *pushed, size_t count,
                                relief_error *error) {
    const robot *blocker = NULL;
    double max_radius = leader->body.radius;
    for (size_t i = 0; i < count; i++) {
        if (!can_follow(leader, pushed[i])) continue;
        if (!blocker) blocker = pushed[i];
        max_radius = max_double(max_radius, pushed[i]->body.radius);
    }
    if (!blocker) return RELIEF_OK;
    double clearance = relief_obstacles_clearance(&fleet->obstacles, blocker->body.position, NULL);
    if (clearance >= ROOM_TO_PASS * max_radius) return RELIEF_OK;

    deadlock_record *record = record_of(fleet, leader);
    record->swap_after = leader->stall_time + SWAP_COOLDOWN;
    record->relapses = 0;
    junction branches;
    relief_status status = relief_junction_find(&fleet->obstacles, leader->body.position, blocker->body.position,
                                                max_radius + SAFETY_GAP, &branches, error);
    if (status == RELIEF_NO_RESULT) return RELIEF_OK;
    if (status != RELIEF_OK) return status;

    for (size_t i = 0; i < count; i++) {
        if (!can_follow(leader, pushed[i])) continue;
        take_role(pushed[i], SWAP_LEAVING, branches.second);
        record_of(fleet, pushed[i])->leader = leader;
    }
    record->leader = leader;
    record->blocked_at = remaining_route(leader);
    record->clearing_step = fleet->steps;
    take_role(leader, SWAP_BACKING, branches.first);
    return RELIEF_OK;
}

static bool is_swap_over(const relief_fleet *fleet, const robot *self, const robot *leader) {
    if (self->role != SWAP_PASSING) return leader->role != SWAP_BACKING && leader->role != SWAP_PASSING;
    double through_at = record_of(fleet, leader)->blocked_at - PASSED_DISTANCE * self->body.radius;
    return self->body.state == RELIEF_FLEET_ARRIVED || self->stall_time > ROLE_TIMEOUT ||
           remaining_route(self) < through_at;
}

void relief_swap_advance(relief_fleet *fleet, robot *self) {
    const robot *leader = record_of(fleet, self)->leader;
    deadlock_record *leader_record = record_of(fleet, leader);
    double tolerance = max_double(self->body.radius * BRANCH_REACHED, fleet->config.tolerance);
    bool is_at_target = distance_between(self->body.position, self->target) <= tolerance;

    if (is_swap_over(fleet, self, leader))
        take_role(self, SWAP_NONE, self->goal);
    else if (self->role == SWAP_BACKING && leader_record->clearing_step + 1 < fleet->steps)
        take_role(self, SWAP_PASSING, self->goal);
    else if (self->role == SWAP_LEAVING && !is_at_target && self->stall_time <= ROLE_TIMEOUT)
        leader_record->clearing_step = fleet->steps;
    else if (self->role == SWAP_LEAVING || self->role == SWAP_HOLDING)
        take_role(self, SWAP_HOLDING, self->body.position);
}
