/* Passes the operator's goals to the navigator. */
#ifndef RELIEF_JOBS_NODE_GOALS_H
#define RELIEF_JOBS_NODE_GOALS_H

#include "jobs/node/state.h"

/* Takes the goals and the cancellations that have arrived. */
void relief_node_receive_goals(relief_node *node);

/* Keeps goals that were given in a frame such as "map" at their place there, while the odometry drifts. */
void relief_node_follow_goal_frame(relief_node *node);

void relief_node_drop_goals(node_driving *driving);

#endif
