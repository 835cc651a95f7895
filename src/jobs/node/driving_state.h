/* What a node that drives keeps between two spins. The navigator makes every decision. */
#ifndef RELIEF_JOBS_NODE_DRIVING_STATE_H
#define RELIEF_JOBS_NODE_DRIVING_STATE_H

#include "ros/messages/driving.h"

typedef struct node_driving {
    relief_navigator_config config;
    relief_navigator *navigator;  /* NULL until the map has started */
    relief_navigation navigation; /* the last command, and the state */
    relief_pose base;             /* its newest pose */

    /* Goals */
    goal_list goals;
    relief_placement placed[RELIEF_MAX_GOALS]; /* the same in the odometry frame, as the navigator has them */
    size_t first_goal;                         /* the navigator was given those from this one on */
    bool are_goals_waiting;                    /* for the navigator to exist */
    relief_error refusal;                      /* why the last goals were not taken, or empty */

    /* Commands */
    bool has_had_goal;     /* until then the node leaves cmd_vel to others */
    double next_step_time; /* on /clock if the node uses that, and else on the monotonic clock */
    double stepped_at;     /* on the monotonic clock */

    /* What is shown */
    relief_error state_text; /* as last published */
    double next_marker_at;
    uint64_t shown_plans;
    size_t shown_length;
    buffer path; /* of relief_path_pose */
} node_driving;

#endif
