/* The node's /diagnostics topic. */
#ifndef RELIEF_JOBS_NODE_DIAGNOSTICS_H
#define RELIEF_JOBS_NODE_DIAGNOSTICS_H

#include "jobs/node/state.h"

/* Updates the node's `problem`. It publishes that and the counters when they are due, or when the level changes. */
relief_status relief_node_update_diagnostics(relief_node *node, double now, relief_error *error);

#endif
