/* Steps the whole fleet, or one robot on board. All velocities are chosen before any robot moves. */
#include "fleet/checks.h"
#include "fleet/deadlock.h"
#include "fleet/potential_fields.h"
#include "fleet/route_following.h"

/* Robots whose centres are further apart than this cannot affect each other in this step. */
static double neighbour_range(const relief_fleet *fleet) {
    const relief_fleet_config *config = &fleet->config;
    double diameter = 2 * fleet->max_radius;
    if (config->method == RELIEF_FLEET_FIELDS)
        return max_double(diameter + config->fields.detect, config->fields.yield);
    double for_cells = diameter + SAFETY_GAP + 2 * (fleet->max_run_out + fleet->max_stop + fleet->max_step);
    /* Repulsion acts across the scaled gap `detect`, and PIBT across a gap of one diameter. */
    double gap_in_diameters = max_double(config->routes.detect / (2 * NOMINAL_RADIUS), 1);
    return max_double(for_cells, diameter * (1 + gap_in_diameters));
}

/* Under potential fields, a robot that has arrived never moves again. */
static bool has_stopped_for_good(const relief_fleet *fleet, const robot *self) {
    return fleet->config.method == RELIEF_FLEET_FIELDS && self->body.state == RELIEF_FLEET_ARRIVED;
}

static relief_status steer(const relief_fleet *fleet, robot *self, neighbours others, relief_error *error) {
    if (fleet->config.method == RELIEF_FLEET_ROUTES) return relief_route_steer(fleet, self, others, error);
    relief_potential_fields_steer(fleet, self, others);
    return RELIEF_OK;
}

static void apply_command(relief_fleet *fleet, robot *self) {
    self->body.velocity = self->command;
    self->body.position = plus_scaled(self->body.position, self->command, fleet->config.dt);
    self->body.stop_offset = stopping_offset(self->command, self->max_dv, fleet->config.dt);
    update_arrival(fleet, self);
}

relief_status relief_fleet_step(relief_fleet *fleet, relief_error *error) {
    relief_spatial_hash_build(&fleet->hash, fleet->robots, fleet->count, neighbour_range(fleet));
    bool any_stalled = false;
    for (size_t i = 0; i < fleet->count; i++) {
        robot *self = &fleet->robots[i];
        if (has_stopped_for_good(fleet, self))
            self->command = (vec2){0, 0};
        else
            TRY(steer(fleet, self, neighbours_of(fleet, self), error));
        any_stalled |= may_be_deadlocked(self);
    }
    if (any_stalled) TRY(relief_deadlock_resolve(fleet, error));

    fleet->steps++;
    fleet->max_radius = 0; /* it is found again, because margins can also shrink */
    for (robot *self = fleet->robots; self < fleet->robots + fleet->count; self++) {
        apply_command(fleet, self);
        fleet->max_radius = max_double(fleet->max_radius, self->body.radius);
    }
    return RELIEF_OK;
}

/* Checks what the neighbours have broadcast, and converts it to the form that steering uses. */
static relief_status import_neighbours(relief_fleet *fleet, const relief_fleet_body *others, size_t count,
                                       relief_error *error) {
    if (count > RELIEF_FLEET_MAX_ROBOTS) return REFUSE(error, "there are over %d neighbours", RELIEF_FLEET_MAX_ROBOTS);
    TRY(relief_buffer_resize(&fleet->remote_bodies, count * sizeof(body), error));
    TRY(relief_buffer_resize(&fleet->remote_pointers, count * sizeof(body *), error));
    body *bodies = fleet->remote_bodies.data;
    const body **pointers = fleet->remote_pointers.data;
    double dt = fleet->config.dt;
    for (size_t i = 0; i < count; i++) {
        const relief_fleet_body *given = &others[i];
        TRY_AT(relief_fleet_check_body(given, error), error, "neighbour %zu", i);
        vec2 velocity = vec2_from(given->velocity);
        bodies[i] = (body){.position = vec2_from(given->position),
                           .velocity = velocity,
                           .stop_offset = stopping_offset(velocity, given->max_acceleration * dt, dt),
                           .radius = given->radius,
                           .priority = given->priority,
                           .state = given->state};
        pointers[i] = &bodies[i];
    }
    return RELIEF_OK;
}

relief_status relief_fleet_step_one(relief_fleet *fleet, size_t index, const relief_fleet_body *others, size_t count,
                                    relief_fleet_body *moved, relief_error *error) {
    TRY(relief_fleet_check_index(fleet, index, error));
    TRY(import_neighbours(fleet, others, count, error));
    robot *self = &fleet->robots[index];
    TRY(steer(fleet, self, (neighbours){fleet->remote_pointers.data, count}, error));
    apply_command(fleet, self);
    *moved = relief_fleet_look(fleet, index);
    return RELIEF_OK;
}
