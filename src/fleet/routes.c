/* The default method: follow the route, give other robots room, and keep to the cell. */
#include "fleet/cell.h"
#include "fleet/fleet.h"
#include "fleet/route_field.h"

/* In radii: how far a robot moves between looks at its route and at a goal in sight, and what counts as progress. */
#define LOOK_ON_ROUTE 0.75
#define LOOK_IN_SIGHT 4.0
#define PROGRESS 0.5

#define LEAST_GAP 0.05 /* metres, at the stated size: the push grows no further */
#define PARKED 0.25    /* of the push is left once a robot has arrived, or two would close the gap between them */
#define COMPANY 0.25   /* of the sidestep is spared between robots that run the same way, and would circle each other */
#define EAGERNESS 1.3  /* a slight push bends the velocity without slowing it */

float relief_fleet_routes_impatience(const relief_fleet_config *c, const robot *r) {
    double seconds = c->routes.patience * (r->bare_radius / STATED_RADIUS) / (r->max_speed / STATED_SPEED);
    if (r->braking > 0) seconds += sqrt(2 * r->bare_radius / r->max_acceleration); /* to get going */
    return (float)min_double(c->dt / seconds, 0.25);
}

void relief_fleet_routes_restart(robot *r, vec target) {
    relief_fleet_route_drop(&r->route);
    r->target = r->aim = target;
    r->beyond = 0;
    r->record = INFINITY;
    r->stalled = r->unseen = 0;
    r->is_stuck = false;
    r->role = NO_ROLE;
}

relief_status relief_fleet_routes_look(const relief_fleet *f, robot *r, relief_error *error) {
    double radius = r->body.radius + SKIN;
    /* A field that was searched with quite another margin takes the wrong passages. */
    if (r->route && fabs(r->route->radius - radius) > radius / 8) relief_fleet_route_drop(&r->route);
    waypoint next;
    TRY(relief_fleet_route_follow(&r->route, &f->obstacles, (segment){r->body.at, r->target}, radius, &next, error));
    r->aim = next.at;
    r->beyond = next.beyond;
    r->unseen = (float)(radius * (r->route ? LOOK_ON_ROUTE : LOOK_IN_SIGHT));
    return RELIEF_OK;
}

static relief_status keep_looking(const relief_fleet *f, robot *r, relief_error *error) {
    r->unseen -= (float)(r->max_speed * f->config.dt);
    if (r->unseen > 0) return RELIEF_OK;
    relief_status status = relief_fleet_routes_look(f, r, error);
    if (status != RELIEF_NO_RESULT) return status;
    /* It has been located where its margin leaves no way out. It keeps its aim, and looks again later. */
    r->unseen = (float)(4 * LOOK_IN_SIGHT * r->body.radius);
    return RELIEF_OK;
}

static vec pull(const robot *r, vec to_aim, double distance, double dt) {
    double run = (r->braking > 0 ? distance + r->beyond : distance + min_double(r->beyond, r->body.radius / 2)) / dt;
    return times(to_aim, min_double(r->max_speed, speed_for_run_out(run, r->braking)) / (distance + TINY));
}

vec relief_fleet_routes_pull(const robot *r, double dt) {
    vec to_aim = minus(r->aim, r->body.at);
    return pull(r, to_aim, norm(to_aim), dt);
}

static void note_progress(const relief_fleet *f, robot *r, double left) {
    bool is_there = left <= f->config.tolerance;
    if (is_there || left < r->record - PROGRESS * r->body.radius) {
        r->record = is_there ? INFINITY : left;
        r->stalled = 0;
        r->is_stuck = false;
    } else {
        r->stalled += r->impatience;
    }
}

/* The push and the sidestep, as a share of the top speed. */
static vec nudge(const relief_fleet_config *c, const robot *r, neighbours others) {
    const body *self = &r->body;
    vec push = {0, 0}, backing = {0, 0}, own_way = times(self->velocity, 1 / (r->max_speed * r->max_speed));
    for (size_t i = 0; i < others.count; i++) {
        const body *other = others.list[i];
        vec away = minus(self->at, other->at);
        double distance = norm(away) + TINY, size = self->radius + other->radius;
        double gap = max_double((distance - size) / size * (2 * STATED_RADIUS), LEAST_GAP);
        vec force = times(away, max_double(0, c->routes.detect - gap) / (gap * c->routes.detect * distance));
        if (other->state == RELIEF_FLEET_ARRIVED) force = times(force, PARKED);
        push = plus(push, force);
        backing = along(backing, force, 1 - COMPANY * clamp_double(dot(own_way, other->velocity), 0, 1));
    }
    return times(along(times(push, c->routes.k_robot), turned_left(backing), c->routes.k_side), 1 / STATED_SPEED);
}

relief_status relief_fleet_routes_steer(const relief_fleet *f, robot *r, neighbours others, relief_error *error) {
    if (f->obstacles.count) TRY(keep_looking(f, r, error));
    vec to_aim = minus(r->aim, r->body.at);
    double distance = norm(to_aim), left = distance + r->beyond;
    note_progress(f, r, left);
    vec wish = pull(r, to_aim, distance, f->config.dt);
    if (others.count) {
        /* Nudges fade near the goal, which may well lie beside another robot's. */
        double fade = min_double(1, max_double(0, left - f->config.tolerance) / (4 * r->body.radius));
        vec nudged = along(wish, nudge(&f->config, r, others), fade * r->max_speed);
        wish = at_most(times(nudged, EAGERNESS), norm(wish));
    }
    r->next = relief_fleet_cell_steer(r, wish, others, &f->obstacles, f->config.dt);
    r->yields = is_held_up(r);
    return RELIEF_OK;
}
