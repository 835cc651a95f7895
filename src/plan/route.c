/* From a search's nodes to a route. */
#include "plan/route.h"

bool relief_route_extend(buffer *route, const ground *g, stance from, const curve *c, budget *b) {
    for (int i = 0; i < c->count; i++) {
        int parts = parts_of(c->arcs[i], g->step);
        arc part = part_of(c->arcs[i], parts);
        for (; parts > 0; parts--, from = driven(from, part)) {
            leg *added = budget_append(b, route, sizeof *added);
            if (!added) return false;
            *added = (leg){from, part, 0};
        }
    }
    return true;
}

/* Turns the legs from `first` on into the same way driven from its other end, facing the other way. */
static void turn_about(buffer *route, size_t first) {
    leg *legs = route->data;
    for (size_t end = leg_count(route); first < end; first++, end--) {
        leg pair[2] = {legs[first], legs[end - 1]};
        for (int i = 0; i < 2; i++)
            pair[i] =
                (leg){turned_about(driven(pair[i].from, pair[i].arc)), {-pair[i].arc.curvature, pair[i].arc.length}, 0};
        legs[first] = pair[1], legs[end - 1] = pair[0];
    }
}

/* Adds the way from a node back to its root, turned about. */
static bool add_branch(buffer *route, const search *s, int index) {
    for (const node *n = node_at(s, index); n->parent != NO_NODE; n = node_at(s, n->parent)) {
        size_t first = leg_count(route);
        if (!relief_route_extend(route, s->ground, node_at(s, n->parent)->at, &move_at(s, n->move)->curve, s->budget))
            return false;
        turn_about(route, first);
    }
    return true;
}

bool relief_route_trace(buffer *route, const search *s) {
    const ending *e = &s->ending;
    route->size = 0;
    if (!add_branch(route, s, e->node)) return false;
    turn_about(route, 0);
    if (!relief_route_extend(route, s->ground, node_at(s, e->node)->at, &e->curve, s->budget)) return false;
    if (e->partner_node != NO_NODE && !add_branch(route, s->partner, e->partner_node)) return false;
    if (s->from_goal) turn_about(route, 0);
    return true;
}
