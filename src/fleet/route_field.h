/* A route field, also called a flow field. For the places around a robot, it holds the distance to the goal and the
 * next corner on the way there. It is searched from the goal outwards, and only as far as the robot has strayed. */
#ifndef RELIEF_FLEET_ROUTE_FIELD_H
#define RELIEF_FLEET_ROUTE_FIELD_H

#include "fleet/obstacles.h"
#include "fleet/search_grid.h"

/* A straight line, clear of obstacles, from a position to a node. */
typedef struct route_leg {
    vec2 from;
    uint32_t to;
} route_leg;

typedef struct route_field {
    search_grid grid; /* its origin is the goal */
    double radius;    /* metres, of the disc that it was searched for */
    route_leg leg;    /* the one that the robot was last given */
} route_field;

typedef struct waypoint {
    vec2 position;
    double beyond; /* metres of route after it */
} waypoint;

/* Finds where a disc at `trip.from` should head, to get to `trip.to`. Returns RELIEF_NO_RESULT if it cannot get there.
 * `*field` starts as NULL, and is NULL again whenever the goal is in sight. The range of `obstacles` must be at least
 * twice the radius. */
relief_status relief_route_field_next(route_field **field, const obstacle_grid *obstacles, segment trip, double radius,
                                      waypoint *next, relief_error *error);

/* Frees the field if there is one, and sets the pointer to NULL. */
void relief_route_field_drop(route_field **field);

static inline size_t route_field_bytes(const route_field *field) {
    return sizeof *field + search_grid_bytes(&field->grid);
}

#endif
