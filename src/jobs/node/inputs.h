/* The topics that the node reads by their names, and its clock. Sensors and poses are found in subscriptions.c. */
#ifndef RELIEF_JOBS_NODE_INPUTS_H
#define RELIEF_JOBS_NODE_INPUTS_H

#include "jobs/node/state.h"

/* Subscribes to those that the node's options call for. */
relief_status relief_node_open_inputs(relief_node *node, relief_error *error);

/* Tells the inputs of a new publisher. `*is_input` says whether it is on one of their topics. */
relief_status relief_node_match_input(relief_node *node, const endpoint_info *publisher, bool *is_input,
                                      relief_error *error);

/* Takes the newest time from /clock, if the node uses that. */
void relief_node_read_clock(relief_node *node);

/* Seconds on ROS's clock: the system's, or else the last from /clock, which is NaN until one has come. */
double relief_node_time(const relief_node *node);

#endif
