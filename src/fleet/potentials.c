/* The classic potential fields. Nothing here prevents contact. */
#include "fleet/fleet.h"

/* `away` runs from the other's centre, or from the nearest point of an outline, to the robot's. */
static vec repulsion(const relief_fleet_config *c, vec away, double radii) {
    double gap = max_double(norm(away) - radii, c->fields.eps);
    return times(unit(away), max_double(0, 1 / gap - 1 / c->fields.detect));
}

/* Every disc pushes. A map counts as one obstacle, or else its push would depend on how its outline is cut up. */
static vec push_of_obstacles(const relief_fleet *f, const body *self) {
    vec push = {0, 0}, to_map = {INFINITY, 0};
    for (obstacle_list near = obstacles_near(&f->obstacles, self->at); near.next != near.end; near.next++) {
        const obstacle *it = &f->obstacles.all[*near.next];
        vec towards = towards_segment(self->at, it->core);
        if (*near.next >= f->obstacles.disc_count)
            to_map = shorter(to_map, towards);
        else
            push = minus(push, repulsion(&f->config, towards, self->radius + it->radius));
    }
    return to_map.x == INFINITY ? push : minus(push, repulsion(&f->config, to_map, self->radius));
}

static bool must_yield(const relief_fleet_config *c, const body *self, neighbours others) {
    for (size_t i = 0; i < others.count; i++) {
        const body *other = others.list[i];
        if (other->priority < self->priority && other->state != RELIEF_FLEET_ARRIVED &&
            between(other->at, self->at) < c->fields.yield)
            return true;
    }
    return false;
}

void relief_fleet_potentials_steer(const relief_fleet *f, robot *r, neighbours others) {
    const relief_fleet_config *c = &f->config;
    const body *self = &r->body;
    vec wish = {0, 0}, push = {0, 0}, to_goal = minus(r->goal, self->at);
    r->yields = norm(to_goal) > c->tolerance && must_yield(c, self, others);
    if (norm(to_goal) > c->tolerance && !r->yields) {
        for (size_t i = 0; i < others.count; i++)
            push = plus(push, repulsion(c, minus(self->at, others.list[i]->at), self->radius + others.list[i]->radius));
        wish = times(to_goal, c->fields.k_goal / (norm(to_goal) + c->fields.eps));
        wish = along(wish, push_of_obstacles(f, self), c->fields.k_obstacle);
        wish = along(wish, push, c->fields.k_robot);
        /* The push points backwards, so its left is the robot's right. */
        wish = along(wish, turned_left(push), c->fields.k_side);
    }
    r->next = within_acceleration(r, at_most(wish, r->max_speed));
}
