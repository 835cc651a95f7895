/* Turns the node's ROS arguments into settings and topics' names. */
#ifndef RELIEF_JOBS_NODE_ARGUMENTS_H
#define RELIEF_JOBS_NODE_ARGUMENTS_H

#include "jobs/node/state.h"

/* Sets the node's `options`, `arguments` and `uses_sim_time`, and opens its synchronizer. */
relief_status relief_node_read_arguments(relief_node *node, const relief_node_options *given, relief_error *error);
void relief_node_free_arguments(relief_node *node);

#endif
