/* Where the robot is along the reference path, and how fast it should go there. */
#ifndef RELIEF_CONTROL_REFERENCE_H
#define RELIEF_CONTROL_REFERENCE_H

#include "control/kernels/problem.h"

typedef struct path_projection {
    float progress; /* Metres along the path. */
    float offset;   /* Metres to its left. */
    float tangent_x, tangent_y;
    float speed;
} path_projection;

PORTABLE int reference_index(const reference_path *path, float progress) {
    return (int)clamp_float(progress * (1 / path->spacing) + 0.5f, 0, path->last_index);
}

/* Corrects a guess at the progress. A search for the nearest point would jump where the path crosses itself. */
PORTABLE path_projection project_on_path(const reference_path *path, float x, float y, float guess) {
    int i = reference_index(path, guess);
    float dx = x - path->x[i];
    float dy = y - path->y[i];
    float tangent_x = path->tangent_x[i];
    float tangent_y = path->tangent_y[i];
    float progress = (float)i * path->spacing + dx * tangent_x + dy * tangent_y;
    float offset = dy * tangent_x - dx * tangent_y;
    float stoppable_speed = sqrtf(2 * path->deceleration * max_float(path->length - progress, 0));
    path_projection projection = {progress, offset, tangent_x, tangent_y, min_float(path->speed[i], stoppable_speed)};
    return projection;
}

#endif
