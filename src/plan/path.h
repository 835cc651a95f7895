/* Turns a route into the path that the caller gets: closely spaced poses, each with its speed and its time. */
#ifndef RELIEF_PLAN_PATH_H
#define RELIEF_PLAN_PATH_H

#include "plan/route.h"

/* Fills `poses`, and points `path` at them. */
bool relief_route_to_path(const buffer *route, const costmap *map, const relief_plan_request *request, buffer *poses,
                          relief_path *path, plan_budget *budget);

#endif
