/* The fleet's public calls, except those that step it: creation, queries, and new positions and goals. */
#include <stdlib.h>

#include "fleet/checks.h"
#include "fleet/deadlock.h"
#include "fleet/route_field.h"
#include "fleet/route_following.h"

#define MAX_MARGIN 1000.0 /* metres; a position that is less certain than this is of no use */

/* In radii. A swap asks for the clearance this far from a robot's centre, which is the furthest that any part does. */
#define OBSTACLE_QUERY_RADII 3

static robot robot_from(const relief_fleet_config *config, const relief_fleet_robot *given) {
    robot self = {
        .body = {.position = vec2_from(given->start), .radius = given->radius, .priority = given->priority},
        .goal = vec2_from(given->goal),
        .max_speed = given->max_speed,
        .max_dv = given->max_acceleration * config->dt,
        .bare_radius = given->radius,
        .max_acceleration = given->max_acceleration,
    };
    self.body.state = state_of(&self, config->tolerance);
    self.stall_per_step = relief_route_stall_per_step(config, &self);
    relief_route_set_target(&self, self.goal);
    return self;
}

static void add_robot(relief_fleet *fleet, const relief_fleet_robot *given) {
    robot *self = &fleet->robots[fleet->count++];
    *self = robot_from(&fleet->config, given);
    double step = fleet->config.dt * self->max_speed;
    double run_out = fleet->config.dt * run_out_per_dt(self->max_speed, self->max_dv);
    fleet->max_radius = max_double(fleet->max_radius, self->body.radius);
    fleet->max_run_out = max_double(fleet->max_run_out, run_out);
    fleet->max_step = max_double(fleet->max_step, step);
    fleet->max_stop = max_double(fleet->max_stop, run_out - step);
    fleet->under_way += self->body.state != RELIEF_FLEET_ARRIVED;
}

/* Makes sure that obstacle queries find everything that matters to a robot of this radius. */
static relief_status ensure_obstacle_range(relief_fleet *fleet, double radius, relief_error *error) {
    double for_cell = radius + SAFETY_GAP + fleet->max_run_out + fleet->max_stop;
    double range = max_double(OBSTACLE_QUERY_RADII * (radius + SAFETY_GAP), for_cell);
    if (fleet->config.method == RELIEF_FLEET_FIELDS) range = max_double(range, radius + fleet->config.fields.detect);
    return relief_obstacles_ensure_range(&fleet->obstacles, range, error);
}

static relief_status load_scene(relief_fleet *fleet, const relief_fleet_scene *scene, relief_error *error) {
    fleet->robots = calloc(scene->robot_count, sizeof *fleet->robots);
    fleet->found = calloc(scene->robot_count + 1, sizeof(const body *));
    if (!fleet->robots || !fleet->found) return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < scene->robot_count; i++)
        add_robot(fleet, &scene->robots[i]);
    TRY(relief_spatial_hash_create(&fleet->hash, fleet->count, error));
    TRY(relief_deadlock_create(&fleet->deadlock, fleet->count, error));
    TRY(relief_obstacles_create(&fleet->obstacles, scene->obstacles, scene->obstacle_count, scene->map, error));
    TRY(ensure_obstacle_range(fleet, fleet->max_radius, error));
    TRY(relief_fleet_check_overlaps(fleet, scene->map, error));
    return relief_fleet_check_routes(fleet, error);
}

relief_status relief_fleet_create(const relief_fleet_config *config, const relief_fleet_scene *scene,
                                  relief_fleet **fleet, relief_error *error) {
    *fleet = NULL;
    TRY(relief_fleet_check_numbers(config, scene, error));
    relief_fleet *created = calloc(1, sizeof *created);
    if (!created) return OUT_OF_MEMORY(error);
    created->config = *config;
    relief_status status = load_scene(created, scene, error);
    if (status == RELIEF_OK)
        *fleet = created;
    else
        relief_fleet_destroy(created);
    return status;
}

