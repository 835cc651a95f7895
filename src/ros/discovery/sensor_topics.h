/* The step of rig discovery that chooses which topics are sensors. */
#ifndef RELIEF_ROS_DISCOVERY_SENSOR_TOPICS_H
#define RELIEF_ROS_DISCOVERY_SENSOR_TOPICS_H

#include "ros/discovery/discovered_rig.h"

/* Adds a sensor for each topic in ros.topics. If the user named no topic at all, it chooses them itself. */
relief_status relief_choose_sensor_topics(const topic_cache *cache, discovered_rig *rig, relief_error *error);

#endif
