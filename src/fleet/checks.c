/* The checks of a fleet's input: limits, overlaps, and goals that cannot be reached. */
#include "fleet/checks.h"

#include "base/setting.h"
#include "fleet/outline.h"
#include "fleet/route_following.h"

enum { MAX_LISTED_FAULTS = 5 }; /* more would not fit into one message */

#define OVERLAP_TOLERANCE 1e-7 /* metres; starts and goals that just touch are valid, however their digits round */
#define MAX_COORDINATE 1e8     /* metres; this holds any UTM coordinate, and a double there is still exact to 15 nm */
#define MIN_ACCELERATION 1e-3  /* m/s^2; the search for neighbours must span the braking distance */

/* Several faults are joined into one message, so that one run shows more than the first. */
typedef struct fault_list {
    relief_error text;
    size_t count;
} fault_list;

static void add_fault(fault_list *faults, size_t index, const relief_error *fault) {
    faults->count++;
    if (faults->count > MAX_LISTED_FAULTS) return;
    relief_error_append(&faults->text, "%srobot %zu: %s", faults->count > 1 ? "; " : "", index, fault->message);
}

/* Returns RELIEF_OK for an empty list, and otherwise `status`. */
static relief_status report_faults(const fault_list *faults, relief_status status, relief_error *error) {
    if (!faults->count) return RELIEF_OK;
    return FAIL(error, status, "%s%s", faults->text.message, faults->count > MAX_LISTED_FAULTS ? "; and more" : "");
}

static relief_status check_acceleration(double limit, relief_error *error) {
    if (limit == 0 || (limit >= MIN_ACCELERATION && limit < INFINITY)) return RELIEF_OK;
    return REFUSE(error, "max_acceleration is %g, but must be 0 or at least %g m/s^2", limit, MIN_ACCELERATION);
}

relief_status relief_fleet_check_index(const relief_fleet *fleet, size_t index, relief_error *error) {
    if (index < fleet->count) return RELIEF_OK;
    return REFUSE(error, "there is no robot %zu among %zu", index, fleet->count);
}

relief_status relief_fleet_check_vector(const char *name, const double xy[2], relief_error *error) {
    if (fabs(xy[0]) <= MAX_COORDINATE && fabs(xy[1]) <= MAX_COORDINATE) return RELIEF_OK;
    return REFUSE(error, "%s is (%g, %g), but must be within %g of zero", name, xy[0], xy[1], MAX_COORDINATE);
}

relief_status relief_fleet_check_body(const relief_fleet_body *given, relief_error *error) {
    TRY(relief_fleet_check_vector("the position", given->position, error));
    TRY(relief_fleet_check_vector("the velocity", given->velocity, error));
    if (!(given->radius >= 0 && given->radius <= MAX_COORDINATE))
        return REFUSE(error, "the radius is %g", given->radius);
    return check_acceleration(given->max_acceleration, error);
}

static relief_status check_map(const relief_grid *map, relief_error *error) {
    const double finest = 1e-4; /* metres; no real map is outside these limits */
    const double coarsest = 1e4;
    if (!map->values || map->width < 1 || map->height < 1) return REFUSE(error, "the map has no cells");
    if (!(map->resolution >= finest && map->resolution <= coarsest))
        return REFUSE(error, "the map's resolution is %g, but must be from %g to %g m", map->resolution, finest,
                      coarsest);
    return relief_fleet_check_vector("the map's origin", map->origin, error);
}

static relief_status check_robot(const relief_fleet_robot *given, relief_error *error) {
    TRY(relief_check_limits(relief_fleet_robot_settings(), given, &(relief_fleet_robot){0}, error));
    return check_acceleration(given->max_acceleration, error);
}

relief_status relief_fleet_check_numbers(const relief_fleet_config *config, const relief_fleet_scene *scene,
                                         relief_error *error) {
    TRY(relief_check_limits(relief_fleet_settings(), config, &(relief_fleet_config){0}, error));
    if (scene->robot_count < 1 || scene->robot_count > RELIEF_FLEET_MAX_ROBOTS)
        return REFUSE(error, "there are %zu robots, but must be from 1 to %d", scene->robot_count,
                      RELIEF_FLEET_MAX_ROBOTS);
    for (size_t i = 0; i < scene->robot_count; i++)
        TRY_AT(check_robot(&scene->robots[i], error), error, "robot %zu", i);
    for (size_t i = 0; i < scene->obstacle_count; i++)
        TRY_AT(relief_check_limits(relief_fleet_disc_settings(), &scene->obstacles[i], &(relief_fleet_disc){0}, error),
               error, "obstacle %zu", i);
    return scene->map ? check_map(scene->map, error) : RELIEF_OK;
}

