/* Rig discovery: works out a rig from the messages that have been received so far. */
#ifndef RELIEF_ROS_DISCOVERY_DISCOVER_H
#define RELIEF_ROS_DISCOVERY_DISCOVER_H

#include "ros/discovery/discovered_rig.h"

/* `given` holds the user's settings. Those of single sensors come from `options`, once the sensors have names.
 * RELIEF_NO_RESULT means that more messages may help. After a failure, `rig` holds as much as was found. */
relief_status relief_discover_rig(const topic_cache *cache, const rig_file *given,
                                  const relief_recording_options *options, discovered_rig *rig, relief_error *error);

/* Adds the sensors that have started to publish since `rig` was discovered. */
relief_status relief_discover_new_sensors(const topic_cache *cache, discovered_rig *rig, relief_error *error);

#endif
