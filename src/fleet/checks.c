/* What is wrong with a scene, said robot by robot. */
#include "base/setting.h"
#include "fleet/fleet.h"

enum { MOST_NAMED = 5 };

/* Starts and goals that touch exactly are sound, however their digits round. */
#define TOUCHING 1e-7
#define FURTHEST 1e8
#define GENTLEST 1e-3

/* Faults joined into one message, so that one run shows more than the first. */
typedef struct faults {
    relief_error all;
    size_t count;
} faults;

static void note(faults *list, size_t index, const relief_error *fault) {
    if (list->count++ < MOST_NAMED)
        relief_error_append(&list->all, "%srobot %zu: %s", *list->all.message ? "; " : "", index, fault->message);
}

static relief_status verdict(const faults *list, relief_status status, relief_error *error) {
    if (list->count <= MOST_NAMED) return list->count ? FAIL(error, status, "%s", list->all.message) : RELIEF_OK;
    return FAIL(error, status, "%s; and more", list->all.message);
}

static relief_status check_acceleration(double limit, relief_error *error) {
    if (limit == 0 || (limit >= GENTLEST && limit < INFINITY)) return RELIEF_OK;
    return REFUSE(error, "max_acceleration is %g, but must be 0 or at least %g m/s^2", limit, GENTLEST);
}

relief_status relief_fleet_check_place(const char *name, const double place[2], relief_error *error) {
    if (fabs(place[0]) <= FURTHEST && fabs(place[1]) <= FURTHEST) return RELIEF_OK;
    return REFUSE(error, "%s is (%g, %g), but must be within %g of zero", name, place[0], place[1], FURTHEST);
}

relief_status relief_fleet_check_body(const relief_fleet_body *b, relief_error *error) {
    TRY(relief_fleet_check_place("the position", b->position, error));
    TRY(relief_fleet_check_place("the velocity", b->velocity, error));
    if (!(b->radius >= 0 && b->radius <= FURTHEST)) return REFUSE(error, "the radius is %g", b->radius);
    return check_acceleration(b->max_acceleration, error);
}

static relief_status check_map(const relief_grid *map, relief_error *error) {
    if (!map->values || map->width < 1 || map->height < 1) return REFUSE(error, "the map has no cells");
    if (!(map->resolution >= 1e-4 && map->resolution <= 1e4))
        return REFUSE(error, "the map's resolution is %g, but must be from 0.0001 to 10000 m", map->resolution);
    return relief_fleet_check_place("the map's origin", map->origin, error);
}

relief_status relief_fleet_check_numbers(const relief_fleet_config *config, const relief_fleet_scene *scene,
                                         relief_error *error) {
    TRY(relief_check_limits(relief_fleet_settings(), config, &(relief_fleet_config){0}, error));
    if (scene->robot_count < 1 || scene->robot_count > RELIEF_FLEET_MAX_ROBOTS)
        return REFUSE(error, "there are %zu robots, but must be from 1 to %d", scene->robot_count,
                      RELIEF_FLEET_MAX_ROBOTS);
    for (size_t i = 0; i < scene->robot_count; i++) {
        const relief_fleet_robot *r = &scene->robots[i];
        TRY_AT(relief_check_limits(relief_fleet_robot_settings(), r, &(relief_fleet_robot){0}, error), error,
               "robot %zu", i);
        TRY_AT(check_acceleration(r->max_acceleration, error), error, "robot %zu", i);
    }
    for (size_t i = 0; i < scene->obstacle_count; i++)
        TRY_AT(relief_check_limits(relief_fleet_disc_settings(), &scene->obstacles[i], &(relief_fleet_disc){0}, error),
               error, "obstacle %zu", i);
    return scene->map ? check_map(scene->map, error) : RELIEF_OK;
}

static relief_status check_clear(const relief_fleet *f, const relief_grid *map, const char *name, vec at, double radius,
                                 relief_error *error) {
    size_t nearest = SIZE_MAX;
    bool overlaps = relief_fleet_obstacles_clearance(&f->obstacles, at, &nearest) < radius - TOUCHING;
    if (overlaps && nearest < f->obstacles.disc_count)
        return REFUSE(error, "at its %s (%.10g, %.10g) it is inside obstacle %zu", name, at.x, at.y, nearest);
    if (overlaps || (map && relief_fleet_outline_encloses(map, at)))
        return REFUSE(error, "at its %s (%.10g, %.10g) it is on lethal or unknown cells, or off the map", name, at.x,
                      at.y);
    return RELIEF_OK;
}

relief_status relief_fleet_check_goal(const relief_fleet *f, const robot *r, relief_error *error) {
    return check_clear(f, NULL, "goal", r->goal, r->bare_radius, error);
}

/* Robots may stop `slack` short of where they stand now. */
static void check_places(relief_fleet *f, const relief_grid *map, const char *name, double slack, faults *list) {
    relief_fleet_crowd_file(&f->crowd, f->robots, f->count, 2 * f->widest);
    for (size_t i = 0; i < f->count && list->count <= MOST_NAMED; i++) {
        const body *self = &f->robots[i].body;
        relief_error fault;
        if (check_clear(f, map, name, self->at, self->radius, &fault) != RELIEF_OK) note(list, i, &fault);
        neighbours others = neighbours_of(f, i);
        for (const body **other = others.list; other < others.list + others.count; other++) {
            if (*other > self || between(self->at, (*other)->at) >= self->radius + (*other)->radius - slack) continue;
            relief_error_set(&fault, "at its %s (%.10g, %.10g) it overlaps robot %zu", name, self->at.x, self->at.y,
                             number_of(f, *other));
            note(list, i, &fault);
            break;
        }
    }
}

static void swap_starts_and_goals(relief_fleet *f) {
    for (robot *r = f->robots; r < f->robots + f->count; r++) {
        vec start = r->body.at;
        r->body.at = r->goal, r->goal = start;
    }
}

relief_status relief_fleet_check_overlaps(relief_fleet *f, const relief_grid *map, relief_error *error) {
    faults list = {0};
    check_places(f, map, "start", TOUCHING, &list);
    swap_starts_and_goals(f);
    check_places(f, map, "goal", min_double(f->config.tolerance, f->widest), &list);
    swap_starts_and_goals(f);
    return verdict(&list, RELIEF_BAD_INPUT, error);
}

relief_status relief_fleet_check_route(const relief_fleet *f, robot *r, relief_error *error) {
    relief_status status = relief_fleet_routes_look(f, r, error);
    if (status == RELIEF_NO_RESULT)
        relief_error_prefix(error, "its goal (%.10g, %.10g) is unreachable", r->goal.x, r->goal.y);
    if (f->config.method == RELIEF_FLEET_FIELDS) relief_fleet_routes_restart(r, r->goal);
    return status;
}

relief_status relief_fleet_check_routes(relief_fleet *f, relief_error *error) {
    faults list = {0};
    for (size_t i = 0; i < f->count && list.count <= MOST_NAMED; i++) {
        relief_error fault;
        relief_status status = relief_fleet_check_route(f, &f->robots[i], &fault);
        if (status == RELIEF_NO_MEMORY) return OUT_OF_MEMORY(error);
        if (status != RELIEF_OK) note(&list, i, &fault);
    }
    return verdict(&list, RELIEF_NO_RESULT, error);
}
