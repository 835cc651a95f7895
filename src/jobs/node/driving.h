/* Connects the navigator to the network. Each function does nothing in a node that does not drive. */
#ifndef RELIEF_JOBS_NODE_DRIVING_H
#define RELIEF_JOBS_NODE_DRIVING_H

#include "jobs/node/state.h"

/* Makes the node one that drives. Call it before the node joins the network. */
relief_status relief_node_enable_driving(relief_node *node, relief_error *error);

/* Stops the robot first. */
void relief_node_end_driving(relief_node *node);

/* Call it once the node has a mapping. */
relief_status relief_node_start_navigator(relief_node *node, relief_error *error);

/* Call it with each pose of the base, and with each frame that has been mapped. */
void relief_node_drive_by_pose(relief_node *node, const relief_pose *base);
relief_status relief_node_drive_by_frame(relief_node *node, const relief_frame *frame, relief_error *error);

/* Offers the type of command that a new subscriber asks for. */
relief_status relief_node_match_listener(relief_node *node, const endpoint_info *subscriber, relief_error *error);

/* Seconds until a command is due by the monotonic clock; infinite in a node that does not drive. */
double relief_node_time_to_command(const relief_node *node);

/* Publishes a command and the state, if they are due. */
relief_status relief_node_drive(relief_node *node, relief_error *error);

#endif
