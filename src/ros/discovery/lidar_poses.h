/* Decides whether the poses may be found from a lidar's scans, and which IMU helps with that. */
#ifndef RELIEF_ROS_DISCOVERY_LIDAR_POSES_H
#define RELIEF_ROS_DISCOVERY_LIDAR_POSES_H

#include "ros/discovery/discovered_rig.h"

/* The first lidar whose scans can be registered, or -1. A camera's cloud sees too little. */
int relief_lidar_for_poses(const topic_cache *cache, const discovered_rig *rig);

/* Whether there is any sign that the robot has poses of its own, even if none has come. */
bool relief_expects_poses(const topic_cache *cache, const ros_settings *names);

/* Makes that lidar the rig's source of poses, and finds the base. */
relief_status relief_use_lidar_for_poses(const topic_cache *cache, discovered_rig *rig, relief_error *error);

/* Sets the rig's tracked lidar, its IMU topic and that IMU's mount. An IMU that cannot be used gets a note, unless the
 * user asked for it. */
relief_status relief_choose_lidar_and_imu(const topic_cache *cache, discovered_rig *rig, relief_error *error);

#endif
