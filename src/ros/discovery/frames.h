/* Finds the base frame and the odometry frame in the transform tree. Both functions keep a name that the user set. */
#ifndef RELIEF_ROS_DISCOVERY_FRAMES_H
#define RELIEF_ROS_DISCOVERY_FRAMES_H

#include "ros/discovery/discovered_rig.h"

/* Names both frames if the tree holds the robot's odometry, and tells whether it does.
 * With `must_move`, a transform that has never changed does not count as odometry. */
bool relief_find_odometry_in_tf(const topic_cache *cache, bool must_move, discovered_rig *rig);

/* Names the base frame for poses that do not come from the tree, and the tracked frame for those from a topic.
 * A name stays empty if the tree gives no hint. */
void relief_find_base_frame(const topic_cache *cache, discovered_rig *rig);

#endif
