/* The step of rig discovery that finds where a sensor is mounted on the robot. */
#ifndef RELIEF_ROS_DISCOVERY_MOUNTS_H
#define RELIEF_ROS_DISCOVERY_MOUNTS_H

#include "ros/discovery/discovered_rig.h"

/* The pose source must have been chosen. A mount that the user set is kept. */
relief_status relief_find_mount(const topic_cache *cache, discovered_rig *rig, int sensor, relief_error *error);

#endif
