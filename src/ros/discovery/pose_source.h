/* The step of rig discovery that chooses where the robot's poses come from. */
#ifndef RELIEF_ROS_DISCOVERY_POSE_SOURCE_H
#define RELIEF_ROS_DISCOVERY_POSE_SOURCE_H

#include "ros/discovery/discovered_rig.h"

/* It also names the base frame and the odometry frame. The sensors must have their topics. */
relief_status relief_choose_pose_source(const topic_cache *cache, const relief_recording_options *options,
                                        discovered_rig *rig, relief_error *error);

#endif
