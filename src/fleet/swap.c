/* Robots that must change places in a passage too narrow for it. The leader backs into one branch of the nearest fork
 * behind it, the others follow and take the other branch, and the leader goes in again first. */
#include "fleet/jam.h"
#include "fleet/route_field.h"

/* In units of patience. */
#define GIVES_UP 3 /* a robot that is stalled for this long gives its role up */
#define BETWEEN_SWAPS 5

static double route_left(const robot *r) { return between(r->body.at, r->aim) + r->beyond; }

static void take_role(robot *r, swap_role role, vec target) {
    relief_fleet_routes_restart(r, target);
    r->role = role;
}

static bool is_in_lane(const robot *leader, const robot *other) {
    double off_lane = norm(towards_segment(other->body.at, (segment){leader->body.at, leader->aim}));
    return other->role == NO_ROLE && off_lane < leader->body.radius + other->body.radius;
}

relief_status relief_fleet_swap_begin(relief_fleet *f, robot *leader, robot *const *pushed, size_t count,
                                      relief_error *error) {
    const robot *first = NULL;
    double widest = leader->body.radius;
    for (size_t i = 0; i < count; i++) {
        if (!is_in_lane(leader, pushed[i])) continue;
        if (!first) first = pushed[i];
        widest = max_double(widest, pushed[i]->body.radius);
    }
    if (!first || relief_fleet_obstacles_clearance(&f->obstacles, first->body.at, NULL) >= 3 * widest) return RELIEF_OK;

    jam_part *lead = part_of(f, leader);
    lead->swaps_at = leader->stalled + BETWEEN_SWAPS;
    lead->setbacks = 0;
    segment branches;
    relief_status found =
        relief_fleet_find_fork(&f->obstacles, leader->body.at, first->body.at, widest + SKIN, &branches, error);
    if (found != RELIEF_OK) return found == RELIEF_NO_RESULT ? RELIEF_OK : found;

    for (size_t i = 0; i < count; i++) {
        if (!is_in_lane(leader, pushed[i])) continue;
        take_role(pushed[i], LEAVING, branches.to);
        part_of(f, pushed[i])->leader = leader;
    }
    lead->leader = leader;
    lead->blocked_at = route_left(leader);
    lead->needed_at = f->steps;
    take_role(leader, BACKING, branches.from);
    return RELIEF_OK;
}

void relief_fleet_swap_advance(relief_fleet *f, robot *r) {
    robot *leader = part_of(f, r)->leader;
    jam_part *lead = part_of(f, leader);
    bool is_there = between(r->body.at, r->target) <= max_double(r->body.radius / 2, f->config.tolerance);
    bool is_over = leader->role != BACKING && leader->role != PASSING;
    if (r->role == PASSING)
        is_over = r->body.state == RELIEF_FLEET_ARRIVED || r->stalled > GIVES_UP ||
                  route_left(r) < lead->blocked_at - 4 * r->body.radius;

    if (is_over)
        take_role(r, NO_ROLE, r->goal);
    else if (r->role == BACKING && lead->needed_at + 1 < f->steps)
        take_role(r, PASSING, r->goal);
    else if (r->role == LEAVING && !is_there && r->stalled <= GIVES_UP)
        lead->needed_at = f->steps;
    else if (r->role == LEAVING || r->role == HOLDING)
        take_role(r, HOLDING, r->body.at);
}
