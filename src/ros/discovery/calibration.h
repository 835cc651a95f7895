/* Finds the calibration that belongs to an image topic. */
#ifndef RELIEF_ROS_DISCOVERY_CALIBRATION_H
#define RELIEF_ROS_DISCOVERY_CALIBRATION_H

#include "ros/discovery/topic_cache.h"

/* Counts the leading namespaces that two topics share. It is 1 for "/camera/depth/image" and "/camera/color/image". */
int relief_shared_namespaces(const char *a, const char *b);

static inline int namespace_depth(const char *topic) { return relief_shared_namespaces(topic, topic); }

/* Finds the topic of `kind` that describes the image, such as its CameraInfo. Gives NULL if there is none. */
const cached_topic *relief_find_companion(const topic_cache *cache, const cached_topic *image, message_kind kind);

/* For a depth image, fills in its size, and whatever the user left unset of the depth scale, the intrinsics and the
 * distortion. `info_topic` names the CameraInfo, or is empty. RELIEF_NO_RESULT means that none has arrived yet. */
relief_status relief_calibrate_camera(const topic_cache *cache, const cached_topic *image, const char *info_topic,
                                      relief_sensor_config *camera, rational_distortion *distortion,
                                      relief_error *error);

#endif
