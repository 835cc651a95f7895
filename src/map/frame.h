/* Describes a frame to the back end, and runs it. */
#ifndef RELIEF_MAP_FRAME_H
#define RELIEF_MAP_FRAME_H

#include "map/mapper.h"

/* The input and the poses must have been checked. `pose` puts the sensor in its place by its mount in the rig.
 * `base` is the base's true pose, and is `pose` itself unless the mount has moved. */
relief_status relief_map_run_frame(relief_map *map, int sensor_index, const frame_input *input, const relief_pose *pose,
                                   const relief_pose *base, bool on_device, relief_error *error);

/* Whether a frame with this pose would drop the window. */
bool relief_map_has_jumped(const relief_map *map, const relief_pose *pose);

#endif
