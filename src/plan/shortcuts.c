/* Replaces sections of a route with cheaper curves. Each curve passes the same checks as the search's primitives. */
#include "plan/shortcuts.h"

#include "base/clock.h"
#include "plan/collision.h"
#include "plan/goal.h"

#define MIN_SAVING 1e-3 /* Steps that a change must save, so that rounding alone changes nothing. */

/* The full-speed radius is that of the tightest turn which the robot can take without slowing down. */
#define MAX_FULL_SPEED_RADII 8 /* Turning radii. Wider curves seldom fit between obstacles. */
#define SHARP_TURN_COST 0.1    /* Turning radii for each radian at half the full-speed radius. It favours wide turns. */
#define EXTRA_PASS_RATIO 2     /* When the two radii differ by this factor, one between them is tried as well. */

#define DETOUR_COST_RATIO 1.1 /* Times the section's mean cost. A spot that costs less is not worth a detour. */

enum {
    MIN_SHORTCUT_SEGMENTS = 4, /* A shorter section has too little freedom to improve. */
    MIN_DETOUR_SEGMENTS = 8,   /* A detour is two shortcuts. */
    MAX_DETOUR_SEGMENTS = 24,  /* Going round one spot needs no more. */
    MAX_DETOUR_BLOCKS = 12,    /* To each side. The search itself finds the way round anything wider. */
    MAX_DETOUR_TRIES = 4,      /* For one section, since each try checks two curves. */
    STARTS_PER_SECTION = 4     /* Sections overlap, so that their ends do not decide what can be improved. */
};

typedef struct smoother {
    const costmap *map;
    plan_budget *budget;
    motion_model model; /* Its turning radius changes from pass to pass. */
    double full_speed_radius;
    int start_direction;
    buffer *route;
    buffer *new_route;
} smoother;

/* Some consecutive segments of the route, and what might replace them. */
typedef struct section {
    const segment *segments;
    size_t count;
    pose2d to;
    end_directions ends;
    double cost_to_beat;
    curve replacement[2];
} section;

/* Returns true if it has found a replacement that is cheaper and drivable. */
typedef bool section_improver(const smoother *sm, section *part);

/* A spin counts as the tightest arc, so that it never wins for its smoothness. */
static double smoothed_cost(const smoother *sm, pose2d from, const curve *c, end_directions ends) {
    double sharpness = 0;
    for (const arc *a = c->arcs; a < c->arcs + c->count; a++) {
        double curvature = a->is_spin ? 1 / sm->map->model.turning_radius : fabs(a->curvature);
        sharpness += fabs(a->curvature * a->length) * max_double(curvature * sm->full_speed_radius - 1, 0);
    }
    return relief_curve_cost(sm->map, sm->map->footprint_offset, from, c, ends) +
           SHARP_TURN_COST * sm->map->model.turning_radius * sharpness;
}

static bool is_drivable(const smoother *sm, pose2d from, const curve *c) {
    return relief_curve_is_drivable(sm->map, sm->map->footprint_offset, from, c);
}

static bool try_shortcut(const smoother *sm, section *part) {
    pose2d from = part->segments->from;
    curve *c = &part->replacement[0];
    bool is_last = part->ends.after == 0;
    double free_cost = is_last ? relief_cheapest_goal_curve(&sm->map->goal, &sm->model, from, part->to, part->ends, c)
                               : relief_cheapest_curve(&sm->model, from, part->to, part->ends, c);
    return free_cost < part->cost_to_beat && smoothed_cost(sm, from, c, part->ends) < part->cost_to_beat &&
           is_drivable(sm, from, c);
}

static bool try_waypoint(const smoother *sm, section *part, pose2d waypoint, int direction) {
    pose2d from = part->segments->from;
    curve *first = &part->replacement[0];
    curve *second = &part->replacement[1];
    end_directions first_ends = {part->ends.before, direction};
    end_directions second_ends = {direction, part->ends.after};
    double free_cost = relief_cheapest_curve(&sm->model, from, waypoint, first_ends, first) +
                       relief_cheapest_curve(&sm->model, waypoint, part->to, second_ends, second);
    if (!(free_cost < part->cost_to_beat)) return false;
    double cost = smoothed_cost(sm, from, first, first_ends) + smoothed_cost(sm, waypoint, second, second_ends);
    return cost < part->cost_to_beat && is_drivable(sm, from, first) && is_drivable(sm, waypoint, second);
}

static float cost_factor_under(const costmap *map, pose2d pose) {
    pose2d centre = pose_ahead(pose, map->footprint_offset);
    return cost_factor_at(map, centre.x, centre.y);
}

/* A straight line over a rock can beat the search's crooked way round it, although a smooth way round beats both.
 * This takes the most costly spot in the section's middle quarter, and tries waypoints to both sides of it. */