void relief_fleet_destroy(relief_fleet *fleet) {
    if (!fleet) return;
    for (size_t i = 0; i < fleet->count; i++)
        relief_route_field_drop(&fleet->robots[i].field);
    relief_obstacles_free(&fleet->obstacles);
    relief_spatial_hash_free(&fleet->hash);
    relief_deadlock_free(&fleet->deadlock);
    relief_buffer_free(&fleet->remote_bodies);
    relief_buffer_free(&fleet->remote_pointers);
    free(fleet->found);
    free(fleet->robots);
    free(fleet);
}

relief_fleet_body relief_fleet_look(const relief_fleet *fleet, size_t index) {
    if (index >= fleet->count) return (relief_fleet_body){0};
    const robot *self = &fleet->robots[index];
    return (relief_fleet_body){.position = {self->body.position.x, self->body.position.y},
                               .velocity = {self->body.velocity.x, self->body.velocity.y},
                               .radius = self->body.radius,
                               .max_acceleration = self->max_acceleration,
                               .priority = self->body.priority,
                               .state = self->body.state};
}

size_t relief_fleet_under_way(const relief_fleet *fleet) { return fleet->under_way; }

relief_fleet_report relief_fleet_sum_up(const relief_fleet *fleet) {
    relief_fleet_report report = {.steps = fleet->steps, .jam_moves = fleet->jam_moves};
    for (const robot *self = fleet->robots; self < fleet->robots + fleet->count; self++) {
        if (!self->field) continue;
        report.route_fields++;
        report.route_bytes += route_field_bytes(self->field);
    }
    return report;
}

void relief_fleet_gaps(relief_fleet *fleet, double *gaps) {
    /* A gap is reported up to one radius, so the two centres are at most three radii apart. */
    relief_spatial_hash_build(&fleet->hash, fleet->robots, fleet->count, 3 * fleet->max_radius);
    for (size_t i = 0; i < fleet->count; i++) {
        const body *self = &fleet->robots[i].body;
        double clearance =
            min_double(relief_obstacles_clearance(&fleet->obstacles, self->position, NULL), 2 * self->radius);
        neighbours others = neighbours_of(fleet, &fleet->robots[i]);
        for (size_t k = 0; k < others.count; k++) {
            const body *other = others.list[k];
            clearance = min_double(clearance, distance_between(self->position, other->position) - other->radius);
        }
        gaps[i] = clearance - self->radius;
    }
}

relief_status relief_fleet_locate(relief_fleet *fleet, size_t index, const double position[2], double margin,
                                  relief_error *error) {
    TRY(relief_fleet_check_index(fleet, index, error));
    TRY(relief_fleet_check_vector("the position", position, error));
    if (!(margin >= 0 && margin <= MAX_MARGIN))
        return REFUSE(error, "the margin is %g, but must be from 0 to %g m", margin, MAX_MARGIN);
    robot *self = &fleet->robots[index];
    TRY(ensure_obstacle_range(fleet, self->bare_radius + margin, error));
    self->replan_in -= (float)distance_between(self->body.position, vec2_from(position));
    self->body.position = vec2_from(position);
    self->body.radius = self->bare_radius + margin;
    fleet->max_radius = max_double(fleet->max_radius, self->body.radius);
    update_arrival(fleet, self);
    return RELIEF_OK;
}

relief_status relief_fleet_send(relief_fleet *fleet, size_t index, const double goal[2], relief_error *error) {
    TRY(relief_fleet_check_index(fleet, index, error));
    TRY(relief_fleet_check_vector("the goal", goal, error));

    /* The goal is tried on a copy, so that the robot is unchanged if the goal is refused. */
    robot *self = &fleet->robots[index];
    robot copy = *self;
    copy.field = NULL;
    copy.goal = vec2_from(goal);
    relief_route_set_target(&copy, copy.goal);
    TRY_AT(relief_fleet_check_goal(fleet, &copy, error), error, "robot %zu", index);
    TRY_AT(relief_fleet_check_route(fleet, &copy, error), error, "robot %zu", index);
    relief_route_field_drop(&self->field);
    *self = copy;
    update_arrival(fleet, self);
    return RELIEF_OK;
}
