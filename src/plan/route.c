/* Building a route, and straightening it. */
#include "plan/route.h"

#include "base/clock.h"
#include "plan/sweep.h"

#define WORTH_IT 1e-3 /* the share of a step that a shortcut must save */

bool relief_route_extend(buffer *route, const ground *g, stance from, const curve *c, budget *b) {
    for (int i = 0; i < c->count; i++) {
        int parts = parts_of(c->arcs[i], g->step);
        arc part = part_of(c->arcs[i], parts);
        for (; parts > 0; parts--, from = driven(from, part)) {
            leg *added = budget_append(b, route, sizeof *added);
            if (!added) return false;
            *added = (leg){from, part};
        }
    }
    return true;
}

static bool find_shortcut(const ground *g, const leg *legs, size_t count, stance to, joints ends, curve *shortcut) {
    double cost = -WORTH_IT * g->step;
    for (size_t i = 0; i < count; i++) {
        joints own = {i ? direction_of(legs[i - 1].arc) : ends.before, i + 1 < count ? 0 : ends.after};
        cost += relief_curve_cost(g, legs[i].from, &(curve){{legs[i].arc}, 1}, own);
    }
    return relief_cheapest_curve(&g->steering, legs->from, to, ends, shortcut) < cost &&
           relief_curve_cost(g, legs->from, shortcut, ends) < cost && relief_curve_is_drivable(g, legs->from, shortcut);
}

/* Tries to replace `span` legs at a time, at every quarter of that along the route. */
static bool shorten_by_spans(buffer *route, buffer *shorter, const ground *g, size_t span, int direction, budget *b) {
    const leg *legs = route->data;
    shorter->size = 0;
    for (size_t count = leg_count(route), first = 0, end; first < count; first = end) {
        end = first + span < count ? first + span : count;
        joints ends = {direction, end < count ? direction_of(legs[end].arc) : 0};
        curve c;
        if (find_shortcut(g, legs + first, end - first, end < count ? legs[end].from : g->ends[1], ends, &c)) {
            if (!relief_route_extend(shorter, g, legs[first].from, &c, b)) return false;
        } else {
            end = first + span / 4 < count ? first + span / 4 : count;
            for (size_t i = first; i < end; i++)
                if (!relief_route_extend(shorter, g, legs[i].from, &(curve){{legs[i].arc}, 1}, b)) return false;
        }
        if (shorter->size) direction = direction_of(((const leg *)shorter->data)[leg_count(shorter) - 1].arc);
    }
    if (!relief_budget_resize(b, route, shorter->size)) return false;
    if (shorter->size) memcpy(route->data, shorter->data, shorter->size);
    return true;
}

bool relief_route_shorten(buffer *route, buffer *spare, const ground *g, int first_direction, budget *b) {
    for (int round = 0; round < 2; round++)
        for (size_t span = leg_count(route) + 3; span >= 4 && nanoseconds_now() < b->deadline; span = span * 2 / 3)
            if (!shorten_by_spans(route, spare, g, span, first_direction, b)) return false;
    return true;
}
