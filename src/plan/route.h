/* A route is a buffer of segments that lead from the start to the goal. None is longer than the costmap's step. */
#ifndef RELIEF_PLAN_ROUTE_H
#define RELIEF_PLAN_ROUTE_H

#include "plan/search.h"

typedef struct segment {
    pose2d from;
    arc arc;
    double cost; /* 0 until the shortcuts need it. */
} segment;

static inline size_t segment_count(const buffer *route) { return route->size / sizeof(segment); }

static inline pose2d route_end(const buffer *route, const costmap *map) {
    if (goal_is_exact(map)) return map->ends[GOAL];
    if (segment_count(route) == 0) return map->ends[START];
    const segment *last = (const segment *)route->data + segment_count(route) - 1;
    return arc_end(last->from, last->arc);
}

/* Splits a curve into segments, and adds them to the end of the route. */
bool relief_route_append(buffer *route, const costmap *map, pose2d from, const curve *c, plan_budget *budget);

/* Replaces the route with the search's best solution. */
bool relief_route_backtrack(buffer *route, const search *s);

#endif
