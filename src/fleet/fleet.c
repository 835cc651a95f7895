/* A fleet's life: creating it, asking it, and telling it. */
#include "fleet/fleet.h"

#include <stdlib.h>

#include "fleet/route_field.h"

#define WIDEST_MARGIN 1000.0

static robot robot_from(const relief_fleet_config *c, const relief_fleet_robot *given) {
    robot r = {
        .body = {.at = vec_of(given->start), .radius = given->radius, .priority = given->priority},
        .goal = vec_of(given->goal),
        .max_speed = given->max_speed,
        .braking = given->max_acceleration * c->dt,
        .bare_radius = given->radius,
        .max_acceleration = given->max_acceleration,
    };
    r.body.state = state_of(&r, c->tolerance);
    r.impatience = relief_fleet_routes_impatience(c, &r);
    relief_fleet_routes_restart(&r, r.goal);
    return r;
}

static relief_status cover_obstacles(relief_fleet *f, double widest, relief_error *error) {
    double reach = max_double(3 * (widest + SKIN), widest + SKIN + f->longest_run + f->longest_stop);
    if (f->config.method == RELIEF_FLEET_FIELDS) reach = max_double(reach, widest + f->config.fields.detect);
    return relief_fleet_obstacles_cover(&f->obstacles, reach, error);
}

static relief_status fill(relief_fleet *f, const relief_fleet_scene *scene, relief_error *error) {
    f->robots = calloc(scene->robot_count, sizeof *f->robots);
    f->found = calloc(scene->robot_count + 1, sizeof(const body *));
    if (!f->robots || !f->found) return OUT_OF_MEMORY(error);
    for (; f->count < scene->robot_count; f->count++) {
        robot *r = &f->robots[f->count];
        *r = robot_from(&f->config, &scene->robots[f->count]);
        double run = f->config.dt * run_out(r->max_speed, r->braking);
        f->widest = max_double(f->widest, r->body.radius);
        f->longest_run = max_double(f->longest_run, run);
        f->longest_step = max_double(f->longest_step, f->config.dt * r->max_speed);
        f->longest_stop = max_double(f->longest_stop, run - f->config.dt * r->max_speed);
        f->under_way += r->body.state != RELIEF_FLEET_ARRIVED;
    }
    TRY(relief_fleet_crowd_create(&f->crowd, f->count, error));
    TRY(relief_fleet_jam_create(f->count, &f->jam, error));
    TRY(relief_fleet_obstacles_create(&f->obstacles, scene->obstacles, scene->obstacle_count, scene->map, error));
    TRY(cover_obstacles(f, f->widest, error));
    TRY(relief_fleet_check_overlaps(f, scene->map, error));
    return relief_fleet_check_routes(f, error);
}

relief_status relief_fleet_create(const relief_fleet_config *config, const relief_fleet_scene *scene,
                                  relief_fleet **fleet, relief_error *error) {
    *fleet = NULL;
    TRY(relief_fleet_check_numbers(config, scene, error));
    relief_fleet *f = calloc(1, sizeof *f);
    if (!f) return OUT_OF_MEMORY(error);
    f->config = *config;
    relief_status status = fill(f, scene, error);
    if (status == RELIEF_OK)
        *fleet = f;
    else
        relief_fleet_destroy(f);
    return status;
}

void relief_fleet_destroy(relief_fleet *f) {
    if (!f) return;
    for (size_t i = 0; i < f->count; i++)
        relief_fleet_route_drop(&f->robots[i].route);
    relief_fleet_obstacles_free(&f->obstacles);
    relief_fleet_crowd_free(&f->crowd);
    relief_fleet_jam_destroy(f->jam);
    relief_buffer_free(&f->guests);
    relief_buffer_free(&f->guest_list);
    free(f->found);
    free(f->robots);
    free(f);
}

relief_fleet_body relief_fleet_look(const relief_fleet *f, size_t index) {
    if (index >= f->count) return (relief_fleet_body){0};
    const body *b = &f->robots[index].body;
    return (relief_fleet_body){{b->at.x, b->at.y}, {b->velocity.x, b->velocity.y},
                               b->radius,          f->robots[index].max_acceleration,
                               b->priority,        b->state};
}

size_t relief_fleet_under_way(const relief_fleet *f) { return f->under_way; }

relief_fleet_report relief_fleet_sum_up(const relief_fleet *f) {
    relief_fleet_report report = {.steps = f->steps, .jam_moves = f->jam_moves};
    for (const robot *r = f->robots; r < f->robots + f->count; r++)
        if (r->route) report.route_fields++, report.route_bytes += relief_fleet_route_bytes(r->route);
    return report;
}

void relief_fleet_gaps(relief_fleet *f, double *gaps) {
    relief_fleet_crowd_file(&f->crowd, f->robots, f->count, 3 * f->widest);
    for (size_t i = 0; i < f->count; i++) {
        const body *self = &f->robots[i].body;
        double clearance =
            min_double(relief_fleet_obstacles_clearance(&f->obstacles, self->at, NULL), 2 * self->radius);
        neighbours others = neighbours_of(f, i);
        for (size_t k = 0; k < others.count; k++)
            clearance = min_double(clearance, between(self->at, others.list[k]->at) - others.list[k]->radius);
        gaps[i] = clearance - self->radius;
    }
}

relief_status relief_fleet_locate(relief_fleet *f, size_t index, const double position[2], double margin,
                                  relief_error *error) {
    TRY(check_number(f, index, error));
    TRY(relief_fleet_check_place("the position", position, error));
    if (!(margin >= 0 && margin <= WIDEST_MARGIN))
        return REFUSE(error, "the margin is %g, but must be from 0 to %g m", margin, WIDEST_MARGIN);
    robot *r = &f->robots[index];
    TRY(cover_obstacles(f, r->bare_radius + margin, error));
    r->unseen -= (float)between(r->body.at, vec_of(position));
    r->body.at = vec_of(position);
    r->body.radius = r->bare_radius + margin;
    f->widest = max_double(f->widest, r->body.radius);
    settle(f, r);
    return RELIEF_OK;
}

relief_status relief_fleet_send(relief_fleet *f, size_t index, const double goal[2], relief_error *error) {
    TRY(check_number(f, index, error));
    TRY(relief_fleet_check_place("the goal", goal, error));
    robot sent = f->robots[index];
    sent.route = NULL;
    sent.goal = vec_of(goal);
    relief_fleet_routes_restart(&sent, sent.goal);
    TRY_AT(relief_fleet_check_goal(f, &sent, error), error, "robot %zu", index);
    TRY_AT(relief_fleet_check_route(f, &sent, error), error, "robot %zu", index);
    relief_fleet_route_drop(&f->robots[index].route);
    f->robots[index] = sent;
    settle(f, &f->robots[index]);
    return RELIEF_OK;
}
