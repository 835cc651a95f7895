/* Turns a search's solution into a route. */
#include "plan/route.h"

bool relief_route_append(buffer *route, const costmap *map, pose2d from, const curve *c, plan_budget *budget) {
    for (int i = 0; i < c->count; i++) {
        int parts = arc_part_count(c->arcs[i], map->step);
        arc part = arc_part(c->arcs[i], parts);
        for (int k = 0; k < parts; k++) {
            segment *added = budget_append(budget, route, sizeof *added);
            if (!added) return false;
            *added = (segment){from, part, 0};
            from = arc_end(from, part);
        }
    }
    return true;
}

/* The same segment, driven from its other end by a robot that faces the opposite way. */
static segment segment_flipped(segment s) {
    return (segment){pose_flipped(arc_end(s.from, s.arc)), {-s.arc.curvature, s.arc.length, s.arc.is_spin}, 0};
}

/* Flips the segments from `first` on, and reverses their order. */
static void flip_route(buffer *route, size_t first) {
    segment *segments = route->data;
    size_t end = segment_count(route);
    while (first < end) {
        segment front = segment_flipped(segments[first]);
        segment back = segment_flipped(segments[end - 1]);
        segments[first++] = back;
        segments[--end] = front;
    }
}

/* Appends the flipped segments that lead from a node back to its root. */
static bool append_way_to_root(buffer *route, const search *s, int index) {
    for (const search_node *node = node_at(s, index); node->parent != NO_NODE; node = node_at(s, node->parent)) {
        size_t first = segment_count(route);
        const curve *c = &primitive_at(s->primitives, node->primitive)->curve;
        if (!relief_route_append(route, s->map, node_at(s, node->parent)->pose, c, s->budget)) return false;
        flip_route(route, first);
    }
    return true;
}

bool relief_route_backtrack(buffer *route, const search *s) {
    const solution *best = &s->best;
    route->size = 0;
    if (!append_way_to_root(route, s, best->node)) return false;
    flip_route(route, 0);
    if (!relief_route_append(route, s->map, node_at(s, best->node)->pose, &best->curve, s->budget)) return false;
    if (best->opposite_node != NO_NODE && !append_way_to_root(route, s->opposite, best->opposite_node)) return false;
    if (s->is_from_goal) flip_route(route, 0);
    return true;
}
