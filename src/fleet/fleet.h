/* What the parts of the fleet share. */
#ifndef RELIEF_FLEET_FLEET_H
#define RELIEF_FLEET_FLEET_H

#include "base/buffer.h"
#include "fleet/crowd.h"
#include "fleet/obstacles.h"

struct relief_fleet {
    relief_fleet_config config;
    robot *robots;
    size_t count, under_way;
    obstacles obstacles;
    crowd crowd;
    struct jam *jam;
    const body **found;        /* room for one robot's neighbours */
    buffer guests, guest_list; /* bodies that relief_fleet_step_one was told of, and pointers to them */

    /* The most of any robot, in metres. */
    double widest;       /* radius */
    double longest_run;  /* a step at top speed, and braking from it */
    double longest_step; /* the step alone */
    double longest_stop; /* the braking alone */

    uint64_t steps, jam_moves;
};

static inline size_t number_of(const relief_fleet *f, const body *b) { return (size_t)((const robot *)b - f->robots); }

static inline neighbours neighbours_of(const relief_fleet *f, size_t index) {
    return crowd_around(&f->crowd, f->robots, index, f->found);
}

static inline relief_status check_number(const relief_fleet *f, size_t index, relief_error *error) {
    return index < f->count ? RELIEF_OK : REFUSE(error, "there is no robot %zu among %zu", index, f->count);
}

/* Brings a robot's state up to date with its position. */
static inline void settle(relief_fleet *f, robot *r) {
    f->under_way += r->body.state == RELIEF_FLEET_ARRIVED;
    r->body.state = state_of(r, f->config.tolerance);
    f->under_way -= r->body.state == RELIEF_FLEET_ARRIVED;
    if (r->body.state == RELIEF_FLEET_ARRIVED) r->served_at = f->steps + 1;
}

/* ---- checks.c ---- */

relief_status relief_fleet_check_numbers(const relief_fleet_config *config, const relief_fleet_scene *scene,
                                         relief_error *error);
relief_status relief_fleet_check_place(const char *name, const double place[2], relief_error *error);
relief_status relief_fleet_check_body(const relief_fleet_body *b, relief_error *error);
relief_status relief_fleet_check_overlaps(relief_fleet *f, const relief_grid *map, relief_error *error);
relief_status relief_fleet_check_goal(const relief_fleet *f, const robot *r, relief_error *error);
relief_status relief_fleet_check_route(const relief_fleet *f, robot *r, relief_error *error);
relief_status relief_fleet_check_routes(relief_fleet *f, relief_error *error);

/* ---- potentials.c and routes.c: each method sets `next` and `yields` ---- */

void relief_fleet_potentials_steer(const relief_fleet *f, robot *r, neighbours others);

/* The settings of the default method are stated for robots of this radius and speed. */
#define STATED_RADIUS 0.5
#define STATED_SPEED 2.0

float relief_fleet_routes_impatience(const relief_fleet_config *c, const robot *r);

/* Brings `aim` up to date. */
relief_status relief_fleet_routes_look(const relief_fleet *f, robot *r, relief_error *error);
relief_status relief_fleet_routes_steer(const relief_fleet *f, robot *r, neighbours others, relief_error *error);

/* Forgets the route and the progress along it, for a new target. */
void relief_fleet_routes_restart(robot *r, vec target);

/* The velocity with which it would follow its route if it were alone. */
vec relief_fleet_routes_pull(const robot *r, double dt);

/* ---- jam.c ---- */

relief_status relief_fleet_jam_create(size_t count, struct jam **jam, relief_error *error);
void relief_fleet_jam_destroy(struct jam *jam);

/* Chooses `next` again for the robots that are stalled, and for those in their way. */
relief_status relief_fleet_jam_clear(relief_fleet *f, relief_error *error);

#endif