/* `name` is "start" or "goal". */
static relief_status check_clear_of_obstacles(const relief_fleet *fleet, const relief_grid *map, const char *name,
                                              vec2 at, double radius, relief_error *error) {
    size_t nearest = SIZE_MAX;
    bool overlaps = relief_obstacles_clearance(&fleet->obstacles, at, &nearest) < radius - OVERLAP_TOLERANCE;
    if (overlaps && nearest < fleet->obstacles.disc_count)
        return REFUSE(error, "at its %s (%.10g, %.10g) it is inside obstacle %zu", name, at.x, at.y, nearest);
    if (overlaps || (map && relief_outline_is_blocked_at(map, at)))
        return REFUSE(error, "at its %s (%.10g, %.10g) it is on lethal or unknown cells, or off the map", name, at.x,
                      at.y);
    return RELIEF_OK;
}

/* Compares a robot only with those that are listed before it, so that each pair is reported once. */
static relief_status check_clear_of_robots(const relief_fleet *fleet, const robot *self, const char *name,
                                           double tolerance, relief_error *error) {
    vec2 at = self->body.position;
    neighbours others = neighbours_of(fleet, self);
    for (size_t i = 0; i < others.count; i++) {
        const body *other = others.list[i];
        if (other > &self->body) continue;
        if (distance_between(at, other->position) >= self->body.radius + other->radius - tolerance) continue;
        return REFUSE(error, "at its %s (%.10g, %.10g) it overlaps robot %zu", name, at.x, at.y,
                      index_of(fleet, other));
    }
    return RELIEF_OK;
}

relief_status relief_fleet_check_goal(const relief_fleet *fleet, const robot *self, relief_error *error) {
    return check_clear_of_obstacles(fleet, NULL, "goal", self->goal, self->bare_radius, error);
}

/* Checks the robots' present positions. Two robots may overlap by `tolerance` metres. */
static void check_positions(relief_fleet *fleet, const relief_grid *map, const char *name, double tolerance,
                            fault_list *faults) {
    relief_spatial_hash_build(&fleet->hash, fleet->robots, fleet->count, 2 * fleet->max_radius);
    for (size_t i = 0; i < fleet->count && faults->count <= MAX_LISTED_FAULTS; i++) {
        const robot *self = &fleet->robots[i];
        relief_error fault;
        if (check_clear_of_obstacles(fleet, map, name, self->body.position, self->body.radius, &fault) != RELIEF_OK)
            add_fault(faults, i, &fault);
        if (check_clear_of_robots(fleet, self, name, tolerance, &fault) != RELIEF_OK) add_fault(faults, i, &fault);
    }
}

static void exchange_starts_and_goals(relief_fleet *fleet) {
    for (robot *self = fleet->robots; self < fleet->robots + fleet->count; self++) {
        vec2 start = self->body.position;
        self->body.position = self->goal;
        self->goal = start;
    }
}

relief_status relief_fleet_check_overlaps(relief_fleet *fleet, const relief_grid *map, relief_error *error) {
    fault_list faults = {0};
    check_positions(fleet, map, "start", OVERLAP_TOLERANCE, &faults);
    /* Goals may overlap a little, because a robot can stop short of its goal by the tolerance. */
    exchange_starts_and_goals(fleet);
    check_positions(fleet, map, "goal", min_double(fleet->config.tolerance, fleet->max_radius), &faults);
    exchange_starts_and_goals(fleet);
    return report_faults(&faults, RELIEF_BAD_INPUT, error);
}

relief_status relief_fleet_check_route(const relief_fleet *fleet, robot *self, relief_error *error) {
    relief_status status = relief_route_replan(fleet, self, error);
    if (status == RELIEF_NO_RESULT)
        relief_error_prefix(error, "its goal (%.10g, %.10g) is unreachable", self->goal.x, self->goal.y);
    /* Potential fields do not use the route, so it is dropped again. */
    if (fleet->config.method == RELIEF_FLEET_FIELDS) relief_route_set_target(self, self->goal);
    return status;
}

relief_status relief_fleet_check_routes(relief_fleet *fleet, relief_error *error) {
    fault_list faults = {0};
    for (size_t i = 0; i < fleet->count && faults.count <= MAX_LISTED_FAULTS; i++) {
        relief_error fault;
        relief_status status = relief_fleet_check_route(fleet, &fleet->robots[i], &fault);
        if (status == RELIEF_NO_MEMORY) return OUT_OF_MEMORY(error);
        if (status != RELIEF_OK) add_fault(&faults, i, &fault);
    }
    return report_faults(&faults, RELIEF_NO_RESULT, error);
}
