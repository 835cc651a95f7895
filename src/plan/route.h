/* A route is a buffer of legs from the start to the goal, none longer than the ground's step. */
#ifndef RELIEF_PLAN_ROUTE_H
#define RELIEF_PLAN_ROUTE_H

#include "plan/search.h"

typedef struct leg {
    stance from;
    arc arc;
    double cost; /* 0 until the shortcuts need it */
} leg;

static inline size_t leg_count(const buffer *route) { return route->size / sizeof(leg); }

bool relief_route_extend(buffer *route, const ground *g, stance from, const curve *c, budget *b);

/* The route by way of the search's ending. */
bool relief_route_trace(buffer *route, const search *s);

/* Puts cheaper curves in place of stretches of the route, until the time is up. `spare` is working memory. */
bool relief_route_shorten(buffer *route, buffer *spare, const ground *g, int first_direction, budget *b);

/* Fills `poses` with the path's poses and speeds, and `path` with a view of them. */
bool relief_route_to_path(const buffer *route, const ground *g, const relief_plan_request *request, buffer *poses,
                          relief_path *path, budget *b);

#endif
