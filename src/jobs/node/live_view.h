/* Keeps the node's live view up to date. */
#ifndef RELIEF_JOBS_NODE_LIVE_VIEW_H
#define RELIEF_JOBS_NODE_LIVE_VIEW_H

#include "jobs/node/state.h"

/* Call it at the end of each spin, once the maps have been published. It does nothing without a view. */
void relief_node_update_view(relief_node *node);

#endif
