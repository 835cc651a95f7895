/* Smooths a route by shortcutting: cheaper curves take the place of sections of it. */
#ifndef RELIEF_PLAN_SHORTCUTS_H
#define RELIEF_PLAN_SHORTCUTS_H

#include "plan/route.h"

/* It stops early, with a valid route, when the time is up. `scratch` is working memory. */
bool relief_route_shortcut(buffer *route, buffer *scratch, const costmap *map, int start_direction,
                           plan_budget *budget);

#endif
