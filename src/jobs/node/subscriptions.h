/* The node's input. */
#ifndef RELIEF_JOBS_NODE_SUBSCRIPTIONS_H
#define RELIEF_JOBS_NODE_SUBSCRIPTIONS_H

#include "jobs/node/state.h"

/* Follows new publishers, and passes the messages that have arrived to the synchronizer. */
relief_status relief_node_receive(relief_node *node, double now, relief_error *error);

/* A node in a namespace needs a moment to see which topics are its robot's. It settles on no rig until then. */
bool relief_node_has_looked_around(const relief_node *node, double now);

#endif