static bool try_detour(const smoother *sm, section *part) {
    const costmap *map = sm->map;
    double mean_factor = 0;
    const segment *worst = part->segments + part->count / 2;
    for (size_t i = 0; i < part->count; i++) {
        float factor = cost_factor_under(map, part->segments[i].from);
        mean_factor += factor / (double)part->count;
        bool is_in_middle_quarter = 8 * i >= 3 * part->count && 8 * i <= 5 * part->count;
        if (is_in_middle_quarter && factor > cost_factor_under(map, worst->from)) worst = &part->segments[i];
    }
    if (cost_factor_under(map, worst->from) < DETOUR_COST_RATIO * mean_factor) return false;

    int tries = 0;
    for (int blocks = 1; blocks <= MAX_DETOUR_BLOCKS; blocks++)
        for (int side = 1; side >= -1 && tries < MAX_DETOUR_TRIES; side -= 2) {
            pose2d waypoint = pose_compose(worst->from, (pose2d){.y = side * blocks * map->block_size, .cos_yaw = 1});
            if (cost_factor_under(map, waypoint) > mean_factor) continue;
            if (try_waypoint(sm, part, waypoint, arc_direction(worst->arc))) return true;
            tries++;
        }
    return false;
}

/* The section of `length` segments that begins at `first`. It is shorter if the route ends sooner. */
static section section_at(const smoother *sm, size_t first, size_t length) {
    const segment *segments = (const segment *)sm->route->data + first;
    size_t remaining = segment_count(sm->route) - first;
    size_t done = segment_count(sm->new_route);
    int direction = done ? arc_direction(((const segment *)sm->new_route->data)[done - 1].arc) : sm->start_direction;
    section part = {.segments = segments,
                    .count = remaining,
                    .to = route_end(sm->route, sm->map),
                    .ends = {direction, 0},
                    .cost_to_beat = -MIN_SAVING * sm->map->step};
    if (length < remaining) {
        part.count = length;
        part.to = segments[length].from;
        part.ends.after = arc_direction(segments[length].arc);
    }
    for (size_t i = 0; i < part.count; i++) {
        part.cost_to_beat +=
            segments[i].cost + direction_change_cost(&sm->model, direction, arc_direction(segments[i].arc));
        direction = arc_direction(segments[i].arc);
    }
    part.cost_to_beat += direction_change_cost(&sm->model, direction, part.ends.after);
    return part;
}

static bool append_segments(buffer *route, const segment *segments, size_t count, plan_budget *budget) {
    if (count == 0) return true;
    segment *added = budget_append(budget, route, sizeof *segments * count);
    if (!added) return false;
    memcpy(added, segments, sizeof *segments * count);
    return true;
}

static bool append_replacement(const smoother *sm, const section *part) {
    pose2d from = part->segments->from;
    for (int i = 0; i < LENGTH(part->replacement); i++) {
        if (!relief_route_append(sm->new_route, sm->map, from, &part->replacement[i], sm->budget)) return false;
        from = curve_end(from, &part->replacement[i]);
    }
    return true;
}

/* Makes one pass along the route, with sections of `length` segments. */
static bool improve_sections(const smoother *sm, section_improver *improve, size_t length) {
    segment *segments = sm->route->data;
    size_t count = segment_count(sm->route);
    for (segment *s = segments; s < segments + count; s++)
        if (s->cost == 0) s->cost = smoothed_cost(sm, s->from, &(curve){{s->arc}, 1}, (end_directions){0, 0});
    sm->new_route->size = 0;
    for (size_t first = 0; first < count;) {
        section part = section_at(sm, first, length);
        if (improve(sm, &part)) {
            if (!append_replacement(sm, &part)) return false;
        } else {
            if (part.count > length / STARTS_PER_SECTION) part.count = length / STARTS_PER_SECTION;
            if (!append_segments(sm->new_route, part.segments, part.count, sm->budget)) return false;
        }
        first += part.count;
    }
    sm->route->size = 0;
    return append_segments(sm->route, sm->new_route->data, segment_count(sm->new_route), sm->budget);
}

/* Long sections go first, because they save most. Each pass has sections two thirds as long as the last. */
static bool improve_route(smoother *sm, section_improver *improve, double radius, size_t longest, size_t shortest) {
    sm->model.turning_radius = radius;
    for (size_t length = longest; length >= shortest; length = length * 2 / 3) {
        if (nanoseconds_now() >= sm->budget->deadline) break;
        if (!improve_sections(sm, improve, length)) return false;
    }
    return true;
}

static bool take_shortcuts(smoother *sm, double radius) {
    size_t whole_route = segment_count(sm->route) + MIN_SHORTCUT_SEGMENTS;
    return improve_route(sm, try_shortcut, radius, whole_route, MIN_SHORTCUT_SEGMENTS);
}

bool relief_route_shortcut(buffer *route, buffer *scratch, const costmap *map, int start_direction,
                           plan_budget *budget) {
    double min_radius = map->model.turning_radius;
    double speed = map->config->speed.max;
    double full_speed_radius = clamp_double(speed * speed / map->config->speed.lateral_acceleration, min_radius,
                                            MAX_FULL_SPEED_RADII * min_radius);
    smoother sm = {map, budget, map->model, full_speed_radius, start_direction, route, scratch};
    if (!take_shortcuts(&sm, min_radius)) return false;
    if (!improve_route(&sm, try_detour, min_radius, MAX_DETOUR_SEGMENTS, MIN_DETOUR_SEGMENTS)) return false;
    if (!take_shortcuts(&sm, full_speed_radius)) return false;
    if (full_speed_radius < EXTRA_PASS_RATIO * min_radius) return true;
    return take_shortcuts(&sm, sqrt(min_radius * full_speed_radius));
}
