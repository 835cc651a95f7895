/* Removes rational lens distortion from a depth image or a picture. */
#ifndef RELIEF_ROS_MESSAGES_UNDISTORT_H
#define RELIEF_ROS_MESSAGES_UNDISTORT_H

#include "ros/messages/camera_info.h"
#include "ros/messages/range_message.h"

/* The result is the image of a pinhole camera with the same intrinsics. `range` swaps its memory with `spare`. */
relief_status relief_undistort_image(const relief_sensor_config *camera, const rational_distortion *distortion,
                                     range_message *range, buffer *spare, relief_error *error);

/* A picture has no value for "no reading", so it is enlarged until all its pixels have one. This finds by how much, and
 * changes the intrinsics to match. */
void relief_zoom_to_fill(relief_sensor_config *camera, rational_distortion *distortion);

#endif
