/* The node's input. */
#ifndef RELIEF_JOBS_NODE_SUBSCRIPTIONS_H
#define RELIEF_JOBS_NODE_SUBSCRIPTIONS_H

#include "jobs/node/state.h"

/* Follows new publishers, and passes the messages that have arrived to the synchronizer. */
relief_status relief_node_receive(relief_node *node, double now, relief_error *error);

#endif
