/* Decides what the robot does about its goals: when to plan, to drive, to wait, to back out, and to give up. */
#ifndef RELIEF_NAVIGATE_MISSION_H
#define RELIEF_NAVIGATE_MISSION_H

#include "navigate/pilot.h"

enum { REASON_BYTES = sizeof((relief_navigation *)NULL)->reason };

typedef enum mission_phase {
    MISSION_OVER,      /* There is no goal, or no longer. */
    MISSION_STARTING,  /* A goal has not had its first command yet. */
    MISSION_FOLLOWING, /* It follows a route, or stops to get one. */
    MISSION_PAUSING,   /* It is stuck, and gives the way time to clear. */
    MISSION_BACKING
} mission_phase;

/* All times are in seconds. */
typedef struct goal_mission {
    relief_placement goals[RELIEF_MAX_GOALS];
    size_t goal_count, goal_index;
    mission_phase phase;
    double phase_began;
    relief_navigator_state state;
    char reason[REASON_BYTES];

    route_pilot pilot;
    uint64_t plans;
    uint64_t serial;  /* Of the only request whose answer is still wanted. */
    bool wants_route; /* Until a request is made. */
    bool awaits_route;
    double next_review;

    relief_placement moved_to; /* Where the robot was when it last made headway. */
    double moved_at;
    double least_distance; /* Metres to the goal. */
    double gives_up_at;
    double nearest_at; /* When the robot was at that least distance. */

    int setbacks; /* At `stuck_at`. */
    int recoveries;
    relief_placement stuck_at;
    char trouble[REASON_BYTES]; /* The latest setback, in words. */
    bool has_had_route;         /* Since that setback. */
    bool may_back_out;
    manoeuvre way_out;
    dead_end dead_ends[MAX_DEAD_ENDS];
    uint64_t dead_end_count;
} goal_mission;

void relief_mission_start(goal_mission *mission, const relief_placement *goals, size_t count);

/* Drops the goals, and leaves the mission in this state. */
void relief_mission_end(goal_mission *mission, relief_navigator_state state, const char *reason);

/* Stands in for a step while the robot must not move. */
void relief_mission_halt(goal_mission *mission, const navigator_model *model, double time, const char *reason);

/* Writes the next command into `out`, which starts as a stop. */
relief_status relief_mission_step(goal_mission *mission, const situation *now, relief_navigation *out,
                                  relief_error *error);

/* Call this with each new map, while no plan is being made. If it returns true, `request` must get an answer. */
bool relief_mission_requests_route(goal_mission *mission, const situation *now, route_request *request);

/* It may take the route's memory, and leave other memory in its place. */
relief_status relief_mission_answer(goal_mission *mission, const situation *now, planned_route *route,
                                    relief_error *error);

#endif
