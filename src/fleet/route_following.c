/* Turns a robot's route and its neighbours into a preferred velocity, and has the Voronoi cell make that safe. */
#include "fleet/route_following.h"

#include "fleet/route_field.h"
#include "fleet/voronoi_cell.h"

/* These lengths are in radii of the robot. */
#define REPLAN_ON_ROUTE 0.75 /* between replans near obstacles; under one radius, so that no corner is overshot */
#define REPLAN_IN_SIGHT 4.0  /* between checks that a target is still in sight, which seldom changes */
#define REPLAN_NO_ROUTE 16.0 /* between attempts after a search has failed, which is expensive */
#define STALE_RADIUS 0.125   /* a field that was searched for a radius this different may use the wrong passages */
#define CORNER_OVERSHOOT 0.5 /* a robot that can stop at once may step this far past a corner, to keep its speed */
#define MIN_PROGRESS 0.5     /* a smaller gain along the route is only jitter */
#define FADE_DISTANCE 4      /* repulsion fades within this of the goal, which may lie beside another robot's goal */

#define MAX_STALL_PER_STEP 0.25 /* a robot waits for at least four steps, however long a step is */
#define MIN_GAP 0.05            /* metres, at the nominal size; the repulsion grows no further below this gap */

/* The repulsion from a robot that has arrived is scaled by this. Otherwise two of them would close the gap between. */
#define ARRIVED_REPULSION 0.25

/* The sidestep is reduced by this fraction between robots that move the same way. Otherwise they circle each other. */
#define SAME_WAY_DISCOUNT 0.25

/* The velocity is scaled by this before it is limited. So a slight repulsion bends it, but does not slow it. */
#define SPEED_BOOST 1.3

float relief_route_stall_per_step(const relief_fleet_config *config, const robot *self) {
    double seconds = config->routes.patience * (self->bare_radius / NOMINAL_RADIUS) / (self->max_speed / NOMINAL_SPEED);
    /* A robot with limited acceleration also gets the time that it needs to move one radius from rest. */
    if (self->max_dv > 0) seconds += sqrt(2 * self->bare_radius / self->max_acceleration);
    return (float)min_double(config->dt / seconds, MAX_STALL_PER_STEP);
}

void relief_route_set_target(robot *self, vec2 target) {
    relief_route_field_drop(&self->field);
    self->target = target;
    self->waypoint = target;
    self->beyond_waypoint = 0;
    self->best_remaining = INFINITY;
    self->stall_time = 0;
    self->replan_in = 0;
    self->is_deadlocked = false;
    self->role = SWAP_NONE;
}

relief_status relief_route_replan(const relief_fleet *fleet, robot *self, relief_error *error) {
    double radius = self->body.radius + SAFETY_GAP;
    if (self->field && fabs(self->field->radius - radius) > radius * STALE_RADIUS)
        relief_route_field_drop(&self->field);
    waypoint next;
    segment trip = {self->body.position, self->target};
    TRY(relief_route_field_next(&self->field, &fleet->obstacles, trip, radius, &next, error));
    self->waypoint = next.position;
    self->beyond_waypoint = next.beyond;
    self->replan_in = (float)(radius * (self->field ? REPLAN_ON_ROUTE : REPLAN_IN_SIGHT));
    return RELIEF_OK;
}

static relief_status replan_if_due(const relief_fleet *fleet, robot *self, relief_error *error) {
    self->replan_in -= (float)(self->max_speed * fleet->config.dt);
    if (self->replan_in > 0) return RELIEF_OK;
    relief_status status = relief_route_replan(fleet, self, error);
    if (status != RELIEF_NO_RESULT) return status;
    /* The robot was located at a place where its margin leaves no way out. It keeps its waypoint, and retries later. */
    self->replan_in = (float)(REPLAN_NO_ROUTE * self->body.radius);
    return RELIEF_OK;
}

/* Heads for the waypoint, at the highest speed from which the robot can still stop at the end of its route. */
static vec2 velocity_to_waypoint(const robot *self, vec2 to_waypoint, double distance, double dt) {
    double beyond = self->beyond_waypoint;
    if (self->max_dv == 0) beyond = min_double(beyond, self->body.radius * CORNER_OVERSHOOT);
    double speed = min_double(self->max_speed, speed_for_run_out((distance + beyond) / dt, self->max_dv));
    return scaled(to_waypoint, speed / (distance + TINY));
}

vec2 relief_route_preferred_velocity(const robot *self, double dt) {
    vec2 to_waypoint = minus(self->waypoint, self->body.position);
    return velocity_to_waypoint(self, to_waypoint, norm(to_waypoint), dt);
}

static void update_progress(const relief_fleet *fleet, robot *self, double remaining) {
    bool is_at_target = remaining <= fleet->config.tolerance;
    if (is_at_target || remaining < self->best_remaining - MIN_PROGRESS * self->body.radius) {
        self->best_remaining = is_at_target ? INFINITY : remaining;
        self->stall_time = 0;
        self->is_deadlocked = false;
    } else {
        self->stall_time += self->stall_per_step;
    }
}

/* The repulsion from the neighbours plus the sidestep to the right, as a fraction of the top speed. */
static vec2 avoidance(const relief_fleet_config *config, const robot *self, neighbours others) {
    vec2 repulsion = {0, 0};
    vec2 discounted = {0, 0}; /* the repulsion from which the sidestep is made */
    vec2 own_motion = scaled(self->body.velocity, 1 / (self->max_speed * self->max_speed));
    double detect = config->routes.detect;
    for (size_t i = 0; i < others.count; i++) {
        const body *other = others.list[i];
        vec2 away = minus(self->body.position, other->position);
        double distance = norm(away) + TINY;
        double radii = self->body.radius + other->radius;
        double nominal_gap = max_double((distance - radii) / radii * (2 * NOMINAL_RADIUS), MIN_GAP);
        vec2 force = scaled(away, max_double(0, detect - nominal_gap) / (nominal_gap * detect * distance));
        if (other->state == RELIEF_FLEET_ARRIVED) force = scaled(force, ARRIVED_REPULSION);
        repulsion = plus(repulsion, force);
        double alignment = clamp_double(dot(own_motion, other->velocity), 0, 1);
        discounted = plus_scaled(discounted, force, 1 - SAME_WAY_DISCOUNT * alignment);
    }
    vec2 sum = plus_scaled(scaled(repulsion, config->routes.k_robot), left_normal(discounted), config->routes.k_side);
    return scaled(sum, 1 / NOMINAL_SPEED);
}

relief_status relief_route_steer(const relief_fleet *fleet, robot *self, neighbours others, relief_error *error) {
    const relief_fleet_config *config = &fleet->config;
    if (fleet->obstacles.count) TRY(replan_if_due(fleet, self, error));
    vec2 to_waypoint = minus(self->waypoint, self->body.position);
    double distance = norm(to_waypoint);
    double remaining = distance + self->beyond_waypoint;
    update_progress(fleet, self, remaining);

    vec2 preferred = velocity_to_waypoint(self, to_waypoint, distance, config->dt);
    if (others.count) {
        double fade = min_double(1, max_double(0, remaining - config->tolerance) / (FADE_DISTANCE * self->body.radius));
        vec2 bent = plus_scaled(preferred, avoidance(config, self, others), fade * self->max_speed);
        preferred = clamp_norm(scaled(bent, SPEED_BOOST), norm(preferred));
    }
    self->command = relief_voronoi_safe_velocity(self, preferred, others, &fleet->obstacles, config->dt);
    self->is_waiting = is_slow(self);
    return RELIEF_OK;
}
