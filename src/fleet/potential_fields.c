/* The velocity is the sum of an attraction to the goal, repulsions from robots and obstacles, and a sidestep. */
#include "fleet/potential_fields.h"

/* Returns a vector in the direction of `offset`, which joins the two centres. `radii` is the sum of the two radii. */
static vec2 repulsion(const relief_fleet_config *config, vec2 offset, double radii) {
    double gap = max_double(norm(offset) - radii, config->fields.eps);
    return scaled(normalised(offset), max_double(0, 1 / gap - 1 / config->fields.detect));
}

/* Every disc repels. A map repels only from its nearest point. Otherwise its force would depend on how many segments
 * its outline has. */
static vec2 obstacle_repulsion(const relief_fleet *fleet, const body *self) {
    vec2 sum = {0, 0};
    vec2 to_map = {INFINITY, 0};
    for (obstacle_list near = obstacles_near(&fleet->obstacles, self->position); near.next != near.end; near.next++) {
        const capsule *obstacle = &fleet->obstacles.all[*near.next];
        vec2 to_obstacle = point_to_segment(self->position, obstacle->axis);
        if (*near.next >= fleet->obstacles.disc_count)
            to_map = shorter(to_map, to_obstacle);
        else
            sum = minus(sum, repulsion(&fleet->config, to_obstacle, self->radius + obstacle->radius));
    }
    return to_map.x == INFINITY ? sum : minus(sum, repulsion(&fleet->config, to_map, self->radius));
}

static vec2 robot_repulsion(const relief_fleet_config *config, const body *self, neighbours others) {
    vec2 sum = {0, 0};
    for (size_t i = 0; i < others.count; i++) {
        const body *other = others.list[i];
        sum = plus(sum, repulsion(config, minus(self->position, other->position), self->radius + other->radius));
    }
    return sum;
}

static bool must_yield(const relief_fleet_config *config, const body *self, neighbours others) {
    for (size_t i = 0; i < others.count; i++) {
        const body *other = others.list[i];
        if (other->priority < self->priority && other->state != RELIEF_FLEET_ARRIVED &&
            distance_between(other->position, self->position) < config->fields.yield)
            return true;
    }
    return false;
}

void relief_potential_fields_steer(const relief_fleet *fleet, robot *self, neighbours others) {
    const relief_fleet_config *config = &fleet->config;
    vec2 to_goal = minus(self->goal, self->body.position);
    bool is_under_way = norm(to_goal) > config->tolerance;
    self->is_waiting = is_under_way && must_yield(config, &self->body, others);
    vec2 velocity = {0, 0};
    if (is_under_way && !self->is_waiting) {
        vec2 from_robots = robot_repulsion(config, &self->body, others);
        velocity = scaled(to_goal, config->fields.k_goal / (norm(to_goal) + config->fields.eps));
        velocity = plus_scaled(velocity, obstacle_repulsion(fleet, &self->body), config->fields.k_obstacle);
        velocity = plus_scaled(velocity, from_robots, config->fields.k_robot);
        /* The repulsion points backwards, so its left is the robot's right. */
        velocity = plus_scaled(velocity, left_normal(from_robots), config->fields.k_side);
    }
    self->command = limit_acceleration(self, clamp_norm(velocity, self->max_speed));
}
