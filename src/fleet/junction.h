/* Finds a junction: a place where a narrow passage branches or widens, so that two robots can pass each other. */
#ifndef RELIEF_FLEET_JUNCTION_H
#define RELIEF_FLEET_JUNCTION_H

#include "fleet/obstacles.h"

/* Two places such that a robot at either one does not block the way to the other. */
typedef struct junction {
    vec2 first, second;
} junction;

/* Finds the nearest junction that a disc at `start` can reach without coming nearer to `blocker`. Returns
 * RELIEF_NO_RESULT if there is none nearby. */
relief_status relief_junction_find(const obstacle_grid *obstacles, vec2 start, vec2 blocker, double radius,
                                   junction *found, relief_error *error);

#endif
