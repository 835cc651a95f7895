/* Puts cheaper curves in place of stretches of a route. Each passes the same checks as the search's moves. */
#include "base/clock.h"
#include "plan/route.h"
#include "plan/sweep.h"

#define WORTH_IT 1e-3 /* the share of a step that a change must save */
#define BENDING 0.1   /* turning radii added to a radian of a turn that is twice as tight as the easy one */
#define WIDEST 8      /* turning radii; the easy turn is no wider */
#define BUMP 1.1      /* how many times dearer than the ground around it a leg must be, to be worth a swerve */

enum { SHORTEST_SPAN = 4, LONGEST_SWERVE = 24 }; /* legs */

typedef struct editor {
    const ground *ground;
    budget *budget;
    steering steering;
    double easy_radius; /* the tightest that the robot can take at full speed */
    int first_direction;
    buffer *route, *edited;
} editor;

/* Some legs of the route, and what might take their place. */
typedef struct stretch {
    const leg *legs;
    size_t count;
    stance to;
    joints ends;
    double cost; /* to beat */
    curve curves[2];
} stretch;

typedef bool improver(const editor *e, stretch *s);

static double cost_of(const editor *e, stance from, const curve *c, joints ends) {
    double bending = 0;
    for (const arc *a = c->arcs; a < c->arcs + c->count; a++)
        bending += fabs(a->curvature * a->length) * max_double(fabs(a->curvature) * e->easy_radius - 1, 0);
    return relief_curve_cost(e->ground, from, c, ends) + BENDING * e->ground->steering.radius * bending;
}

static bool cut_across(const editor *e, stretch *s) {
    stance from = s->legs->from;
    return relief_cheapest_curve(&e->steering, from, s->to, s->ends, s->curves) < s->cost &&
           cost_of(e, from, s->curves, s->ends) < s->cost && relief_curve_is_drivable(e->ground, from, s->curves);
}

static bool go_by(const editor *e, stretch *s, stance by, int direction) {
    stance from[2] = {s->legs->from, by}, to[2] = {by, s->to};
    joints ends[2] = {{s->ends.before, direction}, {direction, s->ends.after}};
    double cost = 0;
    for (int i = 0; i < 2; i++)
        cost += relief_cheapest_curve(&e->steering, from[i], to[i], ends[i], &s->curves[i]);
    return cost < s->cost &&
           cost_of(e, from[0], &s->curves[0], ends[0]) + cost_of(e, by, &s->curves[1], ends[1]) < s->cost &&
           relief_curve_is_drivable(e->ground, from[0], &s->curves[0]) &&
           relief_curve_is_drivable(e->ground, by, &s->curves[1]);
}

/* A straight line over a rock can beat the search's crooked way round it, though a smooth way round beats both. */
static bool swerve(const editor *e, stretch *s) {
    const ground *g = e->ground;
    double mean = 0;
    const leg *worst = s->legs + s->count / 2;
    for (size_t i = 0; i < s->count; i++) {
        const leg *l = s->legs + i;
        mean += rate_at(g, l->from.x, l->from.y) / (double)s->count;
        bool is_central = 8 * i >= 3 * s->count && 8 * i <= 5 * s->count;
        if (is_central && rate_at(g, l->from.x, l->from.y) > rate_at(g, worst->from.x, worst->from.y)) worst = l;
    }
    if (rate_at(g, worst->from.x, worst->from.y) < BUMP * mean) return false;
    for (int i = 0, tries = 0; i < 24 && tries < 4; i++) {
        int patches = i % 2 ? -(i / 2 + 1) : i / 2 + 1;
        stance by = moved_by(worst->from, (stance){0, patches * g->patch_size, 0, 1, 0});
        if (rate_at(g, by.x, by.y) <= mean && (tries++, go_by(e, s, by, direction_of(worst->arc)))) return true;
    }
    return false;
}

static stretch stretch_at(const editor *e, size_t first, size_t span) {
    const leg *legs = (const leg *)e->route->data + first;
    size_t left = leg_count(e->route) - first, done = leg_count(e->edited);
    int direction = done ? direction_of(((const leg *)e->edited->data)[done - 1].arc) : e->first_direction;
    stretch s = {legs, left, e->ground->ends[1], {direction, 0}, .cost = -WORTH_IT * e->ground->step};
    if (span < left) s.count = span, s.to = legs[span].from, s.ends.after = direction_of(legs[span].arc);
    for (size_t i = 0; i < s.count; direction = direction_of(legs[i++].arc))
        s.cost += legs[i].cost + (legs[i].arc.length * direction < 0 ? e->steering.cusp_cost : 0);
    if (direction * s.ends.after < 0) s.cost += e->steering.cusp_cost;
    return s;
}

static bool copy_legs(buffer *to, const leg *legs, size_t count, budget *b) {
    leg *added = count ? budget_append(b, to, sizeof *legs * count) : NULL;
    if (added) memcpy(added, legs, sizeof *legs * count);
    return added || count == 0;
}

/* Tries to improve `span` legs at a time, at every quarter of that along the route. */
static bool improve_spans(const editor *e, improver *improve, size_t span) {
    leg *legs = e->route->data;
    size_t count = leg_count(e->route);
    for (size_t i = 0; i < count; i++)
        if (legs[i].cost == 0) legs[i].cost = cost_of(e, legs[i].from, &(curve){{legs[i].arc}, 1}, (joints){0, 0});
    e->edited->size = 0;
    for (size_t first = 0; first < count;) {
        stretch s = stretch_at(e, first, span);
        if (improve(e, &s)) {
            stance from = s.legs->from;
            for (int i = 0; i < 2; from = end_of(from, &s.curves[i++]))
                if (!relief_route_extend(e->edited, e->ground, from, &s.curves[i], e->budget)) return false;
        } else {
            s.count = span / 4 < s.count ? span / 4 : s.count;
            if (!copy_legs(e->edited, s.legs, s.count, e->budget)) return false;
        }
        first += s.count;
    }
    e->route->size = 0;
    return copy_legs(e->route, e->edited->data, leg_count(e->edited), e->budget);
}

static bool improve_route(editor *e, improver *improve, double radius, size_t longest, size_t shortest) {
    e->steering.radius = radius;
    for (size_t span = longest; span >= shortest && nanoseconds_now() < e->budget->deadline; span = span * 2 / 3)
        if (!improve_spans(e, improve, span)) return false;
    return true;
}

static bool cut_corners(editor *e, double radius) {
    return improve_route(e, cut_across, radius, leg_count(e->route) + SHORTEST_SPAN, SHORTEST_SPAN);
}

bool relief_route_shorten(buffer *route, buffer *spare, const ground *g, int first_direction, budget *b) {
    double tightest = g->steering.radius, speed = g->config->speed.max;
    double easy = clamp_double(speed * speed / g->config->speed.lateral_acceleration, tightest, WIDEST * tightest);
    editor e = {g, b, g->steering, easy, first_direction, route, spare};
    return cut_corners(&e, tightest) && improve_route(&e, swerve, tightest, LONGEST_SWERVE, 2 * SHORTEST_SPAN) &&
           cut_corners(&e, easy) && (easy < 2 * tightest || cut_corners(&e, sqrt(tightest * easy)));
}
