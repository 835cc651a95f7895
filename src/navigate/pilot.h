/* Follows a route, one leg at a time. A leg is a turn on the spot, or a stretch that the controller drives. */
#ifndef RELIEF_NAVIGATE_PILOT_H
#define RELIEF_NAVIGATE_PILOT_H

#include "navigate/manoeuvre.h"
#include "navigate/route.h"

typedef struct route_pilot {
    relief_controller *controller;
    planned_route route;
    size_t leg_first, leg_last; /* Poses of the route. */
    size_t index;               /* The pose that the robot has come to. */
    bool has_begun_leg;
    manoeuvre spin;
} route_pilot;

static inline bool pilot_has_route(const route_pilot *pilot) { return pilot->route.poses.size > 0; }
static inline void pilot_drop_route(route_pilot *pilot) { pilot->route.poses.size = 0; }

/* Takes `route`, and leaves the memory of the old one in its place. */
void relief_pilot_take_route(route_pilot *pilot, planned_route *route);

/* Writes the next command. It drops the route at its end, or when the robot has missed the end of a leg. */
relief_status relief_pilot_step(route_pilot *pilot, const situation *now, relief_navigation *out, relief_error *error);

#endif
