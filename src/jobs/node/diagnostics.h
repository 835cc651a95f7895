/* The node's /diagnostics topic. */
#ifndef RELIEF_JOBS_NODE_DIAGNOSTICS_H
#define RELIEF_JOBS_NODE_DIAGNOSTICS_H

#include "jobs/node/state.h"

relief_status relief_node_start_diagnostics(relief_node *node, relief_error *error);

/* Gives a sensor that has been mapped and has then gone silent, or -1. */
int relief_node_silent_sensor(const relief_node *node, double now);

/* Updates the node's `problem`. It publishes that and the counters when they are due, or when the level changes. */
relief_status relief_node_update_diagnostics(relief_node *node, double now, relief_error *error);

#endif
