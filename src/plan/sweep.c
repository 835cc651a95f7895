#include "plan/sweep.h"

#include "base/box.h"

#define ROUNDING 1e-5  /* metres added to every box, so that a path stays clear when it is printed */
#define TOLERANCE 2e-3 /* the share of the footprint's length and width by which a turn's sweep may be overrated */
#define ROLL_ROUNDING 1e-5f

static bool box_is_clear(const ground *g, stance at, double half_length, double half_width) {
    double scale = g->cells_a_metre;
    oriented_box box = box_at(at.x * scale, at.y * scale, at.c, at.s, (half_length + ROUNDING) * scale,
                              (half_width + ROUNDING) * scale);
    if (!box_is_within(&box, g->width, g->height)) return false;
    for (int row = (int)(box.y - box.reach_y), top = (int)(box.y + box.reach_y); row <= top; row++) {
        double first, last;
        box_span(&box, row, &first, &last);
        const uint8_t *bits = (const uint8_t *)g->blocked.data + sizeof(uint64_t) * g->words * row;
        if (any_differs(bits, (unsigned)first, (unsigned)max_int((int)last - (int)first + 1, 0), 0)) return false;
    }
    return true;
}

bool relief_stance_is_clear(const ground *g, stance at, double margin) {
    const double *size = g->config->robot.footprint;
    return box_is_clear(g, at, 0.5 * size[0] + margin, 0.5 * size[1] + margin);
}

/* One box about the arc's middle holds all of its sweep, and for a straight is no more than that. Where that box is
 * blocked but the robot at the middle is not, the arc's two halves get tighter boxes. */
static bool sweep_is_clear(const ground *g, stance from, arc a, double half_length, double half_width) {
    arc half = part_of(a, 2);
    stance middle = driven(from, half);
    double travel = fabs(half.length), turn = fabs(half.curvature) * travel;
    double longer = half_width * turn, wider = (half_length + 0.5 * travel) * turn;
    if (box_is_clear(g, middle, half_length + travel + longer, half_width + wider)) return true;
    if (longer + wider < 2 * TOLERANCE * (half_length + half_width)) return false;
    return box_is_clear(g, middle, half_length, half_width) &&
           sweep_is_clear(g, middle, half, half_length, half_width) &&
           sweep_is_clear(g, from, half, half_length, half_width);
}

/* Unknown ground counts as level. */
static float lean_at(const ground *g, stance at, double to_the_left) {
    double x = at.x - at.s * to_the_left, y = at.y + at.c * to_the_left;
    if (!is_on_ground(g, x, y)) return 0;
    ptrdiff_t i = terrain_index(g, (int)(x * g->cells_a_metre), (int)(y * g->cells_a_metre));
    float lean = i < 0 ? 0 : g->terrain->normal_y[i] * (float)at.c - g->terrain->normal_x[i] * (float)at.s;
    return isnan(lean) ? 0 : lean;
}

float relief_roll_at(const ground *g, stance at) {
    if (!g->terrain->normal_x) return 0;
    double side = 0.5 * g->config->robot.footprint[1];
    return max_float(fabsf(lean_at(g, at, 0)), 0.5f * fabsf(lean_at(g, at, side) + lean_at(g, at, -side)));
}

static bool stays_upright(const ground *g, stance at, arc a) {
    int poses = poses_along(g, a);
    stance move = move_along(part_of(a, poses));
    for (int i = 0; i < poses; i++)
        if (relief_roll_at(g, at = moved_by(at, move)) > g->most_roll - ROLL_ROUNDING) return false;
    return true;
}

static double margin_along(const ground *g, stance from, stance to) {
    double near = g->config->robot.footprint[0] + g->config->robot.footprint[1];
    for (int i = 0; i < 2; i++)
        if (g->is_tight[i] && min_double(distance_between(from, g->ends[i]), distance_between(to, g->ends[i])) < near)
            return 0;
    return g->config->robot.margin;
}

bool relief_curve_is_drivable(const ground *g, stance from, const curve *c) {
    const double *size = g->config->robot.footprint;
    for (int i = 0; i < c->count; i++) {
        int parts = parts_of(c->arcs[i], g->step);
        arc part = part_of(c->arcs[i], parts);
        for (stance move = move_along(part), to; parts > 0; parts--, from = to) {
            double margin = margin_along(g, from, to = moved_by(from, move));
            if (!sweep_is_clear(g, from, part, 0.5 * size[0] + margin, 0.5 * size[1] + margin)) return false;
            if (g->terrain->normal_x && !stays_upright(g, from, part)) return false;
        }
    }
    return true;
}

double relief_curve_cost(const ground *g, stance from, const curve *c, joints ends) {
    double cost = 0;
    for (int i = 0; i < c->count; i++) {
        arc a = c->arcs[i];
        int parts = parts_of(a, g->step), samples = parts * parts_of(part_of(a, parts), g->patch_size);
        stance move = move_along(part_of(a, samples));
        double rates = 0;
        for (int k = 0; k < samples && rates < INFINITY; k++)
            from = moved_by(from, move), rates += rate_at(g, from.x, from.y);
        if (rates == INFINITY) return INFINITY;
        cost += open_cost(&g->steering, (arc){0, a.length * rates / samples}, ends.before);
        ends.before = direction_of(a);
    }
    return cost + (ends.before * ends.after < 0 ? g->steering.cusp_cost : 0);
}
