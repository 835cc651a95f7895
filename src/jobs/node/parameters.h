/* Shows the node's settings as ROS parameters. */
#ifndef RELIEF_JOBS_NODE_PARAMETERS_H
#define RELIEF_JOBS_NODE_PARAMETERS_H

#include "jobs/node/state.h"

relief_status relief_node_offer_parameters(relief_node *node, relief_error *error);

#endif
