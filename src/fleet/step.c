/* One step, of all robots or of one. */
#include "fleet/fleet.h"

/* Robots whose centres are further apart have nothing to do with each other in this step. */
static double range_of(const relief_fleet *f) {
    const relief_fleet_config *c = &f->config;
    double size = 2 * f->widest;
    if (c->method == RELIEF_FLEET_FIELDS) return max_double(size + c->fields.detect, c->fields.yield);
    double cells = size + SKIN + 2 * (f->longest_run + f->longest_stop + f->longest_step);
    return max_double(cells, size * (1 + max_double(c->routes.detect / (2 * STATED_RADIUS), 1)));
}

static bool is_finished(const relief_fleet *f, const robot *r) {
    return f->config.method == RELIEF_FLEET_FIELDS && r->body.state == RELIEF_FLEET_ARRIVED;
}

static relief_status steer(const relief_fleet *f, robot *r, neighbours others, relief_error *error) {
    if (f->config.method == RELIEF_FLEET_ROUTES) return relief_fleet_routes_steer(f, r, others, error);
    relief_fleet_potentials_steer(f, r, others);
    return RELIEF_OK;
}

static void move(relief_fleet *f, robot *r) {
    r->body.velocity = r->next;
    r->body.at = along(r->body.at, r->next, f->config.dt);
    r->body.stop = stop_of(r->next, r->braking, f->config.dt);
    settle(f, r);
}

relief_status relief_fleet_step(relief_fleet *f, relief_error *error) {
    relief_fleet_crowd_file(&f->crowd, f->robots, f->count, range_of(f));
    bool is_jammed = false;
    for (size_t i = 0; i < f->count; i++) {
        robot *r = &f->robots[i];
        if (is_finished(f, r))
            r->next = (vec){0, 0};
        else
            TRY(steer(f, r, neighbours_of(f, i), error));
        is_jammed |= r->stalled >= 1 || r->role;
    }
    if (is_jammed) TRY(relief_fleet_jam_clear(f, error));
    f->steps++;
    f->widest = 0; /* margins shrink as well as grow */
    for (robot *r = f->robots; r < f->robots + f->count; r++) {
        move(f, r);
        f->widest = max_double(f->widest, r->body.radius);
    }
    return RELIEF_OK;
}

static relief_status take_in(relief_fleet *f, const relief_fleet_body *others, size_t count, relief_error *error) {
    if (count > RELIEF_FLEET_MAX_ROBOTS) return REFUSE(error, "there are over %d neighbours", RELIEF_FLEET_MAX_ROBOTS);
    TRY(relief_buffer_resize(&f->guests, count * sizeof(body), error));
    TRY(relief_buffer_resize(&f->guest_list, count * sizeof(body *), error));
    body *guests = f->guests.data;
    for (size_t i = 0; i < count; i++) {
        const relief_fleet_body *b = &others[i];
        TRY_AT(relief_fleet_check_body(b, error), error, "neighbour %zu", i);
        vec velocity = vec_of(b->velocity), stop = stop_of(velocity, b->max_acceleration * f->config.dt, f->config.dt);
        guests[i] = (body){vec_of(b->position), velocity, stop, b->radius, b->priority, b->state};
        ((const body **)f->guest_list.data)[i] = &guests[i];
    }
    return RELIEF_OK;
}

relief_status relief_fleet_step_one(relief_fleet *f, size_t index, const relief_fleet_body *others, size_t count,
                                    relief_fleet_body *moved, relief_error *error) {
    TRY(check_number(f, index, error));
    TRY(take_in(f, others, count, error));
    robot *r = &f->robots[index];
    TRY(steer(f, r, (neighbours){f->guest_list.data, count}, error));
    move(f, r);
    *moved = relief_fleet_look(f, index);
    return RELIEF_OK;
}
