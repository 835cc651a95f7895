/* Shows the operator what a node that drives is doing. */
#ifndef RELIEF_JOBS_NODE_PROGRESS_H
#define RELIEF_JOBS_NODE_PROGRESS_H

#include "jobs/node/state.h"

/* Publishes the state and the path if they have changed. */
relief_status relief_node_show_progress(relief_node *node, relief_error *error);

diagnostic_level relief_node_driving_level(const node_driving *driving);

#endif
