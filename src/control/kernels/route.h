/* Where the robot is along the route, and how fast it should go there. */
#ifndef RELIEF_CONTROL_ROUTE_H
#define RELIEF_CONTROL_ROUTE_H

#include "control/kernels/problem.h"

typedef struct route_fix {
    float progress, offset; /* metres along the route, and to its left */
    float along_x, along_y, speed;
} route_fix;

PORTABLE int route_index(const route_table *route, float progress) {
    return (int)clamp_float(progress * (1 / route->spacing) + 0.5f, 0, route->last);
}

/* Corrects a guess at the progress. Unlike a search for the nearest point, it keeps to a route that crosses itself. */
PORTABLE route_fix fix_on(const route_table *route, float x, float y, float guess) {
    int i = route_index(route, guess);
    float dx = x - route->x[i], dy = y - route->y[i], along_x = route->along_x[i], along_y = route->along_y[i];
    float progress = (float)i * route->spacing + dx * along_x + dy * along_y;
    float to_stop = sqrtf(2 * route->easing * max_float(route->length - progress, 0));
    route_fix fix = {progress, dy * along_x - dx * along_y, along_x, along_y, min_float(route->speed[i], to_stop)};
    return fix;
}

#endif
