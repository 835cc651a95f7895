/* When the node saves its map. */
#ifndef RELIEF_JOBS_NODE_SAVING_H
#define RELIEF_JOBS_NODE_SAVING_H

#include "jobs/node/state.h"

/* Call it once the node has a mapping. It does nothing unless the node has a file to save to. */
relief_status relief_node_start_saving(relief_node *node, relief_error *error);

/* A failure does not stop the node. It is left in `save_problem`. */
void relief_node_save_if_due(relief_node *node, double now);

#endif
