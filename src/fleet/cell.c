#include "fleet/cell.h"

/* Metres by which a move may cross a side. The skin absorbs a thousand million such steps. */
#define ROUNDING 1e-12

/* The line between two robots drifts with their mean velocity, by up to this share of the gap. Both work out the same
 * line, and one that follows the other need not leave as wide a gap. */
#define MOST_DRIFT 0.4

static void add_side(cell *c, vec outward, double room) {
    if (room >= c->reach) return;
    if (c->count < MOST_SIDES)
        c->sides[c->count++] = (cell_side){outward, room};
    else
        c->reach = room;
}

/* What a robot must keep from, relative to its own position. */
typedef struct hazard {
    segment core;
    double radii;
    double share; /* of the gap that the robot may use */
    vec drift;    /* of the line between the two, in one step */
} hazard;

/* Most are too far off to bound the cell, which the circles around the two segments show at little cost. */
static inline bool is_harmless(const cell *c, vec stop, const hazard *h) {
    vec way = minus(h->core.to, h->core.from), middles = along(h->core.from, minus(way, stop), 0.5);
    double halves = sqrt((norm2(way) + norm2(stop)) / 2); /* no less than half of each length together */
    double far = h->radii + SKIN + halves + (c->reach + fabs(h->drift.x) + fabs(h->drift.y)) / h->share;
    return norm2(middles) >= far * far;
}

static inline void keep_from(cell *c, vec stop, hazard h) {
    if (is_harmless(c, stop, &h)) return;
    vec zero = {0, 0};
    vec across = norm2(stop) == 0 ? towards_segment(zero, h.core) : across_segments((segment){zero, stop}, h.core);
    if (norm2(across) == 0) { /* only a wrong position brings this about */
        c->reach = 0;
        return;
    }
    vec outward = unit(across);
    double own = max_double(dot(outward, stop), 0);
    double gap = min_double(dot(outward, h.core.from), dot(outward, h.core.to)) - own - h.radii - SKIN;
    double most = MOST_DRIFT * max_double(gap, 0), drift = clamp_double(dot(outward, h.drift), -most, most);
    add_side(c, outward, max_double(own + h.share * gap + drift, 0));
}

void relief_fleet_cell_bound(cell *c, const body *self, double reach, neighbours others, const obstacles *o,
                             double dt) {
    c->reach = reach;
    c->count = 0;
    for (size_t i = 0; i < others.count; i++) {
        const body *other = others.list[i];
        vec at = minus(other->at, self->at), drift = times(plus(self->velocity, other->velocity), dt / 2);
        keep_from(c, self->stop, (hazard){{at, plus(at, other->stop)}, self->radius + other->radius, 0.5, drift});
    }
    for (obstacle_list near = obstacles_near(o, self->at); near.next != near.end; near.next++) {
        const obstacle *it = &o->all[*near.next];
        segment core = {minus(it->core.from, self->at), minus(it->core.to, self->at)};
        keep_from(c, self->stop, (hazard){.core = core, .radii = self->radius + it->radius, .share = 1});
    }
}

static bool crosses(const cell_side *side, vec move) { return dot(side->outward, move) > side->room + ROUNDING; }

static bool holds(const cell *c, vec move) {
    for (int i = 0; i < c->count; i++)
        if (crosses(&c->sides[i], move)) return false;
    return norm(move) <= c->reach + ROUNDING;
}

/* The point of side `index` nearest to `move`, within the sides before it. */
static vec slide_along(const cell *c, int index, vec move) {
    vec foot = times(c->sides[index].outward, c->sides[index].room), way = turned_left(c->sides[index].outward);
    double low = -INFINITY, high = INFINITY;
    for (int i = 0; i < index; i++) {
        double rate = dot(c->sides[i].outward, way), room = c->sides[i].room - dot(c->sides[i].outward, foot);
        if (rate > ROUNDING) high = min_double(high, room / rate);
        if (rate < -ROUNDING) low = max_double(low, room / rate);
    }
    return along(foot, way, clamp_double(dot(move, way), low, high));
}

vec relief_fleet_cell_project(const cell *c, vec move) {
    vec nearest = move;
    for (int i = 0; i < c->count; i++)
        if (crosses(&c->sides[i], nearest)) nearest = slide_along(c, i, move);
    /* The cell holds the origin, so shortening mends whatever rounding did between sides that are nearly parallel. */
    for (int i = 0; i < c->count; i++)
        if (crosses(&c->sides[i], nearest))
            nearest = times(nearest, c->sides[i].room / dot(c->sides[i].outward, nearest));
    return at_most(nearest, c->reach);
}

/* Bisects between braking, which is safe, and the turn towards `target`. */
static vec turn_within(const cell *c, const robot *r, vec target, double dt) {
    vec safe = braked(r->body.velocity, r->braking), bold = within_acceleration(r, target);
    if (holds(c, run_of(bold, r->braking, dt))) return bold;
    for (int round = 0; round < 6; round++) {
        vec middle = times(plus(safe, bold), 0.5);
        *(holds(c, run_of(middle, r->braking, dt)) ? &safe : &bold) = middle;
    }
    return safe;
}

vec relief_fleet_cell_steer(const robot *r, vec wish, neighbours others, const obstacles *o, double dt) {
    cell c;
    double reach = dt * run_out(r->max_speed, r->braking);
    relief_fleet_cell_bound(&c, &r->body, reach, others, o, dt);
    if (!c.count && c.reach == reach) return within_acceleration(r, wish);
    /* Aiming twice as far keeps up the speed along a side that it slides on. */
    vec wished = run_of(wish, r->braking, dt);
    vec run = times(at_most(relief_fleet_cell_project(&c, times(wished, 2)), norm(wished)), 1 / dt);
    if (r->braking == 0) return run;
    return turn_within(&c, r, times(unit(run), speed_for_run_out(norm(run), r->braking)), dt);
}
