/* A route field: for the places around a robot, how far its goal is and the next corner on the way there.
 * It is searched from the goal outwards, at any angle (Lazy Theta*), and only as far as the robot has strayed. */
#ifndef RELIEF_FLEET_ROUTE_FIELD_H
#define RELIEF_FLEET_ROUTE_FIELD_H

#include "fleet/mesh.h"
#include "fleet/obstacles.h"

/* A straight line to a node, that is clear of obstacles. */
typedef struct course {
    vec from;
    uint32_t corner;
} course;

typedef struct route {
    mesh mesh;
    double radius;
    course course; /* that the robot was last sent on */
} route;

typedef struct waypoint {
    vec at;
    double beyond; /* the length of the route after it */
} waypoint;

/* Where a disc at `way.from` should head, to get to `way.to`; RELIEF_NO_RESULT if it cannot get there.
 * `*field` starts as NULL, and is NULL again while the end is in sight. `o` must cover twice the radius. */
relief_status relief_fleet_route_follow(route **field, const obstacles *o, segment way, double radius, waypoint *next,
                                        relief_error *error);

/* The nearest two places, away from `blocker`, such that a disc at either leaves the way to the other free. */
relief_status relief_fleet_find_fork(const obstacles *o, vec from, vec blocker, double radius, segment *branches,
                                     relief_error *error);

void relief_fleet_route_drop(route **field);
size_t relief_fleet_route_bytes(const route *field);

#endif
