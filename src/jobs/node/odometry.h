/* Finds the node's poses from a lidar's scans and publishes them, for as long as nothing else gives any. */
#ifndef RELIEF_JOBS_NODE_ODOMETRY_H
#define RELIEF_JOBS_NODE_ODOMETRY_H

#include "jobs/node/state.h"

relief_status relief_node_prepare_odometry(relief_node *node, relief_error *error);

/* Call it in each spin, before rig discovery. Once poses are overdue, it lets discovery choose the lidar. If other
 * poses have come since it did, it drops the rig and the map, so that discovery starts again. */
relief_status relief_node_review_odometry(relief_node *node, double now, relief_error *error);

/* Call it once the node uses a rig. It does nothing unless that has just chosen the lidar. */
relief_status relief_node_start_odometry(relief_node *node, relief_error *error);

/* Lends the next frame that has a pose, from whichever source. `*frame` is NULL if none is ready. */
relief_status relief_node_next_frame(relief_node *node, double now, const relief_frame **frame, relief_error *error);

/* Replaces or extends the reason why no map is coming out, if the odometry knows more. */
void relief_node_explain_odometry(const relief_node *node, double now, relief_error *reason);

/* Appends where the poses come from, if they are the node's own. */
void relief_node_describe_odometry(const relief_node *node, relief_error *progress);

#endif
