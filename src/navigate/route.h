/* Finds a route to a goal, and tells when the map has overtaken it.
 * A route may cross unknown ground, which the robot expects to see in time. Only the commands keep off it. */
#ifndef RELIEF_NAVIGATE_ROUTE_H
#define RELIEF_NAVIGATE_ROUTE_H

#include "navigate/known_ground.h"

enum { MAX_DEAD_ENDS = 32 };

/* A place where the robot could not go on, though the planner had thought so. */
typedef struct dead_end {
    disc area;
    bool closes_all; /* Otherwise only its unknown cells are avoided. */
} dead_end;

typedef struct route_request {
    uint64_t serial; /* Tells the answer to this request from that to an older one. */
    relief_vehicle_state start;
    relief_placement goal; /* Its yaw may be NaN. */
    double start_roll;     /* The sine. */
    bool is_cramped;       /* A lethal cell is too near the start for a wide margin. */
    dead_end dead_ends[MAX_DEAD_ENDS];
    int dead_end_count;
} route_request;

/* They are tried in this order. */
typedef enum route_daring {
    ROUTE_CAREFUL, /* It leaves the controller ample room to correct. */
    ROUTE_BOLD,    /* It leaves the least that will do. */
    ROUTE_HOPEFUL, /* It also tries dead ends again, and unknown ground close by. */
    ROUTE_DARINGS
} route_daring;

typedef struct planned_route {
    buffer poses; /* Of relief_path_pose. It is empty if there is no route. */
    route_daring daring;
    bool is_partial;      /* The goal lies beyond the range, and the route ends on the way to it. */
    uint64_t serial;      /* Of the request. */
    relief_status status; /* Of a failure other than finding no route, such as a lack of memory. */
    bool is_goal_blocked;
    relief_error problem; /* Why there is none. */
} planned_route;

static inline size_t route_length(const planned_route *route) { return route->poses.size / sizeof(relief_path_pose); }

/* It changes `ground`. */
void relief_route_find(const navigator_model *model, known_ground *ground, const route_request *request,
                       planned_route *route);

/* Whether the robot would have less than the careful margin at `base`. */
bool relief_route_is_cramped(const navigator_model *model, const local_map *map, relief_placement base);

/* Whether to plan again, for a robot at `base` that has come to pose `index`. */
bool relief_route_is_outdated(const navigator_model *model, const local_map *map, const planned_route *route,
                              size_t index, relief_placement base);

#endif
